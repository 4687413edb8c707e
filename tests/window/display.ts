// A virtual X display, and the processes that run on it.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";

/** Xvfb has no GPU, and compositing in software would take the time of the JVMs under test. */
const SETTINGS = { GDK_BACKEND: "x11", NO_AT_BRIDGE: "1", WEBKIT_DISABLE_COMPOSITING_MODE: "1" };

export async function end(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, "exit");
}

/** Waits until `child` has started, and says how to get it if it is not installed. */
export async function started(child: ChildProcess): Promise<void> {
  await once(child, "spawn").catch((cause: unknown) => {
    const advice = "The window is tested on Linux, where `npm test` installs it; macOS has no WebDriver for it.";
    throw new Error(`${child.spawnfile} could not be started. ${advice}`, { cause });
  });
}

export class Display {
  private constructor(
    private readonly server: ChildProcess,
    /** The variables that put a program on this display. */
    readonly env: Record<string, string>,
  ) {}

  static async start(): Promise<Display> {
    // Xvfb picks a free number, and writes it to descriptor 3 once it listens.
    const server = spawn("Xvfb", ["-displayfd", "3", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"], {
      stdio: ["ignore", "ignore", "ignore", "pipe"],
    });
    await started(server);
    let number = "";
    for await (const chunk of (server.stdio[3] as Readable).iterator({ destroyOnReturn: false })) {
      number += String(chunk);
      if (number.endsWith("\n")) {
        return new Display(server, { ...SETTINGS, DISPLAY: `:${number.trim()}` });
      }
    }
    throw new Error("Xvfb ended before it had a display.");
  }

  stop(): Promise<void> {
    return end(this.server);
  }
}
