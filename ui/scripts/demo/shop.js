// A scratch copy of the sample shop, run by Hotproof.

import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { attempt, Failure, outputOf, ROOT } from "../setup/programs.js";
import { builtProgram } from "../setup/workspace.js";

export const BUG = "subtotal.add(discount)";
export const FIX = "subtotal.subtract(discount)";
export const CALL = { className: "dev.hotproof.shop.pricing.PricingService", method: "quote", json: '["KETTLE", 10]' };

export class Shop {
  #scratch = realpathSync(mkdtempSync(join(tmpdir(), "hotproof-")));
  folder = join(this.#scratch, "shop");
  #source = join(this.folder, "src/main/java", `${CALL.className.replaceAll(".", "/")}.java`);
  quoteUrl = "";

  /** @param {"debug" | "release"} profile the build that runs it */
  constructor(profile) {
    this.profile = profile;
    /** The start of every command about this copy. */
    this.hotproof = [builtProgram(profile, "hotproof"), "--project", this.folder];
  }

  start() {
    const original = join(ROOT, "sandbox/shop");
    cpSync(original, this.folder, { recursive: true, filter: (path) => path !== join(original, "target") });
    const launch = ["call", "execute_debug_tools_run_configuration", '{"configurationName": "ShopApplication"}'];
    const reply = outputOf([...this.hotproof, "--json", ...launch]);
    this.quoteUrl = `http://127.0.0.1:${JSON.parse(reply).webPort}/quote?sku=KETTLE&quantity=10`;
  }

  /** The file and line of the pricing bug. */
  placeOfBug() {
    const lines = readFileSync(this.#source, "utf8").split("\n");
    const index = lines.findIndex((line) => line.includes(BUG));
    if (index < 0) throw new Failure(`sandbox/shop no longer holds ${BUG}. Put the bug back to see it fixed.`);
    return `${this.#source}:${index + 1}`;
  }

  fixBug() {
    writeFileSync(this.#source, readFileSync(this.#source, "utf8").replace(BUG, FIX));
  }

  remove() {
    attempt([...this.hotproof, "stop"]);
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
