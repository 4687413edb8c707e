// Holds Java code at a named place, so that a fault lands exactly there: in a method, in javac, or in a redefinition.

import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";

import { expect } from "vitest";

import { jdkTool } from "../harness/environment.ts";
import { JDK17, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";

export type Place = "method" | "compiler" | "redefinition";

export interface Held {
  /** The process that waits. */
  pid: number;
  release(): void;
}

/** One class is the library, the annotation processor and the Java agent. An interrupt ends its wait. */
const source = (port: number) => `package gates;
import java.lang.instrument.*;
import java.net.*;
import java.util.Set;
import javax.annotation.processing.*;
import javax.lang.model.element.TypeElement;

public class Gate implements ClassFileTransformer {
  public @interface Slow {}

  public static void pass(String place) {
    try (Socket test = new Socket("127.0.0.1", ${port})) {
      test.getOutputStream().write((place + " " + ProcessHandle.current().pid()).getBytes());
      test.setSoTimeout(50);
      while (!isOpen(test)) Thread.sleep(1);
    } catch (java.io.IOException | InterruptedException ended) {
      throw new IllegalStateException(ended);
    }
  }

  private static boolean isOpen(Socket test) throws java.io.IOException {
    try {
      return test.getInputStream().read() < 0;
    } catch (SocketTimeoutException shut) {
      return false;
    }
  }

  public static void premain(String options, Instrumentation instrumentation) {
    // This loads its classes while no other thread is suspended.
    pass("start");
    instrumentation.addTransformer(new Gate());
  }

  public byte[] transform(ClassLoader loader, String name, Class<?> old, java.security.ProtectionDomain domain, byte[] bytes) {
    if (old != null && name.equals("app/Second")) pass("redefinition");
    return null;
  }

  @SupportedAnnotationTypes("gates.Gate.Slow")
  public static class Processor extends AbstractProcessor {
    public boolean process(Set<? extends TypeElement> marks, RoundEnvironment round) {
      if (!marks.isEmpty()) pass("compiler");
      return false;
    }
  }
}`;

export class Gates {
  readonly #server = createServer((socket) => this.#arrive(socket));
  readonly #shut = new Map<string, (held: Held) => void>();
  readonly #waiting = new Set<Socket>();
  #build!: Workspace;

  static async open(): Promise<Gates> {
    const gates = new Gates();
    await once(gates.#server.listen(0, "127.0.0.1"), "listening");
    await gates.#pack((gates.#server.address() as AddressInfo).port);
    return gates;
  }

  get jar(): string {
    return join(this.#build.root, "gates.jar");
  }

  /** Holds the next thread that comes to this place. All others pass. */
  hold(place: Place): Promise<Held> {
    return new Promise((arrived) => this.#shut.set(place, arrived));
  }

  releaseAll(): void {
    this.#shut.clear();
    for (const socket of this.#waiting) socket.end();
  }

  async dispose(): Promise<void> {
    this.releaseAll();
    this.#server.close();
    await this.#build.dispose();
  }

  #arrive(socket: Socket): void {
    this.#waiting.add(socket);
    socket.on("error", () => {}).on("close", () => this.#waiting.delete(socket));
    socket.once("data", (data) => {
      const [place = "", pid] = String(data).split(" ");
      const arrived = this.#shut.get(place);
      this.#shut.delete(place);
      if (arrived) arrived({ pid: Number(pid), release: () => void socket.end() });
      else socket.end();
    });
  }

  async #pack(port: number): Promise<void> {
    const files = {
      "src/gates/Gate.java": source(port),
      "src/META-INF/services/javax.annotation.processing.Processor": "gates.Gate$Processor\n",
      ".manifest": "Premain-Class: gates.Gate\n",
    };
    this.#build = Workspace.create({ files });
    await this.#build.javac(JDK17);
    const { root, env, classes } = this.#build;
    const packed = await run(jdkTool(JDK17, "jar"), ["cfm", this.jar, ".manifest", "-C", classes, "."], {
      cwd: root,
      env,
    });
    expect(packed.code, packed.stderr).toBe(0);
  }
}
