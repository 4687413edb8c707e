// A file in `.hotproof` that cannot be read is named by what needs it, and never written.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { expect, test } from "vitest";

import { sharedRig } from "../debugger/rig.ts";

const CALL = { className: "app.Sum", methodName: "of" };

const rig = sharedRig(
  {
    "app.Sum": `public class Sum {
      public static int of() {
        return 42; // @sum
      }
    }`,
  },
  { agent: true },
);

test.each([
  ["is cut short", Buffer.from('{"version": 1, "hea')],
  ["is empty", Buffer.alloc(0)],
  ["is no text", Buffer.from([0x80, 0, 0xff, 0xfe])],
  ["has another shape", Buffer.from("[1, 2]")],
  ["is of a later version", Buffer.from('{"version": 99}')],
])("one that %s", async (_, bytes) => {
  const files = ["settings.json", "launch.json", "remotes.json", "calls/sum.json"].map((name) => `.hotproof/${name}`);
  for (const file of files) rig.workspace.write(file, bytes);
  const said = async (tool: string, args: object = {}) => (await rig.mcp.call(tool, args)).text;

  expect(await rig.ok("invoke_java_method", CALL)).toMatchObject({
    result: "42",
    notes: [expect.stringContaining(".hotproof/settings.json is ignored")],
  });
  expect(await said("configure_connection", { headers: { a: "b" } })).toContain("settings.json");
  expect(await said("jdwp_set_breakpoint", { ...rig.at("sum"), condition: "false" })).toContain("settings.json");
  expect(await said("list_debug_tools_run_configurations")).toContain("launch.json");
  expect((await rig.fails("save_remote_target", { name: "far", ...rig.address })).message).toContain("remotes.json");
  expect((await rig.fails("invoke_java_method", { savedCall: "sum" })).message).toContain("sum.json");
  expect((await rig.fails("save_call", { name: "sum", input: CALL, overwrite: true })).text).toContain("sum.json");

  for (const file of files) expect(readFileSync(join(rig.workspace.root, file)), file).toEqual(bytes);
});
