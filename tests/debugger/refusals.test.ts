// Errors that JDWP allows a JVM. HotSpot has every capability, so a relay plays one that has not.

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

import { expect, onTestFinished, test } from "vitest";

import { JDK21 } from "../harness/index.ts";
import { LOOPBACK, ownRig } from "./rig.ts";

const HANDSHAKE_BYTES = 14;
const [INVALID_CLASS, INVALID_FRAMEID, NOT_IMPLEMENTED, OUT_OF_MEMORY] = [21, 30, 99, 110];

const SOURCES = {
  "app.Sums": `class Sums {
    static int run() {
      int total = 40;
      return add(total);
    }
    static int add(int given) {
      return given + 2; // @sum
    }
    static int virtually() throws Exception {
      var task = new java.util.concurrent.FutureTask<>(Sums::run);
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
      return task.get();
    }
  }`,
};

/** Makes the JVM refuse the commands in `refused`, keyed as "SET.NUMBER", with the code that is given there. */
async function relayTo(port: number, refused: Map<string, number>): Promise<number> {
  const relay = createServer({ noDelay: true }, (near) => {
    const jvm = connect({ host: LOOPBACK, port, noDelay: true });
    for (const [from, to] of [[near, jvm] as const, [jvm, near] as const]) {
      let [unsent, greeted] = [Buffer.alloc(0), false];
      const nextLength = () => (greeted ? (unsent.length < 4 ? Infinity : unsent.readUInt32BE()) : HANDSHAKE_BYTES);
      from.on("error", () => {}).on("close", () => to.destroy());
      from.on("data", (bytes: Buffer) => {
        for (unsent = Buffer.concat([unsent, bytes]); nextLength() <= unsent.length; greeted = true) {
          const packet = unsent.subarray(0, nextLength());
          unsent = unsent.subarray(packet.length);
          const code = from === near ? refused.get(`${packet[9]}.${packet[10]}`) : undefined;
          if (code === undefined) to.write(packet);
          else near.write(Buffer.from([0, 0, 0, 11, ...packet.subarray(4, 8), 0x80, 0, code]));
        }
      });
    }
  });
  await once(relay.listen(0, LOOPBACK), "listening");
  onTestFinished(() => void relay.close());
  return (relay.address() as AddressInfo).port;
}

test("a missing capability or another refusal is named, and the session goes on", async () => {
  const rig = await ownRig(SOURCES).prepare();
  await rig.start();
  const refused = new Map<string, number>();
  await rig.attach({ port: await relayTo(rig.address.port, refused) });
  const { job, threadId } = await rig.stopAt("sum", "app.Sums.run");
  const cases: [string, number, string, object, RegExp][] = [
    ["16.4", NOT_IMPLEMENTED, "jdwp_pop_frame", {}, /lacks the debugging capability .* PopFrames/],
    ["11.14", NOT_IMPLEMENTED, "jdwp_force_return", { value: "1" }, /lacks .* ForceEarlyReturn/],
    ["1.21", NOT_IMPLEMENTED, "jdwp_get_instances", { className: "java.lang.Number" }, /lacks .* InstanceCounts/],
    ["2.16", NOT_IMPLEMENTED, "jdwp_get_instances", { className: "app.Sums" }, /lacks .* Instances/],
    ["2.16", INVALID_CLASS, "jdwp_get_instances", { className: "app.Sums" }, /has been unloaded/],
    [
      "16.2",
      INVALID_FRAMEID,
      "jdwp_set_local",
      { threadId, frameIndex: 0, varName: "given", value: "1" },
      /frame is gone/,
    ],
  ];
  for (const [command, code, tool, args, message] of cases) {
    refused.set(command, code);
    expect((await rig.fails(tool, args)).message).toMatch(message);
    refused.clear();
  }
  expect(await rig.finish(job)).toBe("42");
});

test("whatever code a JVM refuses a swap with, the reply says that it was refused", async () => {
  const rig = await ownRig(SOURCES).prepare();
  await rig.start({ jvmOptions: ["-XX:+DisableAttachMechanism"] });
  const refused = new Map<string, number>();
  await rig.attach({ port: await relayTo(rig.address.port, refused) });
  await rig.run("app.Sums.run").result();
  rig.workspace.edit("src/app/Sums.java", "given + 2", "given + 3");
  for (const [code, reason] of [[INVALID_CLASS, "unloaded"] as const, [OUT_OF_MEMORY, "OUT_OF_MEMORY"] as const]) {
    refused.set("1.18", code);
    const { message } = await rig.fails("compile_and_reload_modified_files");
    expect(message).toMatch(new RegExp(`The JVM refused the swap: .*${reason}`));
  }
  expect(await rig.run("app.Sums.run").result()).toBe("42");
});

test("a virtual thread's lower frames cannot be changed, and the error says so", async () => {
  const rig = await ownRig(SOURCES, { jdk: JDK21 }).open();
  const { job, threadId } = await rig.stopAt("sum", "app.Sums.virtually");
  const error = await rig.fails("jdwp_set_local", { threadId, frameIndex: 1, varName: "total", value: "1" });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", hint: expect.stringContaining("virtual thread") });
  expect(await rig.finish(job)).toBe("42");
});
