// The labelled rows of a `FormDialog`.

import type { InputHTMLAttributes, SelectHTMLAttributes } from "react";

type Labelled<Props> = Props & { label: string; name: string };

export function Field({ label, ...rest }: Labelled<InputHTMLAttributes<HTMLInputElement>>) {
  return (
    <label>
      <span>{label}</span>
      <input className="mono" {...rest} />
    </label>
  );
}

export function Check({ label, ...rest }: Labelled<InputHTMLAttributes<HTMLInputElement>>) {
  return (
    <label className="check line">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

type ChoiceProps = Labelled<SelectHTMLAttributes<HTMLSelectElement>> & {
  options: readonly (readonly [value: string | number, text: string])[];
};

export function Choice({ label, options, ...rest }: ChoiceProps) {
  return (
    <label>
      <span>{label}</span>
      <select {...rest}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
