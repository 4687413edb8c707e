// The interpreter, held against javac: a program computes each case in place, and an evaluation there must agree.

import { describe, expect, test } from "vitest";

import { ALL_JDKS, JDK17, JDK25 } from "../harness/index.ts";
import { BARE, DESK, type FrameName, FRAMES, PROGRAM, RECORD } from "./expression-programs.ts";
import { probe, SEPARATOR } from "./recording.ts";
import { ownRig, type Rig, sharedRig } from "./rig.ts";

const EVALUATE = "jdwp_evaluate_expression";
const OLDEST_AND_NEWEST = ALL_JDKS.filter((jdk) => jdk.name === "8" || jdk === JDK25);

async function agreesWithJavac(rig: Rig, frame: FrameName): Promise<void> {
  const { entry, cases } = FRAMES[frame];
  const { job } = await rig.stopAt(frame, entry);
  const ours: string[] = [];
  for (const text of cases) {
    const { error, value } = await rig.mcp.call(EVALUATE, { expression: probe(text) });
    const exception = error?.details.exception;
    ours.push(exception ? `threw ${exception}` : (error?.message ?? value?.slice(1, -1) ?? ""));
  }
  const theirs = (await rig.finish(job)).split(SEPARATOR);
  expect(theirs).toHaveLength(cases.length);
  const results = cases.map((text, index) => ({ text, ours: ours[index], javac: theirs[index] }));
  expect(results.filter((result) => result.ours !== result.javac)).toEqual([]);
}

describe("on JDK 17", () => {
  const rig = sharedRig({ ...PROGRAM, ...RECORD });
  const frames = (Object.keys(FRAMES) as FrameName[]).filter((frame) => frame !== "bare");
  test.each(frames)("the %s cases agree with javac", (frame) => agreesWithJavac(rig, frame));
});

test.each(OLDEST_AND_NEWEST)("on JDK $name, the cases that depend on the JVM agree with javac", async (jdk) => {
  const rig = await ownRig(PROGRAM, jdk === JDK25 ? { jdk } : { javacOptions: ["--release", "8"] }).prepare();
  await rig.start({ jdk });
  await rig.attach();
  for (const frame of ["static", "instance", "lambda", "inner", "anonymous"] as const)
    await agreesWithJavac(rig, frame);
});

test("without -g, fields and numbered parameters work, and a local's error names the cause", async () => {
  const rig = await ownRig(BARE, { javacOptions: ["-g:source,lines"] }).open();
  await agreesWithJavac(rig, "bare");
  rig.run("app.Bare.run");
  await rig.next();
  expect(await rig.evaluate("arg1 + arg0")).toBe('"two5"');
  expect(await rig.evaluate("Duration.ofMinutes(arg0).getSeconds()"), "common classes need no import").toBe("300");
  expect((await rig.fails(EVALUATE, { expression: "inside" })).message).toContain("compiled without -g");
});

test.each([JDK17, ...OLDEST_AND_NEWEST])(
  "on JDK $name, a cancel ends a call and leaves nothing pending",
  async (jdk) => {
    const rig = await ownRig(DESK, { javacOptions: ["--release", "8"] }).prepare();
    await rig.start({ jdk });
    await rig.attach();
    // A call that loads a class raises an event, which keeps the JVM from putting a cancel off. Later calls load none.
    for (const [round, method] of ["nap", "nap", "spin"].entries()) {
      const { job, threadId } = await rig.stopAt("desk", "app.Desk.run");
      const busy = rig.fails(EVALUATE, { expression: `{ ${method}(${round}); bump(); }` });
      await rig.jvm.waitFor(new RegExp(`busy ${round}`));
      expect((await rig.ok("jdwp_cancel_evaluation", { threadId })).ended).toBe(true);
      expect((await busy).message).toContain("cancelled");
      expect(await rig.finish(job)).toBe("1 2 3.0 x 4 hello 2 1 0.5 old 0");
      await rig.ok("jdwp_reset");
    }
  },
);

