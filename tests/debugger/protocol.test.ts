// The debugger as MCP clients meet it: lenient arguments, resources and diagnosis.

import { expect, test } from "vitest";

import { ownRig, sharedRig, stopOf } from "./rig.ts";

const SOURCES = {
  "app.Plain": `class Plain {
    static int run() {
      int value = 1;
      return value; // @line
    }
  }`,
};

const rig = sharedRig(SOURCES);

test("numbers and booleans may be strings, texts numbers, and optional parameters null", async () => {
  const lineNumber = String(rig.line("line"));
  await rig.breakAt("line", { lineNumber, condition: null, suspendPolicy: "Thread", forceLoad: "false" });
  const job = rig.run("app.Plain.run");
  const { threadId } = stopOf(await rig.ok("jdwp_resume_until_event", { timeoutMs: "0", threadId: null })).summary;
  await rig.ok("jdwp_set_local", { threadId: String(threadId), frameIndex: "0", varName: "value", value: 8 });
  expect((await rig.ok("jdwp_assert_expression", { expression: "value", expected: 8 })).matches).toBe(true);
  expect(await rig.finish(job)).toBe("8");
});

test("a diagnosis covers the backend, the session and local JVMs", async () => {
  const { breakpointId } = await rig.stopAt("line", "app.Plain.run");
  const diagnosis = await rig.ok("jdwp_diagnose");
  expect(diagnosis).toMatchObject({
    project: rig.workspace.root,
    backendPid: rig.workspace.backends()[0]?.pid,
    sourceFiles: 2,
    session: {
      vm: { version: expect.stringMatching(/^17/) },
      problem: null,
      stops: 1,
      breakpoints: [{ breakpointId }],
      classPath: [rig.workspace.classes],
    },
  });
  expect(diagnosis.session?.events.at(-1)?.eventType).toBe("BREAKPOINT");
  const connectionId = diagnosis.session?.connectionId;
  expect(diagnosis.localJvms).toContainEqual(expect.objectContaining({ pid: rig.jvm.pid, connectionId }));
});

test("the resources show the diagnosis and the JVMs", async () => {
  const { resources } = await rig.mcp.client.listResources();
  expect(resources.map(({ uri }) => uri)).toEqual(["jdwp://diagnose", "jdwp://jvms"]);
  const read = async (uri: string) => (await rig.mcp.client.readResource({ uri })).contents;
  expect(await read("jdwp://diagnose")).toMatchObject([{ text: expect.stringContaining(String(rig.address.port)) }]);
  expect(await read("jdwp://jvms")).toMatchObject([{ text: expect.stringContaining(rig.jvm.pid) }]);
});

test("with nothing attached, tools say how to attach, and a diagnosis still answers", async () => {
  const lonely = await ownRig(SOURCES).prepare();
  for (const tool of ["jdwp_get_version", "jdwp_get_threads", "jdwp_resume_until_event", "jdwp_step_over"]) {
    expect((await lonely.fails(tool)).text).toMatch(/jdwp_(connect|wait_for_attach)/);
  }
  expect((await lonely.ok("jdwp_diagnose")).session).toBeNull();
});
