// `hotproof watch`, on a real JVM.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { expect, onTestFinished, test } from "vitest";

import { GREETER, GREETER_FILE, hello, HOTPROOF_BIN } from "./harness/index.ts";

test("watch proves a saved call after each save, outlasts a compile error, and ends with Ctrl-C", async () => {
  const { workspace, start } = hello();
  await start();
  const saved = { name: "greeting", input: { className: GREETER, methodName: "greet", argsJson: '["Ada"]' } };
  expect((await workspace.hotproof(["call", "save_call", JSON.stringify(saved)])).code).toBe(0);
  const unknown = await workspace.hotproof(["watch", "--saved", "greting"]);
  expect([unknown.code, unknown.stderr]).toEqual([1, expect.stringContaining("greeting")]);

  const watch = spawn(HOTPROOF_BIN, ["watch", "--saved", "greeting"], { cwd: workspace.root, env: workspace.env });
  onTestFinished(() => void watch.kill());
  let [output, notes] = ["", ""];
  watch.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
  watch.stderr.setEncoding("utf8").on("data", (text: string) => (notes += text));
  const verdicts = () => expect.poll(() => [...output.matchAll(/^[✓✗!] (\w+)/gm)].map((match) => match[1]));

  await verdicts().toEqual(["NO_CHANGES"]);
  workspace.write("app.log", "The program's own files cause no replay.");
  workspace.edit(GREETER_FILE, '"Hello, " + name', '"Hi, " + nam');
  await verdicts().toEqual(["NO_CHANGES", "NOT_SWAPPED"]);
  workspace.edit(GREETER_FILE, '"Hi, " + nam', '"Hi, " + name');
  await verdicts().toEqual(["NO_CHANGES", "NOT_SWAPPED", "PROVEN"]);
  expect(output).toContain("Hi, Ada");
  expect(notes.match(/^Saved .*/gm)).toEqual([`Saved ${GREETER_FILE}`, `Saved ${GREETER_FILE}`]);

  watch.kill("SIGINT");
  expect(await once(watch, "exit")).toEqual([0, null]);
});
