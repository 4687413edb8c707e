// Each swapped program must behave as a fresh start of the edited source does. Every edit has a copy of the program in
// a package of its own, so that one JVM serves them all, and one more says how they behave when started afresh.

import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";

import { ALL_JDKS, type Jdk, type McpSession, Workspace } from "../harness/index.ts";
import { type Edit, FAITHFUL, program, REFUSED, WITH_CAVEAT } from "./edits.ts";

const STEPS = 10;

const SHARED = {
  "src/lib/Far.java": `package lib;
    public class Far { protected int reach; protected static String FAR = "far"; protected String distant() { return "distant"; } }`,
  "src/Main.java": `public class Main {
    public static void main(String[] names) throws Exception {
      for (String name : names) System.out.println(name + "=" + Class.forName(name + ".Run").getMethod("run").invoke(null));
      System.out.println("ready");
      System.in.read();
    }
  }`,
};

type Programs = Record<string, [Edit, boolean][]>;

/** Starts the programs, each of which runs once. */
async function start(jdk: Jdk, programs: Programs) {
  const files = Object.entries(programs).flatMap(([name, edits]) => Object.entries(program(name, edits)));
  const workspace = Workspace.create({ files: { ...SHARED, ...Object.fromEntries(files) } });
  try {
    await workspace.javac(jdk);
    const jvm = await workspace.startJvm(jdk, "Main", { args: Object.keys(programs) });
    const lines = [...jvm.output().matchAll(/^(\w+)=(.*)$/gm)];
    return { workspace, jvm, shown: Object.fromEntries(lines.map(([, name, text]) => [name, text])) };
  } catch (error) {
    await workspace.dispose();
    throw error;
  }
}

async function freshStart(jdk: Jdk, programs: Programs): Promise<Record<string, string>> {
  const { workspace, shown } = await start(jdk, programs);
  await workspace.dispose();
  return shown;
}

async function attach(workspace: Workspace, pid: string): Promise<McpSession> {
  const mcp = await workspace.mcp();
  expect((await mcp.call("attach_local_jvm", { pid })).error).toBeNull();
  return mcp;
}

function write(workspace: Workspace, name: string, edits: [Edit, boolean][]): void {
  for (const [path, text] of Object.entries(program(name, edits))) {
    if (workspace.read(path) !== text) workspace.write(path, text);
  }
}

async function prove(mcp: McpSession, name: string) {
  const { data } = await mcp.call("run_and_invoke", { className: `${name}.Run`, methodName: "run" });
  return { ...data, result: data.invokeResult?.result ?? JSON.stringify(data.error ?? data.invokeResult) };
}

describe.each(ALL_JDKS.filter(({ name }) => ["11", "25"].includes(name)))("singly, on JDK $name", (jdk) => {
  const all = [...FAITHFUL, ...WITH_CAVEAT, ...REFUSED].map((edit, index) => ({ ...edit, id: `p${index}` }));
  const programs = (made: boolean): Programs => Object.fromEntries(all.map((edit) => [edit.id, [[edit, made]]]));
  let fresh: Record<string, string>;
  let running: Awaited<ReturnType<typeof start>>;
  let mcp: McpSession;

  beforeAll(async () => {
    fresh = await freshStart(jdk, programs(true));
    running = await start(jdk, programs(false));
    mcp = await attach(running.workspace, running.jvm.pid);
  });
  afterAll(() => running?.workspace.dispose());

  test.each(all)("$name", async (edit) => {
    write(running.workspace, edit.id, [[edit, true]]);
    const run = await prove(mcp, edit.id);
    if (run.verdict === "NOT_SWAPPED") write(running.workspace, edit.id, [[edit, false]]);
    if (edit.refusal) {
      expect(run.error).toMatchObject({ code: "HOTSWAP_CLASS_STRUCTURE_CHANGED" });
      expect(run.error?.message).toContain(edit.refusal);
      expect(run.hotswap).toMatchObject({ status: "UNSUPPORTED", reloadedClasses: [] });
      expect((await prove(mcp, edit.id)).hotswap.status).toBe("NO_CHANGES");
    } else if (edit.caveat) {
      const { kind, says, shows } = edit.caveat;
      expect(run.result).toBe(`[${shows}]`);
      expect(run.caveats).toContainEqual({ kind, message: expect.stringContaining(says) });
      expect(run.verdict).not.toBe("PROVEN");
    } else {
      expect(run.result).toBe(fresh[edit.id]);
      expect(run.caveats).toEqual([]);
      expect(run.verdict, JSON.stringify(run.changedMethods)).toBe(edit.verdict ?? "PROVEN");
      expect(run.hotswap.readBack).toBe("FULL");
    }
  });

  test("nothing is left to swap, and the next backend goes on from there", async () => {
    expect((await mcp.call("compile_and_reload_modified_files", {})).status).toBe("NO_CHANGES");
    await mcp.close();
    await expect.poll(() => running.workspace.backends()).toEqual([]);
    mcp = await attach(running.workspace, running.jvm.pid);
    const [first] = all;
    expect(await prove(mcp, first!.id)).toMatchObject({ result: fresh[first!.id], hotswap: { status: "NO_CHANGES" } });
    running.workspace.edit(`src/${first!.id}/Subject.java`, "2 * n", "3 * n");
    expect(await prove(mcp, first!.id)).toMatchObject({ verdict: "PROVEN", result: "[19]" });
  });
});

test.each(ALL_JDKS)("in a seeded sequence of edits and their undoing, on JDK $name", async (jdk) => {
  let state = Number(process.env.HOTPROOF_TEST_SEED ?? jdk.name);
  const random = () => (state = (Math.imul(state, 1_103_515_245) + 12_345) >>> 0) / 2 ** 32;
  const steps: [Edit, boolean][][] = [FAITHFUL.map((edit) => [edit, random() < 0.3 && !edit.cannotBeUndone])];
  while (steps.length <= STEPS) steps.push(steps.at(-1)!.map(([edit, made]) => [edit, made !== random() < 0.2]));

  const fresh = await freshStart(jdk, Object.fromEntries(steps.map((edits, index) => [`s${index}`, edits])));
  const { workspace, jvm } = await start(jdk, { app: steps[0]! });
  onTestFinished(() => workspace.dispose());
  const mcp = await attach(workspace, jvm.pid);
  const operations = [];
  for (let index = 1; index <= STEPS; index++) {
    write(workspace, "app", steps[index]!);
    const run = await prove(mcp, "app");
    const toggled = steps[index]!.filter(([, made], at) => made !== steps[index - 1]![at]![1]);
    const what = `step ${index}: ${toggled.map(([{ name }, made]) => (made ? "+" : "-") + name).join(", ")}`;
    expect(run.result, what).toBe(fresh[`s${index}`]);
    expect(run.hotswap, what).toMatchObject({ status: "SUCCESS", readBack: "FULL" });
    operations.push(run.hotswap.operationId);
  }
  expect((await prove(mcp, "app")).hotswap.status).toBe("NO_CHANGES");

  for (const back of [STEPS / 2, 0]) {
    expect((await mcp.call("revert_hotswap", { operationId: operations[back] })).error).toBeNull();
    const { result } = await mcp.call("invoke_java_method", { className: "app.Run", methodName: "run" });
    expect(result, `reverted to step ${back}`).toBe(fresh[`s${back}`]);
  }
  expect((await prove(mcp, "app")).result).toBe(fresh[`s${STEPS}`]);
});
