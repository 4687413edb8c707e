import type { ReactNode } from "react";

interface Props {
  title: string;
  /** Controls for a toolbar at the top. */
  tools?: ReactNode;
  children: ReactNode;
}

/** The body of a panel, whose tab shows the title. Its id is that title in lower case. */
export function Pane({ title, tools, children }: Props) {
  return (
    <section id={title.toLowerCase().replaceAll(" ", "-")} className="pane" aria-label={title} tabIndex={-1}>
      {tools && <header className="line">{tools}</header>}
      {children}
    </section>
  );
}
