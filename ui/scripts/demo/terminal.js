// The edit-and-prove loop, played in the terminal.

import { announce, attempt, Failure } from "../setup/programs.js";
import { BUG, CALL, FIX } from "./shop.js";

const EXIT_CODES = { PROVEN: 0, NO_CHANGES: 12 };

/** @param {import("./shop.js").Shop} shop */
export async function showInTerminal(shop) {
  announce("Ten kettles at 25.00 with 10% off should cost 225.00. The running shop says otherwise");
  verify(shop, "NO_CHANGES");
  await request(shop);

  announce(`Fixing ${shop.placeOfBug()}`);
  console.log(`- ${BUG}\n+ ${FIX}`);
  shop.fixBug();

  announce("Proving the fix in the same JVM");
  verify(shop, "PROVEN");

  announce("A plain HTTP request agrees");
  const { total } = JSON.parse(await request(shop));
  if (Number(total) !== 225) throw new Failure(`The shop still quotes ${total} over HTTP.`);
}

/**
 * @param {import("./shop.js").Shop} shop
 * @param {keyof typeof EXIT_CODES} verdict
 */
function verify(shop, verdict) {
  const target = `${CALL.className}#${CALL.method}`;
  console.log(`$ hotproof verify '${target}' '${CALL.json}'`);
  const { status } = attempt([...shop.hotproof, "verify", target, CALL.json]);
  if (status !== EXIT_CODES[verdict]) throw new Failure(`The verdict should have been ${verdict}.`);
}

/** @param {import("./shop.js").Shop} shop */
async function request(shop) {
  console.log(`$ curl '${shop.quoteUrl}'`);
  const response = await fetch(shop.quoteUrl, { signal: AbortSignal.timeout(60_000) });
  const body = await response.text();
  console.log(body);
  return body;
}
