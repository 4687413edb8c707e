// npm run bindings: writes ui/src/backend/bindings.ts from the command table.

import { main, run } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";

await main(() => {
  prepareSystem("webkit");
  const env = { ...process.env, HOTPROOF_WRITE_BINDINGS: "1" };
  run(["cargo", "test", "--workspace", "--bin", "hotproof-desktop", "bindings"], { env });
});
