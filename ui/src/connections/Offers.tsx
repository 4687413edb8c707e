// The two lists of things that could become a connection look and act alike.

import { RefreshCw } from "lucide-react";
import { type ReactNode, useEffect } from "react";

import type { ToolError } from "../backend/bindings.ts";
import { IconButton } from "../controls/IconButton.tsx";
import { Busy, Problem } from "../controls/status.tsx";
import { useOnline } from "../session/store.ts";

interface OffersProps {
  title: string;
  listing: { output: unknown; error: ToolError | null; run: (input: Record<string, never>) => unknown };
  /** What to do when the list is empty. */
  advice: string;
  notes?: string[];
  children: ReactNode[];
}

export function Offers({ title, listing, advice, notes, children }: OffersProps) {
  const online = useOnline();
  const { run } = listing;

  // What is on offer changes while the person is in another program.
  useEffect(() => {
    if (!online) return;
    const refresh = () => run({});
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [online, run]);

  return (
    <section className="prospects" aria-label={title}>
      <header className="line">
        <h3 className="caption fill">{title}</h3>
        <IconButton icon={RefreshCw} label={`Refresh: ${title}`} disabled={!online} onClick={() => run({})} />
      </header>
      {listing.error && online && <Problem error={listing.error} />}
      {listing.output === null && !listing.error && <Busy>Looking…</Busy>}
      {listing.output !== null && children.length === 0 && <p className="muted">{advice}</p>}
      <ul>{children}</ul>
      {notes?.map((note) => (
        <p key={note} className="note muted">
          {note}
        </p>
      ))}
    </section>
  );
}

interface OfferProps {
  name: string;
  detail: string;
  verb: string;
  disabled: boolean;
  progress: string | null;
  onAct: () => void;
}

export function Offer({ name, detail, verb, disabled, progress, onAct }: OfferProps) {
  const online = useOnline();
  return (
    <li>
      <div className="line">
        <div className="clipped fill" title={`${name}\n${detail}`}>
          <p className="clipped">{name}</p>
          <p className="clipped muted">{detail}</p>
        </div>
        <button type="button" aria-label={`${verb} ${name}, ${detail}`} disabled={!online || disabled} onClick={onAct}>
          {verb}
        </button>
      </div>
      {progress && <Busy>{progress}</Busy>}
    </li>
  );
}
