// Hands the running shop to the person, in the window.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { announce, attempt, Failure } from "../setup/programs.js";
import { builtProgram } from "../setup/workspace.js";
import { BUG, CALL, FIX } from "./shop.js";

/**
 * @param {import("./shop.js").Shop} shop
 * @param {AbortSignal} interrupted
 */
export async function showInWindow(shop, interrupted) {
  // The window opens on this call and its wrong price, with the form filled in.
  attempt([...shop.hotproof, "verify", `${CALL.className}#${CALL.method}`, CALL.json], { stdio: "ignore" });

  announce("The shop is running, and quotes 275.00 for ten kettles that should cost 225.00");
  console.log(`
  1. Open ${shop.placeOfBug()}
  2. Change ${BUG} to ${FIX}, and save.
  3. In the window, press Prove with the arguments ${CALL.json}.
  4. See that ${shop.quoteUrl} agrees.

Closing the window stops the shop and deletes the copy.`);

  const window = spawn(builtProgram(shop.profile, "hotproof-desktop"), ["--project", shop.folder], {
    stdio: "inherit",
  });
  interrupted.addEventListener("abort", () => window.kill());
  const [status, signal] = await once(window, "exit");
  const asked = interrupted.aborted || signal === "SIGINT";
  if (status !== 0 && !asked) throw new Failure(`The window ended with ${signal ?? `exit code ${status}`}.`);
}
