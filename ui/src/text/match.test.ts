import { expect, test } from "vitest";

import { best } from "./match.ts";

const NAMES = ["OrderService", "PricingService", "PricingController", "Reorder", "Order", "Step over"];
const found = (query: string) => best(query, NAMES, (name) => name, 10);

test("a name is found by its start, a word in it, the starts of its words, or any part, in that order", () => {
  expect(found("order")).toEqual(["Order", "OrderService", "Reorder"]);
  expect(found("PrSe")).toEqual(["PricingService"]);
  expect(found("st ov")).toEqual(["Step over"]);
  expect(found("rgv")).toEqual([]);
});
