// hotproof doctor and hotproof completions.

import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { jdkTool } from "./harness/environment.ts";
import { HOTPROOF_BIN, JDK17, JDK25, Workspace } from "./harness/index.ts";
import { run } from "./harness/processes.ts";

const PATIENT = `package clinic;
public class Patient {
    public static void main(String[] args) throws Exception { System.out.println("ready"); System.in.read(); }
}`;

const workspace = Workspace.create({ files: { "src/clinic/Patient.java": PATIENT } });
beforeAll(() => workspace.javac(JDK17));
afterAll(() => workspace.dispose());

async function doctor(args: string[] = [], env = {}) {
  const options = { cwd: workspace.root, env: { ...workspace.env, JAVA_HOME: JDK17.home, ...env } };
  const { code, stdout } = await run(HOTPROOF_BIN, ["doctor", ...args], options);
  return { code, stdout };
}

async function ofJvmWith(jvmOptions: string[], jdk = JDK17) {
  const jvm = await workspace.startJvm(jdk, "clinic.Patient", { jvmOptions, ready: /ready/ });
  const found = await doctor(["--pid", String(jvm.pid)]);
  // A signal would have made it print its threads.
  expect(jvm.output()).not.toContain("Full thread dump");
  return found;
}

test("a sound project that is not running has a warning, and no problem", async () => {
  const { code, stdout } = await doctor(["--build"]);
  expect(stdout).toMatch(/JDK +✓ JDK 17 is in[^]*✓ .* has 1 source file[^]*Build +✓[^]*! No JVM on this machine/);
  expect([code, stdout]).toEqual([0, expect.stringContaining("--start 'Patient'")]);
  expect((await workspace.hotproof(["stop"])).stdout).toContain("No backend is running");
});

test("a runtime with no compiler, and no Java at all, are told apart", async () => {
  const runtime = join(workspace.home, "runtime");
  mkdirSync(join(runtime, "bin"), { recursive: true });
  symlinkSync(jdkTool(JDK17, "java"), join(runtime, "bin/java"));
  writeFileSync(join(runtime, "release"), 'JAVA_VERSION="17.0.1"\n');
  const PATH = dirname(HOTPROOF_BIN);
  expect(await doctor([], { JAVA_HOME: runtime, PATH })).toEqual({
    code: 1,
    stdout: expect.stringMatching(/✗ Java 17 in .*runtime has no compiler[^]*Fix: Install a JDK/),
  });
  expect((await doctor([], { JAVA_HOME: "", PATH })).stdout).toContain(
    "✗ There is no Java in JAVA_HOME or on the PATH",
  );
});

test("a JAVA_HOME with no Java, and a build with no Maven, are warned of", async () => {
  const maven = Workspace.create({ copyOf: "sandbox/shop" });
  onTestFinished(() => maven.dispose());
  const check = () => doctor(["--project", maven.root], { JAVA_HOME: maven.root, PATH: join(JDK17.home, "bin") });
  expect((await check()).stdout).toMatch(/✓ JDK 17[^]*! JAVA_HOME is .* holds no Java[^]*! There is no `mvn`/);
  maven.write("mvnw", "");
  expect((await check()).stdout).not.toContain("`mvn`");
});

test("a home that cannot be written, a folder with no sources and damaged settings are named", async () => {
  const empty = Workspace.create({ files: { ".hotproof/settings.json": "{" } });
  const HOTPROOF_HOME = join(workspace.root, "src/clinic/Patient.java/home");
  const { code, stdout } = await doctor(["--json", "--project", empty.root], { HOTPROOF_HOME });
  await empty.dispose();
  expect(JSON.parse(stdout)).toMatchObject({
    healthy: false,
    findings: [
      { subject: "JDK", health: "GOOD" },
      { health: "PROBLEM", fix: expect.stringContaining("HOTPROOF_HOME") },
      { health: "PROBLEM", message: expect.stringContaining("no Java sources") },
      { health: "WARNING", message: expect.stringContaining("settings.json is ignored") },
      { subject: "JVM", health: "WARNING" },
    ],
  });
  expect(code).toBe(1);
});

test("each JVM is told what it lacks", async () => {
  expect(await ofJvmWith([])).toEqual({ code: 0, stdout: expect.stringMatching(/runs Java 17[^]*has no debug port/) });
  expect((await doctor()).stdout).toContain("(clinic.Patient) runs Java 17");
  const listening = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
  expect((await ofJvmWith([listening])).stdout).toContain("so breakpoints work");
  expect(await ofJvmWith(["-XX:+DisableAttachMechanism"])).toEqual({
    code: 1,
    stdout: expect.stringContaining("Restart it without that option"),
  });
  expect((await ofJvmWith(["-XX:-EnableDynamicAgentLoading"], JDK25)).stdout).toContain("takes no agent while it runs");
  expect((await doctor(["--pid", String(process.pid)])).stdout).toContain("is not a HotSpot JVM");
});

test("bash completes a command, an option and a tool", async () => {
  const complete = (...words: string[]) =>
    `COMP_WORDS=(hotproof ${words.join(" ")}); COMP_CWORD=${words.length}; ` +
    `_hotproof hotproof ${words.at(-1)} ${words.at(-2) ?? "hotproof"}; echo "\${COMPREPLY[@]}"`;
  const asked = [complete("doc"), complete("verify", "--rollb"), complete("call", "jdwp_step_ov")];
  const script = ['source <("$0" completions bash)', ...asked].join("\n");
  const { stdout } = await run("bash", ["-c", script, HOTPROOF_BIN], { env: workspace.env });
  expect(stdout).toBe("doctor\n--rollback\njdwp_step_over\n");
});
