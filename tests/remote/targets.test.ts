// Loading the agent into an idle JVM behind a forwarded port, and following a saved target as it comes and goes.

import { describe, expect, onTestFinished, test } from "vitest";

import { ALL_JDKS, eventually, type Jdk, JDK17, JDK21, type McpSession, Workspace } from "../harness/index.ts";
import { type Deployment, Faraway } from "./faraway.ts";

const FILE = "src/far/Till.java";
const REMOTES = ".hotproof/remotes.json";

const FILES = {
  [FILE]: `package far;

import java.nio.file.Files;
import java.nio.file.Path;

public class Till {
    static int total(int price) {
        return price * 2;
    }

    static int echo(String text) {
        for (int at = 0; at < text.length(); at += 4000) {
            System.out.println("part " + text.substring(at, at + 4000));
        }
        return text.hashCode();
    }

    static String read(Path file) throws Exception {
        return file.getFileName() + ": " + new String(Files.readAllBytes(file), "UTF-8");
    }
}
`,
  // Its threads wait, one just as the JVM's finalizer does, and say so if woken. It answers a line of input with a total.
  "src/far/Idle.java": `package far;

import java.lang.ref.ReferenceQueue;
import java.util.Scanner;

public class Idle {
    public static void main(String[] args) {
        Thread parked = new Thread(() -> {
            try {
                new ReferenceQueue<Object>().remove();
            } catch (InterruptedException interrupted) {
                System.out.println("woken");
            }
        }, "Finalizer");
        parked.setDaemon(true);
        parked.start();
        System.out.println("ready " + Till.total(1));
        for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
            int total = Till.total(input.nextInt());
            System.out.println("total " + total + (Thread.interrupted() || !parked.isAlive() ? " disturbed" : " calm"));
        }
    }
}
`,
  "src/far/Other.java": `package far;

public class Other {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
`,
};

const TOTAL = { className: "far.Till", methodName: "total", argsJson: [7] };

async function deployed(jdk: Jdk, options: string[] = []) {
  const workspace = Workspace.create({ files: FILES });
  const faraway = await Faraway.open();
  onTestFinished(async () => {
    await workspace.dispose();
    await faraway.dispose();
  });
  workspace.env.JAVA_HOME = jdk.home;
  await workspace.javac(jdk);
  const start = (more: Partial<Deployment> = {}) =>
    faraway.start({ jdk, folder: workspace.classes, args: [...options, "-cp", ".", "far.Idle"], ...more });
  await start();
  return { workspace, faraway, start, port: faraway.port };
}

const target = async (mcp: McpSession) => (await mcp.call("list_remote_targets")).targets[0]!;

/** Waits for a connection other than `before`, and gives it with the notices that came meanwhile. */
async function reconnected(mcp: McpSession, before: string | null) {
  const notices: string[] = [];
  return eventually(async () => {
    const listed = await mcp.call("list_remote_targets");
    notices.push(...(listed.notices ?? []));
    const now = listed.targets[0]!;
    return now.state === "CONNECTED" && now.connectionId !== before && notices.includes(now.message!) && now;
  });
}

test.each(ALL_JDKS)("an idle JVM on JDK $name takes the agent, and none of its threads is interrupted", async (jdk) => {
  const { workspace, faraway, port } = await deployed(jdk);
  const mcp = await workspace.mcp();
  workspace.edit(FILE, "price * 2", "price * 3");
  const { data, error } = await mcp.call("run_and_invoke", { ...TOTAL, port, allowAttach: true, loadAgent: true });
  expect(error).toBeNull();
  expect(data).toMatchObject({ verdict: "PROVEN", invokeResult: { result: "21" } });

  expect(await mcp.call("jdwp_disconnect")).toMatchObject({ detached: true });
  faraway.jvm.send("5");
  expect((await faraway.jvm.waitFor(/total .*\n/))[0]).toBe("total 15 calm\n");
  await faraway.stop();
  expect(faraway.jvm.output()).not.toMatch(/woken|Exception|hotproof-\w+ failed/);
});

