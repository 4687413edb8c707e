// Run configurations from every kind of file, and the programs that are started from them.

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

import { expect, onTestFinished, test } from "vitest";

import { Client } from "../debugger/rig.ts";
import { isRunning, Workspace } from "../harness/index.ts";

const LAUNCH = "execute_debug_tools_run_configuration";
const CONTROL = "control_launched_program";
const ECHO_FILE = "src/app/Echo.java";
const ECHO = `package app;

public class Echo {
    public static void main(String[] arguments) throws Exception {
        String folder = new java.io.File("").getAbsoluteFile().getName();
        System.out.println(java.util.List.of(arguments) + " " + System.getProperty("word") + " " + System.getenv("WORD")
                + " " + System.getProperty("spring.profiles.active") + " in " + folder);
        if (arguments[0].equals("fail")) throw new IllegalStateException("no database");
        if (arguments[0].equals("stay")) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("bye")));
            System.err.print("listening> ");
            System.in.read();
        }
    }
}
`;
const INTELLIJ = `\uFEFF<component name="ProjectRunConfigurationManager">\r
  <configuration default="true" type="Application" name="Template"/>
  <configuration type="MavenRunConfiguration" name="Package"/>
  <configuration default="false" name="From IntelliJ" type="SpringBootApplicationConfigurationType">
    <option name="SPRING_BOOT_MAIN_CLASS" value="app.Echo"/>
    <option name="ACTIVE_PROFILES" value="dev, local"/>
    <option name="PROGRAM_PARAMETERS" value="one &quot;two words&quot;"/>
    <option name="VM_PARAMETERS" value="-Dword=idea -agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"/>
    <option name="WORKING_DIRECTORY" value="file://$PROJECT_DIR$/src"/>
    <envs><env name="WORD" value="secret"/></envs>
  </configuration>
</component>`;
const VS_CODE = `// Comments and trailing commas.
{ "configurations": [
  { "type": "java", "request": "launch", "name": "Current File", "mainClass": "\${file}" },
  { "type": "java", "request": "attach", "name": "Attach" },
  { "type": "java", "request": "launch", "name": "Asks", "mainClass": "app.Echo", "args": "\${input:what}" },
  { "type": "java", "request": "launch", "name": "From Code", "mainClass": "app.Echo", /* shown */ "console": "x",
    "args": ["a b", "\${workspaceFolderBasename}"], "vmArgs": "-Dword='vs code'", "envFile": "\${workspaceFolder}/dev.env", },
]}`;

async function open(options: Parameters<typeof Workspace.create>[0], ...configurations: object[]) {
  const workspace = Workspace.create(options);
  onTestFinished(() => workspace.dispose());
  workspace.write(".hotproof/launch.json", JSON.stringify({ version: 1, configurations }));
  return { workspace, client: Object.assign(new Client(), { mcp: await workspace.mcp() }) };
}

test("the editors' configurations run with their arguments, options, environment, profiles and folder", async () => {
  const files = {
    [ECHO_FILE]: ECHO,
    ".run/app.run.xml": INTELLIJ,
    ".idea/runConfigurations/broken.xml": "<component><configuration",
    ".vscode/launch.json": VS_CODE,
    "dev.env": "# local\nWORD='from file'\n",
  };
  const { workspace, client } = await open({ files }, { name: "Echo", mainClass: "app.Echo", args: ["fail"] });
  const list = await client.ok("list_debug_tools_run_configurations");
  expect(list.configurations.map(({ name, file, environment }) => [name, file, environment])).toEqual([
    ["From IntelliJ", ".run/app.run.xml", { WORD: "***" }],
    ["Echo", ".hotproof/launch.json", {}],
    ["From Code", ".vscode/launch.json", { WORD: "***" }],
  ]);
  expect(list.notes).toEqual([expect.stringContaining("broken.xml is ignored"), expect.stringMatching(/^Asks.*input/)]);

  for (const [configurationName, printed] of [
    ["From IntelliJ", "[one, two words] idea secret dev,local in src"],
    ["From Code", "[a b, my project] vs code from file null in my project"],
  ]) {
    await client.ok(LAUNCH, { configurationName });
    const read = await client.ok("read_program_console", { configurationName, fromLine: 0, waitMillis: 60_000 });
    expect(read.lines).toEqual([printed]);
  }

  const failing = { name: "Echo", mainClass: "app.Echo", args: "fail", readyWhen: "listening" };
  workspace.write(".hotproof/launch.json", JSON.stringify({ version: 1, configurations: [failing] }));
  const failed = await client.fails(LAUNCH, { configurationName: "Echo" });
  expect([failed.code, failed.message]).toEqual(["LAUNCH_FAILED", expect.stringContaining("no database")]);

  workspace.write(".hotproof/launch.json", '{"version": 2}');
  expect((await client.fails(LAUNCH, { configurationName: "Mine" })).message).toContain("it has version 2");
});