describe("beyond what javac decides", () => {
  const rig = sharedRig(DESK);
  const stop = () => rig.stopAt("desk", "app.Desk.run");
  const failure = (expression: string, args: object = {}) => rig.fails(EVALUATE, { expression, ...args });

  test("private members are open, and so are those of an object's own class", async () => {
    await stop();
    expect(await rig.evaluate("new Vault().peek(Vault.opened) + new Vault().code")).toBe('"31234"');
    expect(await rig.evaluate("vague.size() + vague.get(1).length() + vague.size")).toBe("5");
    expect(await rig.evaluate("vague.elementData[0]")).toBe('"a"');
    expect(await rig.evaluate("{ count + 1 }")).toBe("2");
    expect(await rig.evaluate("{ if (count > 0) return 'y'; return 'n'; }")).toBe("'y'");
    await rig.ok("jdwp_mark_instance", { label: "list", objectId: await rig.objectId("vague") });
    expect(await rig.evaluate('$list.indexOf("b") == 1 && $list == vague')).toBe("true");
  });

  test("an error says what is wrong, and comes before any effect", async () => {
    await stop();
    const errors = {
      cuont: "Did you mean count?",
      "text.lenght()": "Did you mean length?",
      "text.length": "write length()",
      "Desk.LIMT": "Did you mean LIMIT?",
      "new Vualt()": "Did you mean app.Vault?",
      "java.util.Lsit.of()": "no class java.util.Lsit",
      $nobody: "no mark or binding $nobody",
      this: "this frame has none",
      total: "needs an instance of app.Desk",
      Desk: "is a class, not a value",
      "count = big": "int is needed here, not long",
      "count + true": "does not take int and boolean",
      "count.size()": "int has no methods",
      "(String) count": "cannot be cast",
      "text[0]": "is not an array",
      "LIMIT = 4": "static final",
      "numbers.length = 4": "can be assigned to",
      "bump(1)": "fit none of: bump()",
      "longs.add(1)": "add(java.lang.Long)",
      "both(1, 1)": "ambiguous",
      "1 + nothing()": "void",
      "new List()": "not abstract",
      "vague.size() + cuont": "Did you mean count?",
      "count > 0 ? 1 : cuont": "Did you mean count?",
    };
    for (const [expression, expected] of Object.entries(errors)) {
      const { code, text } = await failure(`{ bump(); return ${expression}; }`);
      expect.soft(text, expression).toContain(expected);
      expect.soft(code, expression).toBe("EVALUATION_FAILED");
    }
    expect(await rig.evaluate("calls")).toBe("0");
    expect((await failure("count + cuont")).message).toContain("count + cuont\n        ^");
    expect((await failure("desk.totl")).message).toContain("Did you mean total?");
  });

  test("what cannot be parsed, or is too much, is refused", async () => {
    await stop();
    const refused = {
      "count +": "Expected an expression",
      "longs.forEach(x -> bump()": "Expected `)`",
      [`longs.forEach(x -> ${"(".repeat(300)}1${")".repeat(300)})`]: "nests more than 200",
      [`${"(".repeat(300)}1${")".repeat(300)}`]: "nests more than 200",
      [`"${"x".repeat(20_000)}"`]: "the limit is 20000",
    };
    for (const [expression, expected] of Object.entries(refused)) {
      expect(await failure(expression)).toMatchObject({
        code: "INVALID_ARGUMENT",
        message: expect.stringContaining(expected),
      });
    }
    expect((await failure("new int[1000][1000][1]")).message).toContain("more than 10000 arrays");
    expect((await failure('"x".repeat(1000001) + 1')).message).toContain("more than 1000000 characters");
    expect((await failure("new long[Integer.MAX_VALUE]")).details.exception).toBe("java.lang.OutOfMemoryError");
  });

  test("the deepest expressions that are allowed work", async () => {
    await stop();
    expect(await rig.evaluate(`count${" + 1".repeat(198)}`)).toBe("199");
    expect(await rig.evaluate(`${"Math.abs(".repeat(190)}-count${")".repeat(190)}`)).toBe("1");
    expect(await rig.evaluate(`text${".trim()".repeat(198)}`)).toBe('"hello"');
    expect(await rig.evaluate(`${"count < 0 ? 0 : ".repeat(190)}7`)).toBe("7");
    expect(await rig.evaluate(`${"count = ".repeat(190)}7`)).toBe("7");
  });

  test("each effect happens once, and the program goes on with it", async () => {
    const { job } = await stop();
    expect(await rig.evaluate("numbers[bump()] += 10")).toBe("12");
    expect(await rig.evaluate("count > 0 ? bump() : bump() + bump()")).toBe("2");
    expect(await rig.evaluate('{ count += bump(); text += "!"; desk.total <<= 40; return small++; }')).toBe("4");
    expect(await rig.evaluate("count < 0 ? Untouched.value : Untouched.CONSTANT")).toBe("5");
    expect(await rig.finish(job)).toBe("4 2 3.0 x 5 hello! 12 1099511627776 0.5 old 3");
  });

  test("what the target throws is named, and the stop stays usable", async () => {
    await stop();
    const objectId = await rig.objectId("rude");
    for (const error of [await failure('"" + rude'), await rig.fails("jdwp_to_string", { objectId })]) {
      expect(error).toMatchObject({
        code: "EVALUATION_FAILED",
        message: expect.stringContaining("java.lang.IllegalStateException: not now"),
        details: { exception: "java.lang.IllegalStateException" },
      });
    }
    expect((await failure("Broken.value")).message).toContain("caused by java.lang.NumberFormatException");
    expect(await rig.evaluate("count")).toBe("1");
  });

  test("objects that only the evaluation refers to outlive a collection", async () => {
    await stop();
    const block = `{
      Object made = new StringBuilder("made");
      int[] row = {4};
      String joined = text + 1;
      Desk old = desk;
      desk = null;
      System.gc();
      return made + joined + row[0] + old.label;
    }`;
    expect(await rig.evaluate(block)).toBe('"madehello14old"');
  });

  test("a local or a field takes a bare literal, plain text or an expression", async () => {
    const { job } = await stop();
    const set = async (varName: string, value: string) =>
      (await rig.ok("jdwp_set_local", { varName, value })).result.value;
    const texts = {
      "two words": '"two words"',
      count: '"count"',
      '"quoted"': '"quoted"',
      'say "hi"': String.raw`"say \"hi\""`,
      '"n" + count': '"n1"',
      "(desk.label)": '"old"',
      "": '""',
      null: "null",
    };
    for (const [value, shown] of Object.entries(texts)) expect(await set("text", value), value).toBe(shown);
    const locals = { count: "LIMIT * 2", big: "5000000000", part: "1.5", letter: "a", small: "-9" };
    for (const [name, value] of Object.entries(locals)) await set(name, value);
    const objectId = await rig.objectId("desk");
    for (const [fieldName, value] of Object.entries({ total: "big + 1", ratio: "2", label: "new" })) {
      await rig.ok("jdwp_set_field", { objectId, fieldName, value });
    }
    const wrong = { count: "5000000000", big: "null", small: "70000", numbers: "text", desk: "(Desk) vague", no: "1" };
    for (const [varName, value] of Object.entries(wrong)) await rig.fails("jdwp_set_local", { varName, value });
    expect((await rig.fails("jdwp_set_field", { objectId, fieldName: "LIMIT", value: "1" })).text).toContain("final");
    expect(await rig.finish(job)).toBe("6 5000000000 1.5 a -9 null 2 5000000001 2.0 new 0");
  });

  test("a name means the class of the frame's loader, and its namesake is no substitute", async () => {
    const { job } = await rig.stopAt("twin", "app.Twins.run");
    expect(await rig.evaluate("Twins.origin + app.Twins.origin + foreign.origin")).toBe('"childchildparent"');
    expect(await rig.evaluate("foreign instanceof Twins")).toBe("false");
    expect(await rig.evaluate("take(new Twins())")).toBe('"taken"');
    await rig.ok("jdwp_mark_instance", { label: "foreign", objectId: await rig.objectId("foreign") });
    for (const expression of ["(Twins) foreign", "take($foreign)", "kept = $foreign"]) {
      expect((await failure(expression)).message).toContain("of another class loader");
    }
    expect(await rig.evaluate("{ Object other = $foreign; return new Twins[0].getClass() == Twins[].class; }")).toBe(
      "true",
    );
    expect(await rig.finish(job)).toBe("child");
  });

  test("a thread that cannot call can still be read and written", async () => {
    const { job } = await rig.stopAt("blocking", "app.Desk.block");
    const { threads } = await rig.ok("jdwp_get_threads");
    const held = { threadId: threads.find(({ name }) => name === "waiter")?.threadId };
    const reads = {
      "count + boxed + LIMIT": "51",
      'text.equals("hello") && !text.isEmpty() && text != "other"': "true",
      "text + text.length() + desk.ratio + desk.state + (desk instanceof Desk)": '"hello50.5NEWtrue"',
      "desk.total += Integer.MAX_VALUE": "2147483648",
      'desk.label = "set"': '"set"',
    };
    for (const [expression, value] of Object.entries(reads)) expect(await rig.evaluate(expression, held)).toBe(value);
    for (const expression of ["bump()", '"" + desk', "new Desk()", "boxed = 1"]) {
      expect((await failure(expression, held)).message).toContain("cannot call methods");
    }
    expect(await rig.finish(job)).toBe("joined");
  });
});
