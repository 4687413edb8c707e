// One box that finds actions, and whatever else a folder has registered a scope for.

import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";

import { Modal } from "../controls/Dialog.tsx";
import { moveByKey } from "../controls/listKeys.ts";
import { closeModal, openModal, useOverlays } from "../controls/overlay.ts";
import { allScopes, type Found } from "./scopes.ts";

const ALL = "All";
const MOST = 50;
const MOST_OF_EACH = 6;

export function openPalette(scope = ALL): void {
  openModal(<Palette first={scope} />);
}

/** The matches of the last query stay in view until those of this one come. `all` gives only the latter. */
function useFound(scope: string, query: string) {
  const [found, setFound] = useState<{ of: string; lists: Found[][] }>({ of: "", lists: [] });
  const search = useRef<Promise<Found[]>>(null);
  useLayoutEffect(() => {
    let wanted = true;
    const scopes = allScopes().filter((each) => each.name === scope || (scope === ALL && each.inAll(query)));
    const lists: Found[][] = scopes.map(() => []);
    const searches = scopes.map(async (each, index) => {
      lists[index] = await each.find(query.trim(), scope === ALL ? MOST_OF_EACH : MOST);
      if (wanted) setFound({ of: scope, lists: [...lists] });
    });
    search.current = Promise.all(searches).then(() => lists.flat());
    return () => void (wanted = false);
  }, [scope, query]);
  return { found: found.of === scope ? found.lists.flat() : null, all: () => search.current! };
}

function Palette({ first }: { first: string }) {
  const [scope, setScope] = useState(first);
  const [query, setQuery] = useState("");
  const [picked, setPicked] = useState(0);
  const { found: matches, all } = useFound(scope, query);
  const found = matches ?? [];
  const active = Math.min(picked, found.length - 1);
  const names = [ALL, ...allScopes().map(({ name }) => name)];

  useEffect(() => document.getElementById(`found-${active}`)?.scrollIntoView({ block: "nearest" }), [active]);

  const choose = (item: Found | undefined) => {
    if (!item || item.disabled) return;
    closeModal();
    item.run();
  };
  const chooseBest = async () => {
    const own = useOverlays.getState().modal;
    const [best] = await all();
    if (useOverlays.getState().modal === own) choose(best);
  };
  const switchTo = (name: string) => {
    setScope(name);
    setPicked(0);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" || event.code === "Tab") event.preventDefault();
    // Someone who types quickly presses Enter before the matches of the last letter are there.
    if (event.key === "Enter" && picked === 0) void chooseBest();
    else if (event.key === "Enter") choose(found[active]);
    else if (event.code === "Tab")
      switchTo(names.at((names.indexOf(scope) + (event.shiftKey ? -1 : 1)) % names.length)!);
    else if (event.key !== "Home" && event.key !== "End") moveByKey(event, active, found.length, setPicked);
  };

  return (
    <Modal label="Search everywhere" className="palette" fleeting>
      <div className="scopes line">
        {names.map((name) => (
          <button
            key={name}
            type="button"
            tabIndex={-1}
            aria-pressed={name === scope}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => switchTo(name)}
          >
            {name}
          </button>
        ))}
        <span className="fill" />
        <kbd>Tab switches</kbd>
      </div>
      <div className="query line">
        <Search />
        <input
          data-autofocus
          className="fill"
          role="combobox"
          aria-label={`Search: ${scope}`}
          aria-expanded
          aria-controls="found"
          aria-activedescendant={active < 0 ? undefined : `found-${active}`}
          placeholder={allScopes().find(({ name }) => name === scope)?.hint ?? "A file, a URL or an action"}
          spellCheck={false}
          value={query}
          onChange={(event) => {
            setQuery(event.target.value);
            setPicked(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id="found" role="listbox" aria-label="Matches">
        {found.map((item, index) => (
          <div
            key={index}
            id={`found-${index}`}
            role="option"
            className="line"
            aria-selected={index === active}
            aria-disabled={item.disabled}
            onClick={() => choose(item)}
          >
            <item.icon className="muted" />
            <span className="clipped">{item.title}</span>
            <span className="muted clipped fill">{item.detail}</span>
            {item.keys && <kbd>{item.keys}</kbd>}
          </div>
        ))}
        {matches?.length === 0 && (
          <p className="empty">Nothing matches. Type fewer letters, or press Tab to look elsewhere.</p>
        )}
      </div>
    </Modal>
  );
}
