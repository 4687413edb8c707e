import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";

import { describe, expect, test } from "vitest";

import { JDKS } from "../harness/index.ts";
import { Rig } from "./rig.ts";

const ROUTE = `import java.lang.annotation.*;
@Retention(RetentionPolicy.RUNTIME) public @interface Route { String value(); }`;

const SERVICE = `public class Service {
  static int limit = 5;
  static final Service INSTANCE = new Service();
  int size = 7;
  @Route("/old") static String answer() { return "first " + limit + " " + INSTANCE.size; }
  static String other() { return "other"; }
}`;

const LOOP = `public class Loop {
  static {
    Thread thread = new Thread(Loop::run, "stuck-worker");
    thread.start();
    while (thread.getState() != Thread.State.WAITING && thread.getState() != Thread.State.RUNNABLE) Thread.yield();
  }
  static void run() { Worker.work(true); }
}`;

const WORKER = `public class Worker {
  static volatile boolean inside;
  static String work(boolean forever) {
    inside |= forever;
    while (forever) java.util.concurrent.locks.LockSupport.park();
    return "first";
  }
  static void awaitInside() { while (!inside) Thread.yield(); }
}`;

describe.each(JDKS)("caveats on JDK $name", (jdk) => {
  const classes = { Route: ROUTE, Service: SERVICE };

  test.each([
    { kind: "STATIC_INITIALIZER", from: "limit = 5", to: "limit = 6", names: "app.Service" },
    { kind: "EXISTING_INSTANCES", from: "size = 7", to: "size = 8", names: "app.Service" },
    { kind: "ANNOTATIONS", from: "/old", to: "/new", names: "method answer() of app.Service" },
  ])("$kind keeps an edit from being PROVEN, however often it is called", async ({ kind, from, to, names }) => {
    const rig = await Rig.forTest(jdk, { classes });
    rig.edit("Service", from, to);
    rig.edit("Service", "first", "second");
    const caveats = [{ kind, message: expect.stringContaining(names) }];
    const expected = { verdict: "PARTLY_PROVEN", result: "second 5 7", caveats };
    const first = await rig.prove("Service.answer");
    expect(first).toMatchObject(expected);
    expect(await rig.prove("Service.answer")).toMatchObject(expected);
    expect(await rig.reload()).toMatchObject({ status: "NO_CHANGES", caveats });
    rig.edit("Service", "public class", "\npublic class");
    expect(await rig.prove("Service.answer")).toMatchObject(expected);

    rig.edit("Service", `"other"`, `"another"`);
    expect(await rig.prove("Service.other")).toMatchObject({
      verdict: "PROVEN",
      outstanding: [{ operationId: first.hotswap.operationId, caveats }],
    });
  });

  test("going back to what is in effect ends a caveat", async () => {
    const rig = await Rig.forTest(jdk, { classes });
    rig.edit("Service", "limit = 5", "limit = 6");
    rig.edit("Service", "/old", "/new");
    rig.edit("Service", "first", "second");
    expect((await rig.prove("Service.answer")).kinds).toEqual(["STATIC_INITIALIZER", "ANNOTATIONS"]);
    rig.edit("Service", "limit = 6", "limit = 9");
    expect(await rig.prove("Service.answer")).toMatchObject({ verdict: "NOT_REACHED", kinds: ["STATIC_INITIALIZER"] });

    rig.edit("Service", "limit = 9", "limit = 5");
    rig.edit("Service", "/new", "/old");
    expect(await rig.prove("Service.answer")).toMatchObject({ verdict: "PROVEN", caveats: [], outstanding: [] });
  });

  test("the initialiser of a class that has not run it takes effect, with no caveat", async () => {
    const rig = await Rig.forTest(jdk, { classes, unloaded: ["Service"] });
    rig.edit("Service", "limit = 5", "limit = 6");
    rig.edit("Service", "size = 7", "size = 8");
    expect(await rig.prove("Service.answer")).toMatchObject({ verdict: "PROVEN", result: "first 6 8", caveats: [] });
  });

  test("OLD_FRAMES names a thread that stays in the old code", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Worker: WORKER, Loop: LOOP }, jdwp: true });
    await rig.invoke("Worker.awaitInside");
    rig.edit("Worker", "first", "second");
    const caveats = [{ kind: "OLD_FRAMES", message: expect.stringContaining("stuck-worker") }];
    for (let call = 0; call < 2; call++) {
      expect(await rig.prove("Worker.work", false)).toMatchObject({
        verdict: "PARTLY_PROVEN",
        result: "second",
        caveats,
      });
    }
  });

  test("RESOURCES: an edit of a resource alone is an edit, until it is undone", async () => {
    const rig = await Rig.forTest(jdk, { classes, files: { "src/app.properties": "rate=1\n" } });
    rig.edit("Service", "first", "second");
    expect((await rig.prove("Service.answer")).verdict).toBe("PROVEN");

    rig.workspace.write("src/app.properties", "rate=1\n");
    expect((await rig.prove("Service.answer")).verdict).toBe("PROVEN");
    rig.workspace.write("src/app.properties", "rate=2\n");
    const caveats = [{ kind: "RESOURCES", message: expect.stringContaining("app.properties") }];
    const edited = await rig.prove("Service.answer");
    expect(edited).toMatchObject({
      verdict: "NOT_REACHED",
      caveats,
      hotswap: { changedFiles: ["src/app.properties"] },
    });
    expect(await rig.prove("Service.answer")).toMatchObject({ caveats, judgedOperationId: edited.hotswap.operationId });

    rig.workspace.write("src/app.properties", "rate=1\n");
    expect(await rig.prove("Service.answer")).toMatchObject({ verdict: "PROVEN", caveats: [], outstanding: [] });
    rmSync(join(rig.workspace.root, "src/app.properties"));
    expect((await rig.prove("Service.answer")).caveats[0].message).toContain("app.properties was deleted");
  });

  test("RESOURCES: a build that copied the edit after start-up does not hide it", async () => {
    const rig = await Rig.forTest(jdk, {
      classes,
      files: { "src/app.properties": "rate=1\n" },
      beforeAttach: (workspace) => {
        workspace.write("src/app.properties", "rate=2\n");
        copyFileSync(join(workspace.root, "src/app.properties"), join(workspace.classes, "app.properties"));
      },
    });
    rig.edit("Service", "first", "second");
    expect(await rig.prove("Service.answer")).toMatchObject({ verdict: "PARTLY_PROVEN", kinds: ["RESOURCES"] });
  });
});
