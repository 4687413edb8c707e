// npm run build

import { announce, main } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { buildEverything, builtProgram } from "./setup/workspace.js";

await main(() => {
  prepareSystem("webkit");
  buildEverything("--release");
  announce("Built. Keep the two programs in one folder.");
  console.log(builtProgram("release", "hotproof"));
  console.log(builtProgram("release", "hotproof-desktop"));
});
