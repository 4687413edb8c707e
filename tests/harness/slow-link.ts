// A loopback relay to a debug port that delays the JVM's answers, and counts round trips.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { onTestFinished } from "vitest";

const host = "127.0.0.1";

/**
 * What the debugger sends is one round trip later than the latest answer that it has had. So commands that go out
 * together count once, however many they are, as long as they go out within the delay.
 */
export class SlowLink {
  port = 0;
  #sent = 0;
  #answered = 0;
  #lastTraffic = 0;

  private constructor(readonly delayMillis: number) {}

  /** It closes with the test. */
  static async to(port: number, delayMillis: number): Promise<SlowLink> {
    const link = new SlowLink(delayMillis);
    const relay = createServer({ noDelay: true }, (near) => link.#join(near, connect({ host, port, noDelay: true })));
    await once(relay.listen(0, host), "listening");
    onTestFinished(() => void relay.close());
    link.port = (relay.address() as AddressInfo).port;
    return link;
  }

  /** How many round trips `work` waits for. An event that no command led to counts as one. */
  async count(work: () => Promise<unknown>): Promise<number> {
    do await sleep(this.delayMillis);
    while (performance.now() - this.#lastTraffic < 2 * this.delayMillis);
    this.#sent = this.#answered = 0;
    await work();
    return this.#answered;
  }

  #join(near: Socket, jvm: Socket): void {
    for (const [from, to] of [[near, jvm] as const, [jvm, near] as const]) {
      from.on("error", () => {}).on("close", () => to.destroy());
    }
    near.on("data", (bytes) => {
      [this.#sent, this.#lastTraffic] = [this.#answered + 1, performance.now()];
      jvm.write(bytes);
    });
    jvm.on("data", (bytes) => {
      const trip = Math.max(this.#sent, 1);
      this.#lastTraffic = performance.now();
      setTimeout(() => {
        this.#answered = Math.max(this.#answered, trip);
        near.write(bytes);
      }, this.delayMillis);
    });
  }
}
