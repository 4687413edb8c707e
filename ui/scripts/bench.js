// npm run bench: measures a release build, or the program that HOTPROOF_BIN names.

import { provideJdk } from "./setup/jdks.js";
import { announce, main, run } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { builtProgram, installNodeModules, npmTool } from "./setup/workspace.js";

await main(() => {
  prepareSystem();
  installNodeModules();
  // The tests' harness, which the benchmark uses, asks for them all.
  for (const version of [8, 11, 17, 21, 25]) process.env[`HOTPROOF_TEST_JDK${version}`] = provideJdk(version);
  if (!process.env.HOTPROOF_BIN) {
    announce("Building hotproof (the first release build takes several minutes)");
    run(["cargo", "build", "--locked", "--release", "-p", "hotproof"]);
    process.env.HOTPROOF_BIN = builtProgram("release", "hotproof");
  }
  announce(`Measuring ${process.env.HOTPROOF_BIN}`);
  npmTool("vitest", "run", "--config", "bench/vitest.config.ts");
});
