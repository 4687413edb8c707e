// The debugger shows added members as they are written, wherever the JVM has them.

import { beforeAll, expect, test } from "vitest";

import { APPROVED } from "../debugger/probes-programs.ts";
import { fileOf, sharedRig, values } from "../debugger/rig.ts";

const CART = `public class Cart extends Priced {
  static final Cart LIVE = new Cart();
  private int items = 3;
  private boolean dropped;
  static int run() {
    return LIVE.items; // @call
  }
  private int gone() { return 0; }
}`;

const EDITED = `package app;
public class Cart extends Priced {
  static final Cart LIVE = new Cart();
  private int items = 3;
  private long total;
  static String currency = "EUR".trim();
  static int run() {
    return LIVE.sum(5); // @call
  }
  private int sum(int each) {
    total = items * each; // @first
    java.util.function.IntSupplier doubled = () ->
      2 * (int) total; // @lambda
    return doubled.getAsInt(); // @last
  }
  int price() {
    return items + super.price(); // @price
  }
  private String label(String prefix) { return prefix + items + currency; }
  public int weight;
  Cart() {}
  public Cart(int weight) { this(); this.weight = weight; }
  public static int twice(int n) { return 2 * n; }
  public int heavier(int by) { return weight + by; }
}
`;

const rig = sharedRig(
  {
    "app.Cart": CART,
    "app.Priced": `class Priced {
      int price() {
        return 100; // @base
      }
      static int quote() { return ((Priced) Cart.LIVE).price(); }
    }`,
  },
  { agent: true },
);

const edit = (from: string, to: string) => rig.workspace.edit(fileOf("app.Cart"), from, to);
const frames = async () =>
  (await rig.ok("jdwp_get_stack")).frames.slice(0, 2).map(({ at }) => `${at.className}.${at.methodName}:${at.line}`);

beforeAll(async () => {
  await rig.run("app.Cart.run").result();
  await rig.ok("attach_local_jvm", { pid: rig.jvm.pid });
  rig.workspace.write(fileOf("app.Cart"), EDITED);
  expect(await rig.ok("compile_and_reload_modified_files")).toMatchObject({
    status: "SUCCESS",
    caveats: [{ kind: "REFLECTION" }, { kind: "EXISTING_INSTANCES" }],
  });
});

test("a stop in an added method has its class, this, variables and stack", async () => {
  const { stop, job } = await rig.stopAt("last", "app.Cart.run");
  expect(stop.summary.at).toMatchObject({ className: "app.Cart", methodName: "sum" });
  expect(await frames()).toEqual([`app.Cart.sum:${rig.line("last")}`, `app.Cart.run:${rig.line("call")}`]);
  const { variables } = await rig.ok("jdwp_get_locals");
  expect(values(variables)).toMatchObject({
    this: expect.stringMatching(/Cart.*\{items=3, total=15L?, weight=0\}/),
    each: "5",
  });
  const { entries } = await rig.ok("jdwp_get_fields", { objectId: variables[0]!.objectId });
  expect(Object.keys(values(entries))).toEqual(["items", "total", "weight"]);
  expect(await rig.finish(job)).toBe("30");
});

test("expressions read, set and call what was added, and not what was removed", async () => {
  const { job } = await rig.stopAt("last", "app.Cart.run");
  expect(await rig.evaluate("(int) total + items + each")).toBe("23");
  expect(await rig.evaluate(`label("x") + Cart.currency + this.price()`)).toBe(`"x3EUREUR103"`);
  expect(await rig.evaluate("(int) new Cart().total")).toBe("0");
  expect(await rig.evaluate("java.util.stream.IntStream.of(1, 2).map(n -> n * each + items).sum()")).toBe("21");
  for (const [expression, problem] of [
    ["gone()", "no method gone"],
    ["dropped", "no variable or field dropped"],
  ]) {
    expect((await rig.fails("jdwp_evaluate_expression", { expression })).message).toContain(problem);
  }
  await rig.evaluate("total = 21");
  expect(await rig.finish(job)).toBe("42");
});

