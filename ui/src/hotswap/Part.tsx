import type { ReactNode } from "react";

/** A labelled row of an entry. It is left out when it has nothing to show. */
export function Part({ title, children }: { title: string; children: ReactNode[] }) {
  if (!children.flat().some(Boolean)) return null;
  return (
    <section className="part" aria-label={title}>
      <h4 className="caption">{title}</h4>
      <div>{children}</div>
    </section>
  );
}
