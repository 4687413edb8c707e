// The console: evaluating with no stop, in the running shop.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { JDK17, Shop } from "../harness/index.ts";
import { Client } from "./rig.ts";

describe("the shop, running from its jar with no debug port", () => {
  const client = new Client();
  let shop: Shop;
  beforeAll(async () => {
    shop = new Shop();
    await shop.attachToJar(JDK17);
    client.mcp = shop.mcp;
  });
  afterAll(() => shop.workspace.dispose());
  const failure = (expression: string) => client.fails("jdwp_evaluate_expression", { expression });

  test("beans are found by type and by name, and private members are read behind their proxies", async () => {
    const answers = {
      'bean(PricingService.class).quote("MUG", 2).total()': "13.00",
      'bean("pricingService").quote("MUG", 1).sku()': '"MUG"',
      'bean("productRepository").findAll().stream().filter(p -> p.stock < 10).map(Product::getName).toList()':
        "[Coffee grinder]",
      "bean(OrderService.class).pricing.products.count() + PricingService.BULK_QUANTITY": "14",
      "Thread.currentThread().getContextClassLoader() == Product.class.getClassLoader()": "true",
    };
    for (const [text, value] of Object.entries(answers)) expect.soft(await client.evaluate(text), text).toBe(value);
  });

  test("a throw, a missing bean and a wrong name are each reported as such", async () => {
    expect(await failure('bean(PricingService.class).quote("MUG", 0)')).toMatchObject({
      code: "EVALUATION_FAILED",
      message: expect.stringContaining("at least 1"),
      details: { exception: "java.lang.IllegalArgumentException" },
    });
    expect((await failure('bean("pricingServise")')).text).toContain("pricingService");
    expect((await failure("bean(Product.class)")).message).toContain("No Spring bean");
    expect((await failure("bean(PricingServise.class)")).message).toContain("Did you mean PricingService?");
  });
});
