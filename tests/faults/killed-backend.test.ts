// The backend gets SIGKILL, and so cleans nothing up.

import { beforeEach, expect, test } from "vitest";

import { fastLog } from "../debugger/probes-programs.ts";
import { SOON } from "../debugger/rig.ts";
import { eventually, isRunning, type Reply } from "../harness/index.ts";
import { kill, RELOAD, sharedScene } from "./scene.ts";
import { snapshot } from "./wire.ts";

const scene = sharedScene({
  sources: {
    "app.Watched": `public class Watched {
      static int asked;
      static int ask() { return ++asked; }
      public static int slow() { return step() + Till.slow(); }
      static int step() {
        return 1; // @step
      }
      static boolean isProbed() {
        int before = asked;
        return step() > 0 && asked > before;
      }
      static boolean isCaptured() throws Exception {
        return Class.forName("dev.hotproof.boot.Capture").getField("listener").get(null) != null;
      }
    }`,
    "app.Reader": `public class Reader {
      public static void main(String[] args) throws Exception {
        new Thread(() -> {
          for (int i = 0; i < 3; i++) {
            System.out.println(Till.slow()); // @print
          }
        }).start();
        System.in.read();
        System.exit(0);
      }
    }`,
  },
  jvmOptions: ["-Xlog:redefine+class+load=info"],
});
beforeEach(() => scene.attachLocally());

async function expectLost(reply: Promise<Reply<string>>, tool: string) {
  expect((await reply).error).toMatchObject({
    message: `The backend went away before it answered ${tool}.`,
    hint: expect.stringContaining("starts a new backend"),
  });
}

test("at a stop, the program runs on, and the stored history opens with the last proof", async () => {
  scene.edit();
  const { hotswap } = await scene.prove();
  await snapshot(scene.workspace.home);
  const job = await scene.atStop();
  await kill(scene.backend);
  expect(await job.result()).toBe(scene.edited);
  await scene.expectUnharmed();

  await scene.attachLocally();
  expect(await snapshot(scene.workspace.home)).toMatchObject({
    historyProblem: null,
    runs: [{ verdict: "PROVEN", hotswap: { operationId: hotswap.operationId } }],
  });
  await scene.expectDebuggable();
});

test("in an evaluation, the others run at once, and its thread when the method returns", async () => {
  const { job, reply, release } = await scene.inEvaluation();
  await kill(scene.backend);
  await expectLost(reply, "jdwp_evaluate_expression");
  await scene.expectUnharmed();
  release();
  expect(await job.result()).toBe(scene.edited);
  await scene.attachLocally();
  await scene.expectDebuggable();
});

test("in a swap, the JVM takes all of it, and the next backend does not call it proven", async () => {
  const { reply, release } = await scene.inSwap();
  await kill(scene.backend);
  await expectLost(reply, "run_and_invoke");
  release();
  await scene.expectUnharmed();
  await scene.attachLocally();
  expect((await scene.prove("UNVERIFIED")).reason).toContain("never read back");
  scene.edit();
  await scene.prove();
});

test("in a compile, nothing is swapped, and its compiler ends too", async () => {
  const before = scene.edited;
  const { reply, release, pid } = await scene.inCompile();
  await kill(scene.backend);
  await expectLost(reply, "run_and_invoke");
  release();
  await eventually(() => !isRunning(pid));
  await scene.expectUnharmed(before);
  await scene.attachLocally();
  await scene.prove();
});

test("a fast probe and capture go inert, and a trace in the same class comes out", async () => {
  const ask = (question: string) => scene.run(`app.Watched.${question}`).result();
  const redefinitions = () => scene.jvm.output().split("redefined name=app.Watched,").length;
  expect(await ask("isProbed")).toBe("false");
  await fastLog(scene, "step", "ask()");
  const arrival = scene.gates.hold("method");
  const traced = {
    className: "app.Watched",
    methodName: "slow",
    traceMethodDTO: { traceMethod: true, traceMaxDepth: 3 },
  };
  const reply = scene.mcp.call("invoke_java_method", traced);
  const { release } = await arrival;
  expect([await ask("isProbed"), await ask("isCaptured")]).toEqual(["true", "true"]);
  const whileTraced = redefinitions();

  await kill(scene.backend);
  await expectLost(reply, "invoke_java_method");
  await expect.poll(() => ask("isCaptured"), SOON).toBe("false");
  await expect.poll(redefinitions, SOON).toBeGreaterThan(whileTraced);
  await expect.poll(() => ask("isProbed"), SOON).toBe("false");
  release();
  await scene.expectUnharmed();

  await scene.attachLocally();
  expect(await scene.ok(RELOAD)).toMatchObject({ status: "NO_CHANGES" });
  expect([await ask("isProbed"), await ask("isCaptured")]).toEqual(["false", "true"]);
});

test("a launched program that is at a stop, prints and reads its input runs on, and can be attached again", async () => {
  const { connectionId, pid } = await scene.ok("execute_debug_tools_run_configuration", {
    configurationName: "Reader",
    suspend: true,
  });
  await scene.breakAt("print", { connectionId });
  await eventually(async () => (await scene.next({ connectionId })).summary.at?.line === scene.line("print"));
  const first = scene.gates.hold("method");
  await kill(scene.backend);
  const { release } = await first;
  const afterPrinting = scene.gates.hold("method");
  release();
  expect((await afterPrinting).pid).toBe(Number(pid));

  const attached = await scene.ok("attach_local_jvm", { pid });
  const call = { className: "app.Till", methodName: "run", connectionId: attached.connectionId };
  expect((await scene.ok("invoke_java_method", call)).result).toBe(scene.edited);
});
