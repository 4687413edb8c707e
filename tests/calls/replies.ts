// Short forms of what a call replies.

import type * as api from "../../ui/src/backend/bindings.ts";

/** A tree as indented lines, with classes by their simple names. */
export function outline(node: api.TraceNode, indent = ""): string[] {
  const name = node.kind === "SQL" ? node.name : node.name.split(".").slice(-2).join(".");
  const marks = [
    node.kind === "METHOD" ? "" : `${node.kind} `,
    name,
    node.calls > 1 ? ` x${node.calls}` : "",
    node.thrown ? ` threw ${node.thrown}` : "",
    node.thread ? " elsewhere" : "",
  ];
  return [indent + marks.join(""), ...node.children.flatMap((child) => outline(child, `${indent}  `))];
}

export function argumentsAfter(call: api.Invocation): Record<string, unknown> {
  return Object.fromEntries(call.argumentsAfter.map(({ name, value }) => [name, JSON.parse(value)]));
}

export const kind = (type: string, content?: unknown) => ({ type, content });

const SHARED = `java.util.Map<String, String> headers, String job, String className, String methodName,
  java.util.List<String> types, Object[] args`;
const MORE = {
  onBefore: "",
  onAfter: ", Object result",
  onException: ", Throwable thrown",
  onFinally: ", Object result, Throwable thrown",
};

/** The source of a pre/post script with these bodies. */
export function script(bodies: Partial<Record<keyof typeof MORE, string>>): string {
  const hooks = Object.entries(MORE).flatMap(([hook, more]) => {
    const body = bodies[hook as keyof typeof MORE];
    return body === undefined ? [] : [`public void ${hook}(${SHARED}${more}) throws Exception { ${body} }`];
  });
  return `public class RunMethodAround {\n${hooks.join("\n")}\n}\n`;
}