test("large messages, files, a new method and a new debugger connection go through the one port", async () => {
  const { workspace, faraway, port } = await deployed(JDK17);
  const mcp = await workspace.mcp();
  expect(await mcp.call("jdwp_connect", { port, loadAgent: true })).toMatchObject({ status: "attached" });

  const text = Array.from({ length: 100_000 }, (_, at) => String(at).padStart(8, "é")).join("");
  const hash = Array.from(text).reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) | 0, 0);
  const echoed = await mcp.call("invoke_java_method", { ...TOTAL, methodName: "echo", argsJson: [text] });
  expect(echoed).toMatchObject({ result: String(hash) });

  workspace.write("data/my notes.md", "from this side");
  const read = (content: string) =>
    mcp.call("invoke_java_method", { ...TOTAL, methodName: "read", argsJson: { file: { type: "file", content } } });
  expect((await read("data/my notes.md")).result).toBe("my notes.md: from this side");
  expect((await read("data/absent.md")).error?.message).toMatch(/data\/absent.md cannot be sent/);
  expect((await read(`${workspace.root}/data/my notes.md`)).error?.message).toContain("NoSuchFileException");

  workspace.edit(
    FILE,
    "return price * 2;",
    "return triple(price); }\n\n static int triple(int price) { return price * 3;",
  );
  expect((await mcp.call("run_and_invoke", TOTAL)).data).toMatchObject({
    verdict: "PROVEN",
    invokeResult: { result: "21" },
  });
  expect(await mcp.call("jdwp_evaluate_expression", { expression: "Till.total(2)" })).toMatchObject({ value: "6" });

  expect(await mcp.call("jdwp_reconnect")).toMatchObject({ status: "attached" });
  const { connections } = await mcp.call("list_debug_tools_connections");
  expect(connections).toMatchObject([{ capabilities: { proof: "AVAILABLE", debugger: "AVAILABLE" } }]);

  // What a JVM says last is what explains its end.
  const expression = '{ System.out.println("last words"); System.exit(0); }';
  await mcp.call("jdwp_evaluate_expression", { expression });
  await eventually(() => !faraway.jvm.alive());
  const logs = await mcp.call("read_target_application_logs", { connectionId: connections[0]!.connectionId });
  expect(logs.data.at(-1)).toMatchObject({ message: "last words" });
});

test("a JVM that refuses agents says why, and keeps its debugger", async () => {
  const { workspace, faraway, port } = await deployed(JDK21, ["-XX:-EnableDynamicAgentLoading"]);
  const mcp = await workspace.mcp();
  const { error } = await mcp.call("attach_remote_jvm", { port, loadAgent: true });
  expect(error).toMatchObject({ code: "ATTACH_FAILED", message: expect.stringContaining("EnableDynamicAgentLoading") });
  expect(faraway.files()).toEqual([]);
  workspace.edit(FILE, "price * 2", "price * 3");
  expect((await mcp.call("run_and_invoke", TOTAL)).data).toMatchObject({
    verdict: "UNVERIFIED",
    invokeResult: { result: "21" },
  });
});

