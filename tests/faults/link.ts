// A loopback proxy in front of a debug port, which can be cut or stalled. Through it a JVM is not a local one.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

import { LOOPBACK } from "../debugger/rig.ts";
import { eventually, type Jvm } from "../harness/index.ts";

export class Link {
  readonly #server = createServer({ noDelay: true }, (near) => void this.#forward(near));
  readonly #jvm: Jvm;
  #ends: [Socket, Socket] | undefined;
  #dialled = 0;

  private constructor(jvm: Jvm) {
    this.#jvm = jvm;
  }

  /** Nothing else may use the JVM's debug port. */
  static async to(jvm: Jvm): Promise<Link> {
    const link = new Link(jvm);
    await once(link.#server.listen(0, LOOPBACK), "listening");
    return link;
  }

  get address(): { host: string; port: number } {
    return { host: LOOPBACK, port: (this.#server.address() as AddressInfo).port };
  }

  /** Both sides see it close, and what was on its way is lost. */
  cut(): void {
    this.#ends?.forEach((socket) => socket.destroy());
  }

  /** It stays open, and carries nothing until `flow`. */
  stall(): void {
    this.#ends?.forEach((socket) => socket.unpipe());
  }

  flow(): void {
    if (this.#ends) this.#ends[0].pipe(this.#ends[1]).pipe(this.#ends[0]);
  }

  close(): void {
    this.cut();
    this.#server.close();
  }

  async #forward(near: Socket): Promise<void> {
    near.on("error", () => {});
    // The JVM announces a new port after each debugger.
    await eventually(() => this.#jvm.output().split(/Listening for transport.*\n/).length - 1 > this.#dialled);
    this.#dialled++;
    const far = connect({ host: LOOPBACK, port: this.#jvm.debugPort!, noDelay: true }).on("error", () => {});
    this.#ends = [near, far];
    this.flow();
  }
}
