// What docs/security.md promises about secrets in listings, and about those who are not the user.

import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";

import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK17, type Jvm, type McpSession, Workspace } from "./harness/index.ts";

const VAULT = `package bank;
public class Vault {
    public static void main(String[] args) throws Exception { System.out.println("ready"); System.in.read(); }
    public static int open() { return 42; }
}`;
const GIVEN = ["--db.password=hunter2", "--token", "s3cret", "--url=jdbc:pg://ann:pw@db/x?password=pw2&ssl=on", "-v"];
const SHOWN = ["--db.password=•••", "--token", "•••", "--url=jdbc:pg://ann:•••@db/x?password=•••&ssl=on", "-v"];

const configuration = { name: "Secret", mainClass: "bank.Vault", args: GIVEN, vmArgs: ["-Dapi.key=k", "-DapiKey=a b"] };
const workspace = Workspace.create({
  files: {
    "src/bank/Vault.java": VAULT,
    ".hotproof/launch.json": JSON.stringify({ version: 1, configurations: [configuration] }),
  },
});
let jvm: Jvm;
let mcp: McpSession;

beforeAll(async () => {
  await workspace.javac(JDK17);
  jvm = await workspace.startJvm(JDK17, "bank.Vault", { args: GIVEN, agent: true });
  mcp = await workspace.mcp();
});
afterAll(() => workspace.dispose());

test("secrets on a command line are masked in the lists of JVMs and of run configurations", async () => {
  const { jvms } = await mcp.call("list_attachable_jvms");
  expect(jvms.find(({ pid }) => pid === String(jvm.pid))?.displayName).toBe(`bank.Vault ${SHOWN.join(" ")}`);
  const { configurations } = await mcp.call("list_debug_tools_run_configurations");
  expect(configurations[0]).toMatchObject({ arguments: SHOWN, jvmOptions: ["-Dapi.key=•••", "-DapiKey=•••"] });
});

test("the agent answers nobody who lacks its secret, and still serves the user", async () => {
  const { port, secret } = JSON.parse(readFileSync(join(workspace.home, "agents", `${jvm.pid}.json`), "utf8"));
  const openings = [{ op: "status" }, { op: "hello", version: 1, secret: secret.slice(1), project: "other" }];
  for (const opening of openings) {
    const body = Buffer.from(JSON.stringify({ id: 1, ...opening }));
    const length = Buffer.alloc(4);
    length.writeUInt32BE(body.length);
    let answer = "";
    const socket = connect(port, "127.0.0.1").on("data", (chunk) => (answer += chunk));
    socket.write(Buffer.concat([length, body]));
    await once(socket, "close");
    expect(answer).toBe("");
  }
  await mcp.call("attach_local_jvm", { pid: String(jvm.pid) });
  expect((await mcp.call("invoke_java_method", { className: "bank.Vault", methodName: "open" })).result).toBe("42");
});

test("no other user can enter the folders of the agent's secret, the backend's socket and the history", () => {
  const backends = readdirSync(join(workspace.home, "backends")).map((name) => join("backends", name));
  const paths = [...backends, join("agents", `${jvm.pid}.json`), "history"];
  expect(backends).toHaveLength(1);
  expect(paths.filter((path) => statSync(join(workspace.home, path)).mode & 0o077)).toEqual([]);
});
