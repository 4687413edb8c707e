// Finding a debug port, and what is said when that fails.

import { once } from "node:events";
import { connect } from "node:net";

import { describe, expect, onTestFinished, test } from "vitest";

import { GREETER, hello } from "../harness/index.ts";
import { listen, reservePort } from "./ports.ts";
import { Client, LOOPBACK, ownRig, SOON, stopOf } from "./rig.ts";

const SOURCES = {
  "app.Main": `public class Main {
    public static void main(String[] args) {
      System.out.println(run());
    }
    static String run() {
      String name = System.getProperty("name");
      return name; // @name
    }
  }`,
};

describe("a port", () => {
  test("that is not listening yet is tried until the deadline, or until a JVM answers", async () => {
    const rig = await ownRig(SOURCES).prepare();
    const { port, release } = await reservePort();
    const address = { host: LOOPBACK, port };
    const refused = await rig.fails("jdwp_connect", address);
    expect([refused.code, refused.text]).toEqual(["ATTACH_FAILED", expect.stringContaining(String(port))]);
    const other = await rig.start();
    const timedOut = await rig.ok("jdwp_wait_for_attach", { ...address, timeoutMs: 300 });
    expect(timedOut).toMatchObject({ status: "still_waiting", text: expect.stringContaining("Status: still_waiting") });
    expect(timedOut.localJvms).toContainEqual(expect.objectContaining({ pid: other.pid }));

    const waiting = rig.ok("jdwp_wait_for_attach", address);
    await release();
    await rig.start({ port, suspend: true });
    expect(await waiting).toMatchObject({ status: "attached", text: expect.stringContaining("via=vm_start") });
    expect((await rig.ok("jdwp_resume")).stops).toBe(1);
    await rig.jvm.waitFor("ready");
  });

  test("on [::1] is found as localhost", async () => {
    const rig = await ownRig(SOURCES).prepare();
    const { port } = await reservePort();
    await rig.start({ host: "[::1]", port });
    expect((await rig.ok("jdwp_connect", { host: "localhost", port })).status).toBe("attached");
  });

  test("that accepts and closes, or speaks something else, is named as such", async () => {
    const rig = await ownRig(SOURCES).prepare();
    const closing = await listen((socket) => socket.end());
    expect((await rig.fails("jdwp_connect", { host: LOOPBACK, port: closing })).text).toMatch(/closes them.*debugger/);
    const web = await listen((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n"));
    expect((await rig.fails("jdwp_connect", { host: LOOPBACK, port: web })).text).toMatch(/JDWP|debug port/);
  });

  test("that another debugger has taken says so", async () => {
    const rig = await ownRig(SOURCES).prepare();
    await rig.start();
    const rival = connect(rig.address).on("error", () => {});
    onTestFinished(() => void rival.destroy());
    rival.write("JDWP-Handshake");
    await once(rival, "data");
    expect((await rig.fails("jdwp_connect", rig.address)).text).toMatch(/another debugger/i);
  });

  test("of a JVM that has started is not fresh, and the JVM runs on", async () => {
    const rig = await ownRig(SOURCES).prepare();
    await rig.start();
    const reply = await rig.ok("jdwp_wait_for_attach", { ...rig.address, requireVmStart: true, timeoutMs: 500 });
    expect(reply).toMatchObject({ status: "not_fresh", text: expect.stringContaining("[NOT_FRESH]") });
    expect(await rig.run("app.Main.run").result()).toBe("null");
  });

  test.each(["--port", "JVM_JDWP_PORT"])("is the default when %s names it", async (way) => {
    const rig = await ownRig(SOURCES).prepare();
    await rig.start();
    const port = String(rig.address.port);
    const unused = String((await reservePort()).port);
    const mcp = await (way === "--port"
      ? rig.workspace.mcp({ JVM_JDWP_PORT: unused }, ["--port", port])
      : rig.workspace.mcp({ JVM_JDWP_PORT: port }));
    const attached = await mcp.call("jdwp_connect", { host: LOOPBACK });
    expect(attached).toMatchObject({ status: "attached", address: expect.stringContaining(port) });
  });

  test("that is attached already gives the same connection, with its stop", async () => {
    const rig = await ownRig(SOURCES).prepare();
    await rig.start();
    const { connectionId } = await rig.attach();
    await rig.stopAt("name", "app.Main.run");
    expect((await rig.ok("jdwp_connect", rig.address)).connectionId).toBe(connectionId);
    expect(await rig.evaluate("name")).toBe("null");
  });
});

describe("a breakpoint that is set first", () => {
  test("binds in the JVM that is attached next, and in its successor", async () => {
    const rig = await ownRig(SOURCES, { main: "app.Main", suspend: true }).prepare();
    const { breakpointId, state } = await rig.breakAt("name");
    expect(state).toBe("PENDING");
    for (const name of ["first", "second"]) {
      await rig.start({ jvmOptions: [`-Dname=${name}`] });
      expect((await rig.attach()).breakpoints).toMatchObject([{ breakpointId }]);
      expect((await rig.next()).summary.breakpointId).toBe(breakpointId);
      expect(await rig.evaluate("name")).toBe(`"${name}"`);
      const ended = await rig.ok("jdwp_resume_until_event");
      expect(ended).toMatchObject({ status: "vm_death", text: expect.stringContaining("[VM_DEATH]") });
      await expect.poll(() => rig.jvm.alive(), SOON).toBe(false);
    }
  });

  test("binds at the start of a launch", async () => {
    const { workspace, main } = hello();
    const client = Object.assign(new Client(), { mcp: await workspace.mcp() });
    await client.ok("jdwp_set_breakpoint", { className: GREETER, methodName: "greet" });
    await client.ok("execute_debug_tools_run_configuration", { configurationName: main });
    expect((await client.next()).summary).toMatchObject({ threadName: "main", at: { methodName: "greet" } });
    expect(await client.evaluate("name")).toBe('"world"');
  });
});

describe("several JVMs", () => {
  test("have their own breakpoints, stops and objects, and the one used last is the default", async () => {
    const rig = await ownRig(SOURCES).prepare();
    const open = async (name: string) => {
      const jvm = await rig.start({ jvmOptions: [`-Dname=${name}`] });
      return { jvm, on: { connectionId: (await rig.attach()).connectionId } };
    };
    const [east, west] = [await open("east"), await open("west")];
    await rig.breakAt("name");
    expect((await rig.ok("jdwp_overview", east.on)).breakpoints).toEqual([]);
    await rig.breakAt("name");
    const jobs = [east, west].map(({ jvm }) => rig.run("app.Main.run", "worker", jvm));
    await rig.next(east.on);
    await rig.next(west.on);
    expect([await rig.evaluate("name"), await rig.evaluate("name", east.on)]).toEqual(['"west"', '"east"']);

    const eastern = await rig.objectId("Thread.currentThread()");
    expect((await rig.fails("jdwp_get_fields", { objectId: eastern, ...west.on })).code).toBe("OBJECT_NOT_FOUND");
    const guest = await rig.join();
    const { code, availableOptions } = await guest.fails("jdwp_get_threads");
    expect([code, availableOptions.length]).toEqual(["CONNECTION_AMBIGUOUS", 2]);
    expect((await guest.fails("jdwp_get_threads", { connectionId: "absent" })).code).toBe("CONNECTION_NOT_FOUND");

    await rig.ok("jdwp_resume", east.on);
    expect(await jobs[0]?.result()).toBe("east");
    expect(await rig.evaluate("name", west.on)).toBe('"west"');
  });

  test("that are launched at once each get a debug port", async () => {
    const { workspace, main } = hello();
    workspace.write(`src/hello/${main}B.java`, workspace.read(`src/hello/${main}.java`).replaceAll(main, `${main}B`));
    const client = Object.assign(new Client(), { mcp: await workspace.mcp() });
    const launch = (configurationName: string) =>
      client.ok("execute_debug_tools_run_configuration", { configurationName });
    for (const [index, { connectionId }] of (await Promise.all([launch(main), launch(`${main}B`)])).entries()) {
      await client.ok("jdwp_set_breakpoint", { className: GREETER, methodName: "share", connectionId });
      const call = { className: GREETER, methodName: "share", argsJson: [index, 1], connectionId };
      expect(stopOf(await client.ok("invoke_java_method", call)).locals[0]?.value).toBe(String(index));
    }
  });
});
