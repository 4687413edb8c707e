// A result as text, as JSON or as a tree.

import { json as jsonColours } from "@codemirror/lang-json";
import { useMemo } from "react";
import { create } from "zustand";

import { CodeField } from "../controls/CodeField.tsx";
import { CopyLink } from "../records/CopyLink.tsx";
import { count } from "../text/format.ts";
import { type JsonNode, pretty, readJson } from "./json.ts";
import { Outline } from "./Outline.tsx";

const VIEWS = ["Text", "JSON", "Tree"] as const;
const LINE_CHARACTERS = 500;
export const JSON_COLOURS = jsonColours();

/** The choice holds for every result, so that the next one is shown as this one was. */
const useView = create<{ view: (typeof VIEWS)[number] }>(() => ({ view: "Text" }));

export function Value({ text, json }: { text: string; json: string | null }) {
  const root = useMemo(() => (json === null ? null : readJson(json)), [json]);
  const chosen = useView((state) => state.view);
  const view = root ? chosen : "Text";
  const shown = useMemo(() => (root && view !== "Text" ? pretty(root) : text), [root, view, text]);
  return (
    <div className="value">
      {view === "Text" && (text === "" ? <p className="muted">Empty text</p> : <pre className="result">{text}</pre>)}
      {view === "JSON" && <CodeField label="Result as JSON" value={shown} extensions={JSON_COLOURS} />}
      {view === "Tree" && root && (
        <Outline
          label="Result as a tree"
          roots={root.children.length > 0 ? root.children : [root]}
          levels={1}
          row={row}
        />
      )}
      <div className="facts">
        {root && (
          <div className="segments" role="group" aria-label="Show the result as">
            {VIEWS.map((each) => (
              <button
                key={each}
                type="button"
                aria-pressed={each === view}
                onClick={() => useView.setState({ view: each })}
              >
                {each}
              </button>
            ))}
          </div>
        )}
        <CopyLink text={shown} />
      </div>
    </div>
  );
}

function row({ name, text, children }: JsonNode, index: number) {
  const kind = text.startsWith('"') ? "code-string" : /^[-\d]/.test(text) ? "code-number" : "code-keyword";
  return (
    <>
      <span className="code-name">{name?.slice(1, -1) ?? `[${index}]`}</span>
      {children.length > 0 ? (
        <span className="muted">{count(children.length, text === "{}" ? "field" : "item")}</span>
      ) : (
        <span className={`clipped ${kind}`}>{text.slice(0, LINE_CHARACTERS)}</span>
      )}
    </>
  );
}
