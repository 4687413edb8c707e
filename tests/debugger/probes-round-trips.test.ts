// What a false condition costs on the wire, counted by a relay between the backend and the JVM.

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

import { expect, onTestFinished, test } from "vitest";

import { fastBreak, result, SOURCES } from "./probes-programs.ts";
import { LOOPBACK, ownRig } from "./rig.ts";

const HANDSHAKE = "JDWP-Handshake";
const FRAMES = "11/6";
const READ_LOCALS = "16/1";

test("a false condition takes one read when it is ordinary, and none in a probe", async () => {
  const rig = await ownRig(SOURCES).prepare();
  await rig.start();
  const commands: string[] = [];
  const relay = createServer({ noDelay: true }, (backend) => {
    const jvm = connect({ ...rig.address, noDelay: true });
    for (const socket of [backend, jvm]) socket.on("error", () => socket.destroy());
    backend.pipe(jvm).pipe(backend);
    let [bytes, next] = [Buffer.alloc(0), HANDSHAKE.length];
    backend.on("data", (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      for (; next + 11 <= bytes.length; next += bytes.readUInt32BE(next)) {
        commands.push(`${bytes[next + 9]}/${bytes[next + 10]}`);
      }
    });
  }).listen(0, LOOPBACK);
  onTestFinished(() => void relay.close());
  await once(relay, "listening");
  await rig.attach({ port: (relay.address() as AddressInfo).port });
  const sentInHundredHits = async () => {
    await result(rig, "Till.run");
    commands.length = 0;
    await result(rig, "Till.hundred");
    return [FRAMES, READ_LOCALS].map((wanted) => commands.filter((command) => command === wanted).length);
  };

  await rig.breakAt("ring", { condition: "amount < 0" });
  // A new thread's first three hits show how its frame ids rise.
  expect(await sentInHundredHits()).toEqual([3, 100]);
  await rig.ok("jdwp_reset");
  await fastBreak(rig, "ring", "amount < 0");
  expect(await sentInHundredHits()).toEqual([0, 0]);
});
