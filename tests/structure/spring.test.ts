// Structural edits of the real shop, where proxies stand between the beans and frameworks use reflection.

import { afterAll, beforeAll, expect, test } from "vitest";

import { JDK21, PRICING, PRICING_FILE, Shop } from "../harness/index.ts";

const SOURCES = "src/main/java/dev/hotproof/shop";
const shop = new Shop();
beforeAll(() => shop.attachToJar(JDK21));
afterAll(() => shop.workspace.dispose());

async function prove(methodName: string, argsJson: unknown[]) {
  return (await shop.mcp.call("run_and_invoke", { className: PRICING, methodName, argsJson })).data;
}

/** Adds members to the end of a class. */
function add(file: string, members: string): void {
  shop.workspace.write(file, shop.workspace.read(file).replace(/}\s*$/, `${members}\n}\n`));
}

test("a new helper, lambda and static field in a transactional bean are PROVEN, with logs and SQL", async () => {
  add(
    PRICING_FILE,
    `private static final java.util.List<String> STEPS = java.util.List.of("discount");
    private BigDecimal less(BigDecimal subtotal, BigDecimal discount) {
      STEPS.forEach(step -> log.info("Taking off the {}", step));
      return subtotal.subtract(discount);
    }`,
  );
  shop.workspace.edit(PRICING_FILE, "subtotal.add(discount)", "less(subtotal, discount)");
  const run = await prove("quote", ["KETTLE", 10]);
  expect(run).toMatchObject({ verdict: "PROVEN", caveats: [], hotswap: { readBack: "FULL" } });
  expect(run.logs.map(({ message }) => message)).toEqual(["Taking off the discount", "Quoted 10 x KETTLE at 225.00"]);
  expect(run.sql[0]!.sql).toContain("'KETTLE'");
  expect(await shop.get("/quote?sku=KETTLE&quantity=10")).toMatchObject({ total: 225 });
});

test("a new public method that is called on the bean's proxy has the bean's fields", async () => {
  add(PRICING_FILE, "public int kinds() { return (int) products.count(); }");
  const run = await prove("kinds", []);
  expect(run).toMatchObject({ verdict: "PROVEN", invokeResult: { receiver: { kind: "SPRING_BEAN" } } });
  expect(run.sql[0]!.caller).toContain(`${PRICING}.kinds(PricingService.java:`);
  shop.workspace.edit(`${SOURCES}/pricing/PricingController.java`, "(sku, quantity)", "(sku, pricing.kinds())");
  await shop.mcp.call("compile_and_reload_modified_files", {});
  expect(await shop.get("/quote?sku=MUG&quantity=1")).toMatchObject({ quantity: Number(run.invokeResult!.result) });
});

test("a new endpoint, entity column and transactional method are each a caveat", async () => {
  add(`${SOURCES}/pricing/PricingController.java`, `@GetMapping("/ping") public String ping() { return "pong"; }`);
  add(`${SOURCES}/catalog/Product.java`, "private String colour;");
  add(PRICING_FILE, "@Transactional public void restock() {}");
  const { verdict, caveats } = await prove("restock", []);
  expect(verdict).toBe("PARTLY_PROVEN");
  expect(caveats.map(({ kind, message }) => `${kind} ${message}`).toSorted()).toEqual([
    expect.stringMatching(/^ANNOTATIONS .*method ping\(\)/),
    expect.stringMatching(/^ANNOTATIONS .*method restock\(\)/),
    expect.stringMatching(/^REFLECTION .*field String colour .*@Entity/),
  ]);
});

test("a new query method of a repository is refused by name", async () => {
  add(`${SOURCES}/catalog/ProductRepository.java`, "java.util.List<Product> findByName(String name);");
  const { verdict, reason } = await prove("kinds", []);
  expect([verdict, reason]).toEqual(["NOT_SWAPPED", expect.stringContaining("method findByName(String)")]);
});
