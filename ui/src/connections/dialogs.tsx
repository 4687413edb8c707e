// Connecting by address, and a connection's settings and health.

import { commands, type Connection } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { Dialog, type Entries, FormDialog } from "../controls/Dialog.tsx";
import { Check, Choice, Field } from "../controls/fields.tsx";
import { attempt, openModal } from "../controls/overlay.ts";
import { select } from "../session/selection.ts";
import { count } from "../text/format.ts";

const PORT = { type: "number", min: 1, max: 65535 } as const;
const SHORT_WAIT_MILLIS = 5_000;

function failure(message: string) {
  const rest = { hint: null, availableOptions: [], retryable: true, nextAction: null, details: {} };
  return { error: { code: "INVALID_ARGUMENT" as const, message, ...rest } };
}

export function askForDebugPort(): void {
  const submit = async (entries: Entries, onProgress: (progress: string) => void) => {
    const address = { host: entries.text("host"), port: entries.number("port") };
    const requireVmStart = entries.checked("fresh");
    const [name, loadAgent] = [entries.text("name"), entries.checked("loadAgent")];
    if (loadAgent && requireVmStart)
      return failure("The agent cannot be loaded while a JVM is held at its start. Attach, resume, and load it then.");
    if (name) {
      const saved = await send(commands.saveRemoteTarget, { ...address, port: address.port ?? 0, name, loadAgent });
      if (saved.error) return saved;
    }
    if ((name || loadAgent) && !requireVmStart) {
      const waitMillis = entries.checked("wait") ? null : SHORT_WAIT_MILLIS;
      const attached = await send(commands.attachRemoteJvm, { ...address, loadAgent, waitMillis }, onProgress);
      if (attached.output) select({ connectionId: attached.output.connectionId, invocationId: null });
      return attached;
    }
    const outcome = await (entries.checked("wait") || requireVmStart
      ? send(commands.jdwpWaitForAttach, { ...address, requireVmStart }, onProgress)
      : send(commands.jdwpConnect, address, onProgress));
    if (outcome.output && outcome.output.status !== "attached")
      return failure(outcome.output.reason ?? "No JVM answered.");
    if (outcome.output) select({ connectionId: outcome.output.connectionId, invocationId: null });
    return outcome;
  };
  openModal(
    <FormDialog title="Attach to a debug port" verb="Attach" onSubmit={submit}>
      <Field label="Host" name="host" defaultValue="localhost" required />
      <Field label="Port" name="port" {...PORT} defaultValue={5005} required />
      <Field label="Save as" name="name" placeholder="A name, to reconnect after restarts" maxLength={60} />
      <Check label="Load the agent, for proofs, logs and SQL" name="loadAgent" />
      <Check label="Wait 30 seconds for the JVM to start" name="wait" />
      <Check label="Wait, and take only a new JVM with suspend=y" name="fresh" />
      <p className="muted">Start that JVM with:</p>
      <pre className="snippet">-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005</pre>
    </FormDialog>,
  );
}

export function askForDebugTools(): void {
  const submit = async (entries: Entries, onProgress: (progress: string) => void) => {
    const address = {
      host: entries.text("host"),
      tcpPort: entries.number("tcpPort") ?? 0,
      httpPort: entries.number("httpPort"),
    };
    const outcome = await send(commands.connectDebugToolsAgent, address, onProgress);
    if (outcome.output) select({ connectionId: outcome.output.connectionId, invocationId: null });
    return outcome;
  };
  openModal(
    <FormDialog title="Connect to a DebugTools agent" verb="Connect" onSubmit={submit}>
      <Field label="Host" name="host" defaultValue="localhost" required />
      <Field label="TCP port" name="tcpPort" {...PORT} defaultValue={12345} required />
      <Field label="HTTP port" name="httpPort" {...PORT} defaultValue={22222} />
      <p className="aside muted">
        For a JVM that has the DebugTools agent already. Calls work through it; proofs do not.
      </p>
    </FormDialog>,
  );
}

export async function askForSettings({ connectionId, applicationName }: Connection): Promise<void> {
  const now = await attempt(commands.configureConnection, { connectionId });
  if (!now) return;
  const loader = now.defaultClassLoader?.identity ?? "application";
  const submit = async (entries: Entries) => {
    const lines = entries
      .text("headers")
      .split("\n")
      .filter((line) => line.trim() !== "");
    const pairs = lines.map((line) => /^\s*([^\s:]+)\s*:\s*(.*?)\s*$/.exec(line));
    if (pairs.includes(null))
      return failure(`"${lines[pairs.indexOf(null)]}" is not a header. Write it as Name: value.`);
    const given = Object.fromEntries(pairs.map((pair) => [pair![1]!, pair![2]!]));
    const headers = lines.length > 0 || entries.checked("drop") ? given : null;
    const classLoaderIdentity = entries.text("loader") === loader ? null : entries.text("loader");
    return send(commands.configureConnection, { connectionId, headers, classLoaderIdentity });
  };
  const loaders = now.classLoaders.map((it) => [it.identity, `${it.name} · ${it.classes} classes`] as const);
  const [own, ofProject] = [Object.keys(now.headers), Object.keys(now.projectHeaders)];
  openModal(
    <FormDialog title={`Settings of ${applicationName}`} verb="Save" onSubmit={submit}>
      <Choice
        label="Class loader"
        name="loader"
        defaultValue={loader}
        options={[["application", "The application's"], ...loaders]}
      />
      <label>
        <span>Headers</span>
        <textarea className="mono" name="headers" rows={4} placeholder="Authorization: Bearer …" />
      </label>
      <p className="aside muted">
        Every call gets these. {own.length > 0 && `They replace ${own.join(", ")}, whose values are not shown. `}
        {ofProject.length > 0 && `The project's settings add ${ofProject.join(", ")}.`}
      </p>
      {own.length > 0 && <Check label="Remove the headers that it has" name="drop" />}
    </FormDialog>,
  );
}

export async function showHealth({ connectionId }: Connection): Promise<void> {
  const diagnosis = await attempt(commands.jdwpDiagnose, { connectionId });
  if (!diagnosis) return;
  const { session, version, backendPid, clients, sourceFiles } = diagnosis;
  const facts = {
    JVM: session?.vm ? `${session.vm.name} ${session.vm.version}` : session?.problem,
    Address: session?.address,
    "Round trip": session?.roundTripMicros && `${session.roundTripMicros.toLocaleString("en")} µs`,
    Backend: `Hotproof ${version}, pid ${backendPid}`,
    Clients: clients.join(", "),
    Sources: count(sourceFiles, "file"),
    "Class path": session && [...session.classPath, `(${session.classPathEntries} in all)`].join("\n"),
  };
  openModal(
    <Dialog title="The debugger's health">
      <dl className="health" tabIndex={0}>
        {Object.entries(facts).flatMap(([name, fact]) =>
          fact ? [<dt key={name}>{name}</dt>, <dd key={`${name}.`}>{fact}</dd>] : [],
        )}
      </dl>
    </Dialog>,
  );
}
