import type { ReactNode } from "react";

interface Props {
  title: string;
  /** Controls that stand beside the title. */
  tools?: ReactNode;
  children: ReactNode;
}

/** The frame of a panel. Its id is its title in lower case, which is how shortcuts find it. */
export function Pane({ title, tools, children }: Props) {
  return (
    <section id={title.toLowerCase()} className="pane" aria-label={title} tabIndex={-1}>
      <header className="line">
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}