test("compiled expressions use what was added, at a stop and in the console", async () => {
  const supplied = (text: string) => rig.evaluate(`((java.util.function.Supplier<String>) () -> "" + ${text}).get()`);
  const { job } = await rig.stopAt("last", "app.Cart.run");
  expect(await supplied(`total + label("x") + price() + (total = 21)`)).toBe(`"15x3EUR10321"`);
  expect(await supplied(`(currency = "CHF") + currency + twice(4) + new Cart(7).heavier(1)`)).toBe(`"CHFCHF88"`);
  expect(await supplied("java.util.stream.Stream.of(5).map(Cart::new).map(it -> it.weight).toList()")).toBe(`"[5]"`);
  expect(await rig.finish(job)).toBe("42");
  expect(await supplied(`app.Cart.LIVE.total + app.Cart.LIVE.label("y") + (app.Cart.currency = "EUR")`)).toBe(
    `"21y3CHFEUR"`,
  );
});

test("a fast probe uses an added field, and stands in an added method", async () => {
  for (const [line, condition] of [
    ["call", "LIVE.total > 0 && twice(1) == 2"],
    ["last", "total == 15 && each == 5"],
  ] as const) {
    await rig.ok("jdwp_set_fast_breakpoint", { ...rig.at(line), ...APPROVED, condition });
  }
  const job = rig.run("app.Cart.run");
  expect((await rig.next()).summary.at).toMatchObject({ className: "app.Cart", line: rig.line("call") });
  expect((await rig.next()).summary.at).toMatchObject({ className: "app.Cart", line: rig.line("last") });
  expect(await rig.finish(job)).toBe("30");
});

test("a step goes into an added method, through it and out again", async () => {
  const { job } = await rig.stopAt("call", "app.Cart.run");
  const at = async (kind: "into" | "over" | "out") => (await rig.step(kind)).summary.at;
  expect(await at("into")).toEqual({ className: "app.Cart", methodName: "sum", line: rig.line("first") });
  expect(await rig.evaluate("each + items")).toBe("8");
  expect(await at("over")).toMatchObject({ methodName: "sum", line: rig.line("first") + 1 });
  expect(await at("out")).toMatchObject({ methodName: "run", line: rig.line("call") });
  expect(await rig.finish(job)).toBe("30");
});

test("breakpoints hit in an added lambda, by an added method's name, and on a condition with an added field", async () => {
  await rig.ok("jdwp_set_breakpoint", { className: "app.Cart", methodName: "sum" });
  await rig.breakAt("lambda", { condition: "total == 15" });
  await rig.breakAt("last", { condition: "each == 6" });
  const job = rig.run("app.Cart.run");
  expect((await rig.next()).summary.at).toMatchObject({ className: "app.Cart", line: rig.line("first") });
  expect((await rig.next()).summary.at).toMatchObject({ className: "app.Cart", line: rig.line("lambda") });
  expect(await rig.finish(job)).toBe("30");
});

test("an added override is called straight from its caller, and the inherited method stops only when it runs", async () => {
  await rig.breakAt("base");
  const { job } = await rig.stopAt("price", "app.Priced.quote");
  expect(await frames()).toEqual([`app.Cart.price:${rig.line("price")}`, expect.stringContaining("Priced.quote")]);
  expect((await rig.next()).summary.at).toMatchObject({ className: "app.Priced", line: rig.line("base") });
  expect(await rig.finish(job)).toBe("103");
});

test("a breakpoint in an added method follows its line through the next swap", async () => {
  const { breakpointId } = await rig.breakAt("last");
  edit("total = items * each;", "each++;\n\ntotal = items * each;");
  expect((await rig.ok("compile_and_reload_modified_files")).status).toBe("SUCCESS");
  const job = rig.run("app.Cart.run");
  expect((await rig.next()).summary).toMatchObject({ breakpointId, at: { line: rig.line("last") } });
  expect(await rig.finish(job)).toBe("36");
});
