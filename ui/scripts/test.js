// npm test

import { provideGradle } from "./setup/gradle.js";
import { provideJdk } from "./setup/jdks.js";
import { main, run, runChecks } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { buildEverything, maven, MAVEN_MODULES, npmTool } from "./setup/workspace.js";

await main(() => {
  prepareSystem("webkit", "webdriver", "xvfb", "postgres", "namespaces");
  for (const version of [8, 11, 17, 21, 25]) {
    const home = provideJdk(version);
    process.env[`HOTPROOF_TEST_JDK${version}`] = home;
    console.log(`JDK ${version}: ${home}`);
  }
  console.log(`Gradle: ${provideGradle()}`);
  buildEverything("--all-targets");
  runChecks({
    ...Object.fromEntries(MAVEN_MODULES.map((module) => [`Java tests of ${module}`, () => maven(module, "verify")])),
    "Rust tests": () => run(["cargo", "test", "--locked", "--workspace", "--no-fail-fast"]),
    "UI and end-to-end tests": () => npmTool("vitest", "run"),
  });
});
