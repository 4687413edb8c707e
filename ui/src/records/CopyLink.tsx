import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";

const NOTICE_MILLIS = 1_500;

export function CopyLink({ text, children = "Copy" }: { text: string; children?: string }) {
  const [notice, setNotice] = useState<string | null>(null);
  useEffect(() => {
    if (notice === null) return;
    const timer = setTimeout(() => setNotice(null), NOTICE_MILLIS);
    return () => clearTimeout(timer);
  }, [notice]);
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setNotice("Copied"),
      () => setNotice("The clipboard refused"),
    );
  return (
    <button type="button" className="link" aria-live="polite" onClick={() => void copy()}>
      {notice === "Copied" ? <Check /> : <Copy />}
      {notice ?? children}
    </button>
  );
}