test("a program is suspended at its start, restarted with its breakpoints on their moved lines, and stopped", async () => {
  const stays = { name: "Stay", mainClass: "app.Echo", args: "stay ${freePort}", readyWhen: "listening>" };
  const { workspace, client } = await open({ files: { [ECHO_FILE]: ECHO } }, stays);
  expect((await client.fails(CONTROL, { action: "STOP" })).code).toBe("NO_CONNECTION");
  const first = await client.ok(LAUNCH, { configurationName: "Stay", suspend: true });
  expect([first.state, (await client.ok("read_program_console")).lines]).toEqual(["SUSPENDED", []]);
  expect((await client.next()).summary.at).toMatchObject({ methodName: "main", line: 5 });
  const { breakpointId } = await client.ok("jdwp_set_breakpoint", { className: "app.Echo", lineNumber: 11 });
  expect((await client.next()).summary.breakpointId).toBe(breakpointId);
  expect(await client.evaluate("arguments[1]")).toBe(`"${first.webPort}"`);

  workspace.edit(ECHO_FILE, "        String folder", "        String added = 1;\n        String folder");
  expect((await client.fails(CONTROL, { action: "RESTART" })).message).toContain("Echo.java:5");
  expect(isRunning(first.pid)).toBe(true);

  workspace.edit(ECHO_FILE, "added = 1", 'added = "new"');
  const { launched } = await client.ok(CONTROL, { action: "RESTART" });
  expect([isRunning(first.pid), launched?.state]).toEqual([false, "SUSPENDED"]);
  expect((await client.next()).summary).toMatchObject({ breakpointId, at: { line: 12 } });
  expect(await client.evaluate("added")).toBe('"new"');

  await client.ok("jdwp_clear_breakpoint", { breakpointId });
  const last = (await client.ok(CONTROL, { action: "RESTART" })).launched;
  expect([last?.state, (await client.ok("read_program_console")).unfinishedLine]).toEqual(["READY", "listening> "]);
  await client.ok(CONTROL, { action: "STOP", connectionId: last?.connectionId });
  const ended = await client.ok("read_program_console", { limit: 1 });
  expect(ended).toMatchObject({ lines: ["listening> bye"], firstLine: 1, exit: expect.any(String), pid: last?.pid });
});

test("of two Spring Boot launches at once that want one port, the second gets a free one", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  const { workspace, client } = await open({ copyOf: "tests/fixtures/site" });
  workspace.edit("src/main/resources/application.yml", "port: 0", `port: ${port}`);

  const both = await Promise.all([1, 2].map(() => client.ok(LAUNCH, { configurationName: "Site" })));
  const [own, moved] = both.toSorted((a, b) => Number(b.webPort === port) - Number(a.webPort === port));
  expect([own?.webPort, moved?.message]).toEqual([port, expect.stringContaining(`${port}, is taken`)]);
  const answer = await fetch(`http://127.0.0.1:${moved?.webPort}/site/api/v1/orders/7`);
  expect(await answer.text()).toBe("order 7");
  expect((await client.fails(CONTROL, { action: "STOP" })).code).toBe("CONNECTION_AMBIGUOUS");
});
