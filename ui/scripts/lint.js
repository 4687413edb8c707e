// npm run lint

import { lintFixtures } from "./lint/fixtures.js";
import { main, run, runChecks } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { installNodeModules, maven, MAVEN_MODULES, npmTool } from "./setup/workspace.js";

await main(() => {
  prepareSystem("webkit");
  installNodeModules();
  runChecks({
    rustfmt: () => run(["cargo", "fmt", "--all", "--check"]),
    clippy: () => run(["cargo", "clippy", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings"]),
    prettier: () => npmTool("prettier", "--check", "ui", "tests/**/*.ts", "bench/*.ts"),
    oxlint: () => npmTool("oxlint", "--deny-warnings"),
    tsc: () => npmTool("tsc"),
    // Each pom gives javac -Xlint:all -Werror.
    ...Object.fromEntries(
      MAVEN_MODULES.map((module) => [`javac on ${module}`, () => maven(module, "--quiet", "test-compile")]),
    ),
    "javac on the fixtures": lintFixtures,
  });
});
