// npm run package

import { bundle } from "./package/bundle.js";
import { announce, main } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { buildEverything } from "./setup/workspace.js";

await main(() => {
  const profile = process.argv.includes("--debug") ? "debug" : "release";
  if (!process.argv.includes("--no-build")) {
    prepareSystem("webkit");
    buildEverything(...(profile === "release" ? ["--release"] : []));
  }
  announce("Bundling");
  const packages = bundle(profile);
  announce("Packaged");
  console.log(packages.join("\n"));
});
