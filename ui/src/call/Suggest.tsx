// A text field that offers what could be meant.

import { type KeyboardEvent, useEffect, useId, useState } from "react";

const MAX_OFFERS = 50;

export interface Offer {
  title: string;
  note: string;
  take: () => unknown;
}

interface Props {
  label: string;
  placeholder: string;
  value: string;
  /** Keep it constant while what it depends on is. */
  offers: (typed: string) => Promise<Offer[]>;
  onChange: (value: string) => void;
}

export function Suggest({ label, placeholder, value, offers, onChange }: Props) {
  const id = useId();
  // On entering the field everything is offered, and typing narrows it.
  const [query, setQuery] = useState<string | null>(null);
  const [found, setFound] = useState<{ query: string; offers: Offer[] } | null>(null);
  const [active, setActive] = useState(0);
  const shown = query === null ? [] : (found?.offers ?? []);

  useEffect(() => {
    if (query === null) return;
    let isCurrent = true;
    void offers(query).then((all) => {
      if (!isCurrent) return;
      setFound({ query, offers: all.slice(0, MAX_OFFERS) });
      setActive(0);
    });
    return () => void (isCurrent = false);
  }, [offers, query]);

  useEffect(() => {
    document.getElementById(id + active)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  const close = () => {
    setQuery(null);
    setFound(null);
  };
  const take = (offer: Offer) => {
    close();
    offer.take();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const offer = found?.query === query ? shown[active] : undefined;
    if (event.key === "ArrowDown" && query === null) setQuery("");
    else if (event.key === "ArrowDown") setActive(Math.max(0, Math.min(active + 1, shown.length - 1)));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter" && offer) take(offer);
    else if (event.key === "Escape" && query !== null) close();
    else return;
    event.preventDefault();
  };

  return (
    <div className="suggest">
      <input
        className="mono"
        role="combobox"
        aria-label={label}
        aria-controls={id}
        aria-expanded={shown.length > 0}
        aria-activedescendant={shown.length > 0 ? id + active : undefined}
        placeholder={placeholder}
        spellCheck={false}
        title={value}
        value={value}
        onChange={(event) => {
          onChange(event.target.value);
          setQuery(event.target.value);
        }}
        onClick={() => setQuery(query ?? "")}
        onFocus={() => value === "" && setQuery("")}
        onBlur={close}
        onKeyDown={onKeyDown}
      />
      {shown.length > 0 && (
        <div
          id={id}
          className="suggestions"
          role="listbox"
          aria-label={`${label}: choices`}
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {shown.map((offer, index) => (
            <div
              key={index}
              id={id + index}
              className="line"
              role="option"
              aria-selected={index === active}
              onClick={() => take(offer)}
            >
              <code className="clipped">{offer.title}</code>
              <span className="clipped muted">{offer.note}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
