// The call as a form holds it, and as the tools take it.

/** Parameters of `run_and_invoke`, as any client may have sent them. */
export type Input = Record<string, unknown>;

export const BLANK = {
  kind: "method" as "method" | "http" | "test",
  className: "",
  methodName: "",
  /** Set where they choose among overloads. */
  parameterTypes: null as string[] | null,
  argsJson: "",
  beanName: "",
  jobParam: "",
  /** Whether the result is rendered with each object's class and its transient fields. */
  withTypes: false,
  verb: "GET",
  path: "",
  body: "",
  test: "",
  freshJvm: false,
  /** A line for each, as in HTTP. */
  headers: "",
  script: "",
  rollback: false,
  evictCaches: false,
  compare: false,
  allowRestart: false,
  trace: false,
  traceDepth: 3,
  traceOnly: "",
  traceNot: "",
  traceAccessors: true,
  /** Parameters for which the form has no field. They are sent as they came. */
  others: {} as Input,
};

export type Draft = typeof BLANK;

/** They name one run of a JVM, or are the window's to choose. */
const NOT_KEPT =
  /^(connectionId|sessionName|pid|host|port|allowAttach|allowStart|runConfigurationName|waitMillis|projectPath|resultView|savedCall)$/;

/** Clients may send an object or array as a string of JSON. */
function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export function fieldsOf(value: unknown): Input {
  const object = parsed(value);
  return typeof object === "object" && object !== null ? { ...object } : {};
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : value === null || value === undefined ? "" : JSON.stringify(value);
}

/** The parameters that were really given. */
export function given(input: unknown): Input {
  return Object.fromEntries(Object.entries(fieldsOf(input)).filter(([, value]) => value !== null && value !== ""));
}

export function draftOf(input: Input): Draft {
  const { className, methodName, parameterTypes, argsJson, beanName, http, test, headers, ...options } = given(input);
  const { methodAroundName, rollback, evictCaches, traceMethodDTO, xxlJobParam, freshJvm, ...rest } = options;
  const { compare, allowRestart, ...others } = rest;
  const request = given(http);
  const trace = given(traceMethodDTO);
  const types = parsed(parameterTypes);
  const form = Object.entries(given(request.form)).map(([name, value]) => [name, textOf(value)]);
  const allHeaders = {
    ...(form.length > 0 && { "Content-Type": "application/x-www-form-urlencoded" }),
    ...fieldsOf(headers),
    ...fieldsOf(request.headers),
  };
  return {
    kind: http ? "http" : test ? "test" : "method",
    className: textOf(className),
    methodName: textOf(methodName),
    parameterTypes: Array.isArray(types) ? types.map(textOf) : null,
    argsJson: textOf(argsJson),
    beanName: textOf(beanName),
    jobParam: textOf(xxlJobParam),
    withTypes: others.resultView === "DEBUG",
    verb: textOf(request.method).toUpperCase() || ((request.body ?? request.form) ? "POST" : "GET"),
    path: textOf(request.path),
    body: form.length > 0 ? new URLSearchParams(form).toString() : textOf(request.body),
    test: textOf(test),
    freshJvm: parsed(freshJvm) === true,
    headers: Object.entries(allHeaders)
      .map(([name, value]) => `${name}: ${textOf(value)}`)
      .join("\n"),
    script: textOf(methodAroundName),
    rollback: parsed(rollback) === true,
    evictCaches: parsed(evictCaches) === true,
    compare: parsed(compare) === true,
    allowRestart: parsed(allowRestart) === true,
    trace: parsed(trace.traceMethod) === true,
    traceDepth: Number(trace.traceMaxDepth ?? (trace.traceMethod ? 1 : BLANK.traceDepth)),
    traceOnly: textOf(trace.traceBusinessPackageRegexp),
    traceNot: textOf(trace.traceIgnorePackageRegexp),
    traceAccessors: parsed(trace.traceSkipStartGetSetCheckBox) !== true,
    others: Object.fromEntries(Object.entries(others).filter(([name]) => !NOT_KEPT.test(name))),
  };
}

/** Throws an error that says what the form lacks. */
export function inputOf(draft: Draft): Input {
  const needed = (text: string, what: string) => {
    if (text.trim() === "") throw new Error(`Name the ${what} first.`);
    return text.trim();
  };
  if (draft.kind === "test") {
    return given({ ...draft.others, test: needed(draft.test, "test to run"), freshJvm: draft.freshJvm || null });
  }
  const headers = headersOf(draft.headers);
  const evictCaches = draft.evictCaches || null;
  const ofProof = { compare: draft.compare || null, allowRestart: draft.allowRestart || null };
  if (draft.kind === "http") {
    const http = given({ method: draft.verb, path: needed(draft.path, "path to request"), headers, body: draft.body });
    return given({ ...draft.others, http, evictCaches, ...ofProof });
  }
  const trace = given({
    traceMethod: true,
    traceMaxDepth: draft.traceDepth,
    traceSQL: true,
    traceMyBatis: true,
    traceBusinessPackageRegexp: draft.traceOnly,
    traceIgnorePackageRegexp: draft.traceNot,
    traceSkipStartGetSetCheckBox: !draft.traceAccessors || null,
  });
  return given({
    ...draft.others,
    className: needed(draft.className, "class"),
    methodName: needed(draft.methodName, "method"),
    parameterTypes: draft.parameterTypes,
    argsJson: draft.argsJson.trim(),
    beanName: draft.beanName.trim(),
    xxlJobParam: draft.jobParam,
    headers,
    methodAroundName: draft.script,
    rollback: draft.rollback || null,
    evictCaches,
    ...ofProof,
    traceMethodDTO: draft.trace ? trace : null,
  });
}

function headersOf(text: string): Record<string, string> | null {
  const entries = text.split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    const [, name, value] = /^\s*([^\s:]+)\s*:(.*)$/.exec(line.trimEnd()) ?? [];
    if (name === undefined || value === undefined)
      throw new Error(`Write line ${index + 1} of the headers as Name: value.`);
    return [[name, value.trim()] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}
