// Secrets in command lines, headers and settings, as replies and the history show them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { eventually, JDK17, type Jvm, type McpSession, Workspace } from "../harness/index.ts";

const VAULT = `package bank;
public class Vault {
    static String[] given;
    public static void main(String[] args) throws Exception { given = args; System.out.println("ready"); System.in.read(); }
    public static int open() { return 42; }
    /** Repeats values without their names. */
    public static String blab() {
        return String.join(" ", "told", given[0].split("=")[1], given[2], System.getProperty("api.key"), System.getenv("DB_TOKEN"));
    }
}`;
/** Every secret here starts with this. */
const SECRET = /hush/;
const GIVEN = [
  "--db.password=hush one hush",
  "--token",
  "hush-two",
  "--url=pg://ann:hush@3@db/x?pwd=hush4&ssl=on",
  "-v",
];
const SHOWN = ["--db.password=•••", "--token", "•••", "--url=pg://ann:•••@db/x?pwd=•••&ssl=on", "-v"];
const OPTIONS = ["-Dapi.key=hush-five", "-Daws.secretKey=hush six"];
const OPEN = { className: "bank.Vault", methodName: "open" };

const launch = {
  name: "Secret",
  mainClass: "bank.Vault",
  args: GIVEN,
  vmArgs: OPTIONS,
  env: { DB_TOKEN: "hush-seven" },
};
const FILES = {
  "src/bank/Vault.java": VAULT,
  // Not in .hotproof, whose files are searched for secrets anyway.
  ".vscode/launch.json": JSON.stringify({ configurations: [{ type: "java", request: "launch", ...launch }] }),
  ".hotproof/settings.json": JSON.stringify({ version: 1, headers: { "X-Project": "hush-eight" } }),
};
const workspace = Workspace.create({ files: FILES });
let jvm: Jvm;
let mcp: McpSession;

beforeAll(async () => {
  await workspace.javac(JDK17);
  jvm = await workspace.startJvm(JDK17, "bank.Vault", { args: GIVEN, jvmOptions: OPTIONS, jdwp: true });
  mcp = await workspace.mcp();
});
afterAll(() => workspace.dispose());

async function expectMasked(tool: string, args: object = {}): Promise<void> {
  const reply = await mcp.call(tool, args);
  expect(reply.error, tool).toBeNull();
  expect(JSON.stringify(reply) + reply.text, tool).not.toMatch(SECRET);
}

test("a command line is masked in the lists of JVMs and of run configurations", async () => {
  const { jvms } = await mcp.call("list_attachable_jvms");
  expect(jvms.find(({ pid }) => pid === jvm.pid)?.displayName).toBe(`bank.Vault ${SHOWN.join(" ")}`);
  const { configurations } = await mcp.call("list_debug_tools_run_configurations");
  expect(configurations.find(({ name }) => name === "Secret")).toMatchObject({
    arguments: SHOWN,
    jvmOptions: ["-Dapi.key=•••", "-Daws.secretKey=•••"],
    environment: { DB_TOKEN: "***" },
  });
});

test("no reply about the JVM, its headers or a saved call holds a secret, nor does the terminal", async () => {
  await expectMasked("attach_local_jvm", { pid: jvm.pid });
  await expectMasked("configure_connection", { headers: { Authorization: "hush-nine" } });
  await expectMasked("save_call", { name: "open", input: { ...OPEN, headers: { "X-Key": "hush-ten" } } });
  await expectMasked("run_and_invoke", { savedCall: "open" });
  const readers = "get_debug_tools_status list_debug_tools_connections list_saved_calls jdwp_diagnose jdwp_get_version";
  for (const tool of readers.split(" ")) await expectMasked(tool);
  expect(workspace.read(".hotproof/calls/open.json"), "a replay needs it").toContain("hush-ten");
  for (const command of [["jvms"], ["doctor"], ["doctor", "--pid", jvm.pid], ["call", "list_saved_calls"]]) {
    const { stdout, stderr } = await workspace.hotproof(command);
    expect(stdout, stderr).toMatch(/Vault|bank/);
    expect(stdout + stderr).not.toMatch(SECRET);
  }
});

test("the complaint about a damaged file does not quote its values", async () => {
  const damaged = Workspace.create({
    files: {
      "src/bank/Vault.java": VAULT,
      ".hotproof/settings.json": JSON.stringify({ version: 1, headers: "X-Key: hush" }),
      ".hotproof/launch.json": JSON.stringify({ version: 1, configurations: [{ ...launch, env: "A=hush" }] }),
      ".hotproof/calls/a.json": JSON.stringify({ version: 1, input: "hush" }),
      ".hotproof/calls/b.json": JSON.stringify({ version: 1, input: { ...OPEN, headers: "X-Key: hush" } }),
    },
  });
  onTestFinished(() => damaged.dispose());
  await damaged.javac(JDK17);
  const [own, other] = await Promise.all([damaged.startJvm(JDK17, "bank.Vault"), damaged.mcp()]);
  await other.call("attach_local_jvm", { pid: own.pid });
  const files = {
    configure_connection: /settings\.json/,
    list_debug_tools_run_configurations: /launch\.json/,
    list_saved_calls: /a\.json.*b\.json/,
  };
  for (const [tool, named] of Object.entries(files)) {
    const { text } = await other.call(tool);
    expect(text).toMatch(named);
    expect(text).not.toMatch(SECRET);
  }
});

test("what a program repeats of its command line and environment reaches the caller, but no file of ours", async () => {
  const own = Workspace.create({ files: FILES });
  onTestFinished(() => own.dispose());
  const caller = await own.mcp();
  const blab = { ...OPEN, methodName: "blab", headers: { "X-Key": "hush-eleven" } };
  const { data } = await caller.call("run_and_invoke", { ...blab, allowStart: true, runConfigurationName: "Secret" });
  expect(data.invokeResult?.result).toBe("told hush one hush hush-two hush-five hush-seven");
  await caller.close();
  await eventually(() => own.backends().length === 0);
  const folder = join(own.home, "history");
  const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(stored.join()).toContain("told ••• ••• ••• •••");
  expect(stored.join() + own.backendLog()).not.toMatch(SECRET);
});
