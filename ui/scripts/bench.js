// npm run bench [-- NAME… --peer COMMAND…]: measures a release build, or the program that HOTPROOF_BIN names and the
// window beside it. Each peer is the shell command of an MCP server.

import { parseArgs } from "node:util";

import { provideJdk } from "./setup/jdks.js";
import { announce, main } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { buildEverything, builtProgram, installNodeModules, npmTool } from "./setup/workspace.js";

await main(() => {
  const { values, positionals } = parseArgs({
    options: { peer: { type: "string", multiple: true } },
    allowPositionals: true,
  });
  process.env.HOTPROOF_BENCH_PEERS = JSON.stringify(values.peer ?? []);
  prepareSystem("webkit", "webdriver", "xvfb");
  installNodeModules();
  // The tests' harness, which the benchmark uses, asks for them all.
  for (const version of [8, 11, 17, 21, 25]) process.env[`HOTPROOF_TEST_JDK${version}`] = provideJdk(version);
  if (!process.env.HOTPROOF_BIN) {
    buildEverything("--release");
    process.env.HOTPROOF_BIN = builtProgram("release", "hotproof");
  }
  announce(`Measuring ${process.env.HOTPROOF_BIN}`);
  npmTool("vitest", "run", "--config", "bench/vitest.config.ts", ...positionals);
});
