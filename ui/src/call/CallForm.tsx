// The call's target, arguments and options.

import { EditorView } from "@codemirror/view";
import { type ReactNode, useEffect } from "react";

import { commands } from "../backend/bindings.ts";
import { useCommand } from "../backend/useCommand.ts";
import { CodeField } from "../controls/CodeField.tsx";
import { usePanelVisible } from "../layout/panels.ts";
import { openSource } from "../source/open.ts";
import { editDraft } from "./draft.ts";
import type { Draft } from "./input.ts";
import { classOffers, fillTemplate, methodOffers, testOffers, urlOffers } from "./offers.ts";
import { Suggest } from "./Suggest.tsx";
import { JSON_COLOURS } from "./Value.tsx";

const VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const DEPTHS = [1, 2, 3, 5, 10];
const WRAPPED_JSON = [JSON_COLOURS, EditorView.lineWrapping];

type FieldOf<Value> = { [Name in keyof Draft]: Value extends Draft[Name] ? Name : never }[keyof Draft];

export function CallForm({ draft }: { draft: Draft }) {
  const bound = (name: FieldOf<string>) => ({
    value: draft[name],
    onChange: (text: string) => editDraft({ [name]: text }),
  });
  const option = (name: FieldOf<boolean>, label: string, title: string) => (
    <label className="line" title={title}>
      <input type="checkbox" name={name} checked={draft[name]} onChange={() => editDraft({ [name]: !draft[name] })} />
      {label}
    </label>
  );
  const plain = (name: FieldOf<string>, label: string, placeholder: string) => (
    <input
      className="mono fill"
      aria-label={label}
      title={label}
      placeholder={placeholder}
      spellCheck={false}
      value={draft[name]}
      onChange={(event) => editDraft({ [name]: event.target.value })}
    />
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
          </Field>
          <Field name="Context">
            {plain("beanName", "Bean name", "bean, if several")}
            {plain("jobParam", "XXL-JOB parameter", "XXL-JOB parameter")}
          </Field>
          <Field name="Options">
            <div className="options">
              {option("rollback", "Roll back", "Run in a Spring transaction that is rolled back")}
              {evict}
              {option("withTypes", "Types", "Show each object of the result with its class and its transient fields")}
              {option("trace", "Trace", "Time what the method calls, with the SQL in place")}
            </div>
          </Field>
          {draft.trace && (
            <Field name="Trace">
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
              {plain("traceOnly", "Trace only the classes that match this pattern", "only")}
              {plain("traceNot", "Leave out the classes that match this pattern", "except")}
              {option("traceAccessors", "Getters", "Also trace get…, set… and is…")}
            </Field>
          )}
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
      {draft.kind !== "test" && (
        <Field name="Proof">
          <div className="options">
            {option("compare", "Compare (runs twice)", "Call before the swap too, and show what differs")}
            {option("allowRestart", "May restart", "Restart a launched program when a swap is not enough")}
          </div>
        </Field>
      )}
      {draft.kind === "test" && (
        <>
          <Field name="Test">
            <Suggest label="Test" placeholder="Find a JUnit test or class" offers={testOffers} {...bound("test")} />
          </Field>
          <Field name="Options">
            {option("freshJvm", "New JVM", "Do not reuse a JVM that was kept for its Spring context")}
          </Field>
        </>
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
  const file = output?.scripts.find((script) => script.name === chosen)?.file;
  return (
    <>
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
      {file && (
        <button type="button" title={file} onClick={() => openSource({ file })}>
          Open
        </button>
      )}
    </>
  );
}
