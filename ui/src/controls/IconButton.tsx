import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes } from "react";

interface Props extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ icon: Icon, label, ...rest }: Props) {
  return (
    <button type="button" className="icon" title={label} aria-label={label} {...rest}>
      <Icon />
    </button>
  );
}
