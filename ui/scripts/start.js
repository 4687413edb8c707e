// npm start

import { Shop } from "./demo/shop.js";
import { showInTerminal } from "./demo/terminal.js";
import { showInWindow } from "./demo/window.js";
import { announce, main, run, WINDOWS } from "./setup/programs.js";
import { prepareSystem } from "./setup/system.js";
import { buildEverything } from "./setup/workspace.js";

const RELEASE = process.argv.includes("--release");

function hasDisplay() {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  return Boolean(WINDOWS || process.platform === "darwin" ? !SSH_CONNECTION : DISPLAY || WAYLAND_DISPLAY);
}

/** @param {boolean} windowed */
function build(windowed) {
  const flags = RELEASE ? ["--release"] : [];
  if (windowed) {
    prepareSystem("webkit");
    buildEverything(...flags);
  } else {
    prepareSystem();
    announce("Building hotproof without its window (the first build takes several minutes)");
    run(["cargo", "build", "--locked", "--package", "hotproof", ...flags]);
  }
}

await main(async () => {
  const windowed = hasDisplay() && !process.argv.includes("--terminal");
  if (!process.argv.includes("--no-build")) build(windowed);

  // With these handled, an interruption ends the running step and the shop is still stopped.
  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());

  const shop = new Shop(RELEASE ? "release" : "debug");
  try {
    announce(`Starting a scratch copy of the shop in ${shop.folder}`);
    shop.start();
    await (windowed ? showInWindow(shop, interruption.signal) : showInTerminal(shop));
  } finally {
    announce("Stopping the shop and deleting the copy");
    shop.remove();
  }
});
