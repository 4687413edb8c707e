// npm run soak: the full soak, on a release build or on the program that HOTPROOF_BIN names.

import { provideJdk } from "./setup/jdks.js";
import { announce, main, run } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { builtProgram, installNodeModules, npmTool } from "./setup/workspace.js";

await main(() => {
  installNodeModules();
  // The tests' harness asks for them all.
  for (const version of [8, 11, 17, 21, 25]) process.env[`HOTPROOF_TEST_JDK${version}`] = provideJdk(version);
  if (!process.env.HOTPROOF_BIN) {
    prepareSystem();
    run(["cargo", "build", "--locked", "--release", "-p", "hotproof"]);
    process.env.HOTPROOF_BIN = builtProgram("release", "hotproof");
  }
  announce(`Soaking ${process.env.HOTPROOF_BIN}`);
  npmTool("vitest", "run", "--config", "tests/faults/soak/vitest.config.ts");
});
