import { Fragment } from "react";

import type { HttpResponse } from "../backend/bindings.ts";
import { Badge } from "../controls/status.tsx";
import { count } from "../text/format.ts";
import { Value } from "./Value.tsx";

/** The answer to a request. A page is shown as its source. */
export function Response({ response: { status, headers, body, bodyBytes, truncated } }: { response: HttpResponse }) {
  return (
    <>
      <details className="response">
        <summary className="facts">
          <Badge tone={status >= 500 ? "bad" : status >= 400 ? "warn" : "busy"}>HTTP {status}</Badge>
          {headers["content-type"] && <span>{headers["content-type"].join(", ")}</span>}
          <span>
            {count(bodyBytes, "byte")}
            {truncated && ", cut short here"}
            {body === null && bodyBytes > 0 && ", which are no text"}
          </span>
          <span className="opener">{count(Object.keys(headers).length, "header")}</span>
        </summary>
        <dl className="pairs mono">
          {Object.entries(headers).map(([name, values]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{values?.join("\n")}</dd>
            </Fragment>
          ))}
        </dl>
      </details>
      {body && <Value text={body} json={/^\s*[[{]/.test(body) ? body : null} />}
    </>
  );
}
