// A JVM as in a container: a network of its own, its own temporary folder, and one forwarded port.
// The project and Hotproof's home are in this side's temporary folder, so the JVM sees neither.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";

import { type Jdk, jdkTool } from "../harness/environment.ts";
import { Jvm } from "../harness/jvm.ts";

const DEBUG_PORT = 5005;
const IS_ROOT = process.getuid?.() === 0;

/** The working folder stays reachable after a mount has covered it. */
const ENTER = `
  ip link set lo up
  mount -t tmpfs tmpfs "$0"
  [ "$0" = /tmp ] || mount -t tmpfs tmpfs /tmp
  mkdir "/tmp/own temp" /tmp/deployed
  cp -R . /tmp/deployed
  cd /tmp/deployed
  exec "$@"`;

export interface Deployment {
  jdk: Jdk;
  /** Copied to the other side, as the working folder. */
  folder: string;
  args: string[];
  ready?: RegExp;
  suspend?: boolean;
}

export class Faraway {
  jvm!: Jvm;
  /** The forwarded port, on this side's loopback. */
  port = 0;
  readonly #forwarder = createServer((socket) => this.#forward(socket));
  readonly #links = new Map<ChildProcessWithoutNullStreams, Socket>();
  #isDown = true;

  static async open(): Promise<Faraway> {
    const faraway = new Faraway();
    await once(faraway.#forwarder.listen(0, "127.0.0.1"), "listening");
    faraway.port = (faraway.#forwarder.address() as AddressInfo).port;
    return faraway;
  }

  /** Ends the JVM that is there, if any, and starts another behind the same port. */
  async start({ jdk, folder, args, ready = /\bready\b/, suspend }: Deployment): Promise<Jvm> {
    await this.stop();
    const java = [
      jdkTool(jdk, "java"),
      "-XX:TieredStopAtLevel=1",
      "-XX:+UseSerialGC",
      "-Djava.io.tmpdir=/tmp/own temp",
      `-agentlib:jdwp=transport=dt_socket,server=y,suspend=${suspend ? "y" : "n"},address=127.0.0.1:${DEBUG_PORT}`,
    ];
    const namespaces = [...(IS_ROOT ? [] : ["--map-root-user"]), "--net", "--mount"];
    const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    this.jvm = new Jvm("unshare", [...namespaces, "sh", "-ec", ENTER, tmpdir(), ...java, ...args], {
      cwd: folder,
      env,
    });
    await this.jvm.waitFor(/Listening for transport/);
    this.#isDown = false;
    await this.jvm.waitFor(ready);
    return this.jvm;
  }

  async stop(): Promise<void> {
    this.#isDown = true;
    await this.jvm?.stop();
  }

  /** Runs a program in the JVM's network. */
  spawn(...command: string[]): ChildProcessWithoutNullStreams {
    const user = IS_ROOT ? [] : ["--user", "--preserve-credentials"];
    return spawn("nsenter", ["--target", this.jvm.pid, ...user, "--net", ...command]);
  }

  /** What is in the JVM's temporary folder. */
  files(): string[] {
    return readdirSync(`/proc/${this.jvm.pid}/root/tmp/own temp`);
  }

  /** Both ends see the link close, and no new one is made until `mend`. */
  cut(): void {
    this.#isDown = true;
    for (const [far, near] of this.#links) {
      near.destroy();
      far.kill("SIGKILL");
    }
  }

  mend(): void {
    this.#isDown = false;
  }

  /** Only this side sees the link close, as when a laptop's network goes. */
  abandon(): void {
    for (const [far, near] of this.#links) {
      near.removeAllListeners("close").unpipe().destroy();
      far.stdout.unpipe().resume();
    }
  }

  async dispose(): Promise<void> {
    this.cut();
    this.#forwarder.close();
    await this.stop();
  }

  #forward(near: Socket): void {
    near.setNoDelay().on("error", () => {});
    if (this.#isDown) return void near.destroy();
    const far = this.spawn("socat", "-t0", "STDIO", `TCP:127.0.0.1:${DEBUG_PORT},nodelay`);
    this.#links.set(far, near);
    far.stdin.on("error", () => {});
    far.stderr.resume();
    far.on("close", () => this.#links.delete(far));
    near.on("close", () => far.stdin.end());
    near.pipe(far.stdin, { end: false });
    far.stdout.pipe(near);
  }
}
