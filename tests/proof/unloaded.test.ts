// A reload does not read a class that is not loaded again and again, yet misses nothing that becomes of it.

import { cpSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { expect, onTestFinished, test } from "vitest";

import { ALL_JDKS, Workspace } from "../harness/index.ts";
import { fileOf, Rig } from "./rig.ts";

/** Longer than a file's stamp is distrusted for. */
const AGE_MILLIS = 2100;
const CASES = ["rewritten", "hidden", "loaded", "foreign", "untouched"];

/** Runs the application in a loader that says which class files are read from it. */
const LAUNCHER = `package boot;
import java.io.*; import java.net.*;
public class Launcher {
  public static void main(String[] folders) throws Exception {
    URL[] urls = { new File(folders[0]).toURI().toURL(), new File(folders[1]).toURI().toURL() };
    ClassLoader loader = new URLClassLoader(urls, null) {
      public InputStream getResourceAsStream(String name) {
        System.out.println("read " + name);
        return super.getResourceAsStream(name);
      }
    };
    System.setProperty("sun.java.command", "app.Main");
    loader.loadClass("app.Main").getMethod("run").invoke(null);
  }
}`;

/** Each line names a class to load, and perhaps a folder for a loader of its own. */
const MAIN = `package app;
import java.io.*; import java.net.*; import java.util.*;
public class Main {
  static final List<Class<?>> KEPT = new ArrayList<>();
  public static void run() throws Exception {
    System.out.println("ready");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ", 2);
      ClassLoader loader = words.length == 1 ? Main.class.getClassLoader()
          : new URLClassLoader(new URL[] { new File(words[1]).toURI().toURL() }, null);
      KEPT.add(Class.forName(words[0], true, loader));
      System.out.println("done " + line);
    }
  }
}`;

const source = (name: string, text: string) =>
  `package ${name}; public class A { public static String f() { return "${text}"; } }`;
const classFile = (folder: string, name: string) => join(folder, name, "A.class");

test.for([ALL_JDKS[0]!, ALL_JDKS.at(-1)!])(
  "on $name, other code than the source's is found and replaced",
  async (jdk) => {
    const sources = (text: string) =>
      Object.fromEntries(CASES.map((name) => [`src/${name}/A.java`, source(name, text)]));
    const workspace = Workspace.create({ files: { [fileOf("Main")]: MAIN, ...sources("one") } });
    const other = Workspace.create({ files: { "Launcher.java": LAUNCHER, ...sources("two") } });
    onTestFinished(() => Promise.all([workspace.dispose(), other.dispose()]).then(() => {}));
    await Promise.all([workspace.javac(jdk), other.javac(jdk)]);
    const earlier = join(other.root, "earlier");
    mkdirSync(earlier);
    const aged = setTimeout(AGE_MILLIS);
    const options = { jvmOptions: ["-cp", other.classes], args: [earlier, workspace.classes] };
    const jvm = await workspace.startJvm(jdk, "boot.Launcher", options);
    const rig = new Rig(workspace, jvm, await workspace.mcp());
    await Promise.all([rig.attach(), aged]);
    const load = (line: string) => (jvm.send(line), jvm.waitFor(`done ${line}`));
    const readsOfUntouched = async (mark: string) => {
      await load(mark);
      return jvm.output().split("read untouched/A.class").length - 1;
    };
    expect(await rig.reload()).toMatchObject({ error: null, compiledClasses: [] });
    const reads = await readsOfUntouched("java.lang.Object");
    expect(reads).toBeGreaterThan(0);

    const overwrite = (name: string, bytes = readFileSync(classFile(other.classes, name))) => {
      const file = classFile(workspace.classes, name);
      const [{ atime, mtime }, before] = [statSync(file), readFileSync(file)];
      writeFileSync(file, bytes);
      utimesSync(file, atime, mtime);
      return before;
    };
    overwrite("rewritten");
    cpSync(classFile(other.classes, "hidden"), classFile(earlier, "hidden"));
    const original = overwrite("loaded");
    await load("loaded.A");
    overwrite("loaded", original);
    await load(`foreign.A ${other.classes}`);

    const compiledClasses = ["foreign.A", "hidden.A", "loaded.A", "rewritten.A"];
    expect(await rig.reload()).toMatchObject({ error: null, compiledClasses });
    expect(await readsOfUntouched("java.lang.String")).toBe(reads);
    for (const className of ["hidden.A", "loaded.A", "rewritten.A"]) {
      expect((await rig.mcp.call("invoke_java_method", { className, methodName: "f" })).result).toBe("one");
    }
  },
);
