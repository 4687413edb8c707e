// The call's target, arguments and options.

import { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect } from "react";

import { commands } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { CodeField } from "../controls/CodeField.tsx";
import { usePanelVisible } from "../layout/panels.ts";
import { editDraft } from "./draft.ts";
import type { Draft } from "./input.ts";
import { classOffers, fillTemplate, methodOffers, testOffers, urlOffers } from "./offers.ts";
import { Suggest } from "./Suggest.tsx";
import { JSON_COLOURS } from "./Value.tsx";

const VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const DEPTHS = [1, 2, 3, 5, 10];
const WRAPPED_JSON = [JSON_COLOURS, EditorView.lineWrapping];

type TextField = "className" | "methodName" | "argsJson" | "path" | "body" | "test" | "headers";

export function CallForm({ draft }: { draft: Draft }) {
  const bound = (name: TextField) => ({ value: draft[name], onChange: (text: string) => editDraft({ [name]: text }) });
  const option = (name: "rollback" | "evictCaches" | "trace", label: string, title: string) => (
    <label className="line" title={title}>
      <input type="checkbox" name={name} checked={draft[name]} onChange={() => editDraft({ [name]: !draft[name] })} />
      {label}
    </label>
  );
  const headers = (
    <Field name="Headers">
      <CodeField label="Headers" className="headers" placeholder="Name: value" {...bound("headers")} />
    </Field>
  );
  const evict = option("evictCaches", "Evict caches", "Clear each Spring cache before the call first reads it");
  const others = Object.keys(draft.others);

  return (
    <div className="call-form" role="group" aria-label="The call">
      {draft.kind === "method" && (
        <>
          <Field name="Class">
            <Suggest label="Class" placeholder="Find a class" offers={classOffers} {...bound("className")} />
          </Field>
          <Field name="Method">
            <Suggest label="Method" placeholder="Find a method" offers={methodOffers} {...bound("methodName")} />
            {draft.parameterTypes && <code className="clipped muted">({draft.parameterTypes.join(", ")})</code>}
            <button
              type="button"
              title="Replace the arguments with a blank for each parameter"
              disabled={draft.className === "" || draft.methodName === ""}
              onClick={() => void fillTemplate()}
            >
              Template
            </button>
          </Field>
          <Field name="Arguments">
            <CodeField
              label="Arguments"
              className="long"
              placeholder={'["text", 1]'}
              extensions={WRAPPED_JSON}
              {...bound("argsJson")}
            />
          </Field>
          {headers}
          <Field name="Script">
            <Scripts chosen={draft.script} />
            <input
              className="mono fill"
              aria-label="Bean name"
              placeholder="bean, if several"
              spellCheck={false}
              value={draft.beanName}
              onChange={(event) => editDraft({ beanName: event.target.value })}
            />
          </Field>
          <Field name="Options">
            <div className="options">
              {option("rollback", "Roll back", "Run in a Spring transaction that is rolled back")}
              {evict}
              {option("trace", "Trace", "Time what the method calls, with the SQL in place")}
              {draft.trace && (
                <select
                  aria-label="Trace depth"
                  value={draft.traceDepth}
                  onChange={(event) => editDraft({ traceDepth: Number(event.target.value) })}
                >
                  {[...new Set([...DEPTHS, draft.traceDepth])].map((depth) => (
                    <option key={depth} value={depth}>
                      {depth} deep
                    </option>
                  ))}
                </select>
              )}
            </div>
          </Field>
        </>
      )}
      {draft.kind === "http" && (
        <>
          <Field name="Request">
            <select aria-label="Verb" value={draft.verb} onChange={(event) => editDraft({ verb: event.target.value })}>
              {[...new Set([...VERBS, draft.verb])].map((verb) => (
                <option key={verb}>{verb}</option>
              ))}
            </select>
            <Suggest label="Path" placeholder="Find a URL, or type a path" offers={urlOffers} {...bound("path")} />
          </Field>
          {headers}
          <Field name="Body">
            <CodeField label="Body" className="long" extensions={WRAPPED_JSON} {...bound("body")} />
          </Field>
          <Field name="Options">{evict}</Field>
        </>
      )}
      {draft.kind === "test" && (
        <Field name="Test">
          <Suggest label="Test" placeholder="Find a JUnit test or class" offers={testOffers} {...bound("test")} />
        </Field>
      )}
      {others.length > 0 && (
        <Field name="Also sends">
          <code className="clipped muted" title={JSON.stringify(draft.others, null, 2)}>
            {others.join(", ")}
          </code>
          <button type="button" className="link" onClick={() => editDraft({ others: {} })}>
            Leave out
          </button>
        </Field>
      )}
    </div>
  );
}

function Field({ name, children }: { name: string; children: ReactNode }) {
  return (
    <>
      <span className="muted">{name}</span>
      <div className="line">{children}</div>
    </>
  );
}

function Scripts({ chosen }: { chosen: string }) {
  const { run, output } = useCommand(commands.listMethodAroundScripts);
  const visible = usePanelVisible();
  useEffect(() => {
    if (visible) void run({});
  }, [run, visible]);
  const names = new Set([...(output?.scripts ?? []).map((script) => script.name), chosen].filter(Boolean));
  return (
    <select
      className="fill"
      aria-label="Pre/post script"
      value={chosen}
      onFocus={() => void run({})}
      onChange={(event) => editDraft({ script: event.target.value })}
    >
      <option value="">None</option>
      {[...names].map((name) => (
        <option key={name}>{name}</option>
      ))}
      {names.size === 0 && <option disabled>Scripts go in .hotproof/scripts</option>}
    </select>
  );
}