describe("a saved target", () => {
  test("is reconnected, and only a restart loses its swaps", async () => {
    const { workspace, faraway, start, port } = await deployed(JDK17);
    const mcp = await workspace.mcp();
    await mcp.call("save_remote_target", { name: "staging", port, loadAgent: true });
    expect(JSON.parse(workspace.read(REMOTES))).toEqual({
      version: 1,
      targets: { staging: { host: "localhost", port, loadAgent: true } },
    });
    expect(await target(mcp)).toMatchObject({ name: "staging", state: "DISCONNECTED" });
    workspace.edit(FILE, "price * 2", "price * 3");
    const proof = (await mcp.call("run_and_invoke", { ...TOTAL, remoteTarget: "staging", allowAttach: true })).data;
    expect(proof.verdict).toBe("PROVEN");
    const { operationId } = proof.hotswap;
    const isLost = async () => (await mcp.call("get_hotswap_operation", { operationId })).data.lost;

    // The far end stays open, so the JVM would hold its threads for ever if the agent did not hang up.
    await mcp.call("jdwp_set_breakpoint", { className: "far.Till", methodName: "total", condition: "price == 4" });
    faraway.jvm.send("4");
    expect((await mcp.call("jdwp_resume_until_event")).stop?.summary).toMatchObject({ threadName: "main" });
    faraway.abandon();
    await eventually(async () => (await target(mcp)).state === "RECONNECTING");
    expect(await isLost()).toBe(false);
    await faraway.jvm.waitFor("total 12 calm");
    const same = await reconnected(mcp, proof.connectionId);
    expect(same).toMatchObject({ lostSwaps: [], message: expect.stringContaining("No swap was lost") });
    expect(await mcp.call("invoke_java_method", TOTAL)).toMatchObject({ result: "21" });

    // It waits at its start, so it is ready only once Hotproof is back.
    await start({ suspend: true });
    const fresh = await reconnected(mcp, same.connectionId);
    expect(fresh.lostSwaps).toMatchObject([{ operationId, changedFiles: [FILE] }]);
    expect(fresh.message).toMatch(/has restarted, and lost 1 swap: .*Till\.java.*compile_and_reload_modified_files/);
    expect(await isLost()).toBe(true);
    expect(await mcp.call("invoke_java_method", TOTAL)).toMatchObject({ result: "14" });

    expect(await mcp.call("compile_and_reload_modified_files")).toMatchObject({ status: "SUCCESS" });
    await eventually(async () => (await target(mcp)).lostSwaps.length === 0);
    faraway.jvm.send("4");
    expect((await mcp.call("jdwp_resume_until_event")).stop?.summary).toMatchObject({ threadName: "main" });
    await mcp.call("jdwp_resume");
    await faraway.jvm.waitFor("total 12 calm");

    await start({ args: ["-cp", ".", "far.Other"] });
    await eventually(async () => (await target(mcp)).message?.includes("another program, far.Other") === true);
    expect(await target(mcp)).toMatchObject({ state: "DISCONNECTED" });
    expect(faraway.files()).toEqual([]);
  });

  test("works from the terminal, and a later session hears of the swaps that a restart lost", async () => {
    const { workspace, start, port } = await deployed(JDK17);
    const hotproof = (...args: string[]) => workspace.hotproof(args);
    const saved = await hotproof("remote", "save", "my box", "--port", String(port), "--load-agent");
    expect(saved.stdout).toMatch(new RegExp(`my box +localhost:${port} +yes +not connected`));
    workspace.edit(FILE, "price * 2", "price * 3");
    expect(await hotproof("verify", "far.Till#total", "[7]", "--remote", "my box")).toMatchObject({ code: 0 });
    expect((await hotproof("remote")).stdout).toMatch(/my box .* yes +connected +jvm-/);

    await hotproof("stop");
    await start();
    expect((await hotproof("remote", "attach", "my box")).stdout).toMatch(
      /through the agent.*lost 1 swap: .*Till\.java/,
    );
    expect(await hotproof("verify", "far.Till#total", "[7]")).toMatchObject({ code: 0 });

    await hotproof("call", "jdwp_disconnect");
    await eventually(async () => (await hotproof("remote")).stdout.includes("not connected"));
    expect((await hotproof("remote", "delete", "my box")).stdout).toContain("There is no remote target");
  });

  test("with bad input is refused, and a file that cannot be read is left alone", async () => {
    const workspace = Workspace.create({ files: FILES });
    onTestFinished(() => workspace.dispose());
    const mcp = await workspace.mcp();
    const refusal = async (tool: string, input: object) => (await mcp.call(tool, input)).error?.message;
    const box = { name: "box", port: 5005 };
    expect(await refusal("save_remote_target", { ...box, name: "a/b" })).toContain("name has 1 to 60");
    expect(await refusal("save_remote_target", { ...box, host: "localhost:5005" })).toContain("no port or scheme");
    expect(await refusal("save_remote_target", { ...box, port: 0 })).toContain("from 1 to 65535");
    expect(await refusal("attach_remote_jvm", {})).toContain("Give either");
    expect(await refusal("attach_remote_jvm", { name: "box" })).toBe("There is no remote target named box.");
    expect(await refusal("delete_remote_target", { name: "box" })).toBe("There is no remote target named box.");

    workspace.write(REMOTES, '\ufeff{"version": 1,\r\n"targets": {"old": {"port": 7}}}');
    expect((await mcp.call("save_remote_target", box)).targets).toMatchObject([box, { name: "old", port: 7 }]);
    for (const [text, why] of [
      ['{"version": 2, "targets": []}', "it has version 2"],
      ['{"version": 1, "targets": {"a": {"port": 7, "loadagent": true}}}', "unknown field `loadagent`"],
      ['{"version": 1, "tar', "EOF"],
    ] as const) {
      workspace.write(REMOTES, text);
      expect((await mcp.call("list_remote_targets")).problem).toContain(why);
      expect(await refusal("save_remote_target", box)).toContain(why);
      expect(workspace.read(REMOTES)).toBe(text);
    }
  });
});
