// Exception breakpoints and logpoints.

import { expect, test } from "vitest";

import { sharedRig, stopOf, values } from "./rig.ts";

const rig = sharedRig({
  "app.Bank": `class Bank {
    static class Refused extends RuntimeException { Refused(String why) { super(why); } }
    static class Overdrawn extends Refused { Overdrawn(String why) { super(why); } }
    static class Card {
      static void pay() {
        throw new Overdrawn("card is empty"); // @card
      }
    }
    static class Cash {
      static void pay() {
        throw new Refused("no cash"); // @cash
      }
    }
    static int run() {
      int refused = 0;
      try { Card.pay(); }
      catch (Refused e) { refused++; } // @handler
      try { Cash.pay(); } catch (Refused e) { refused++; }
      return refused;
    }
    static int lose() throws InterruptedException {
      run();
      Thread thread = new Thread(Cash::pay, "careless");
      thread.start();
      thread.join();
      return 0;
    }
  }`,
});

const className = "app.Bank$Refused";

test("a stop gives type, message, throw site and catch site, for a subtype that loads later", async () => {
  const { breakpointId, state, suspendPolicy } = await rig.ok("jdwp_set_exception_breakpoint", { className });
  expect([state, suspendPolicy]).toEqual(["PENDING", "thread"]);
  const job = rig.run("app.Bank.run");
  const reply = await rig.ok("jdwp_resume_until_event");
  const { summary, catchSite, details } = stopOf(reply);
  expect(summary).toMatchObject({
    cause: "exception",
    breakpointId,
    allThreads: false,
    at: { line: rig.line("card") },
  });
  expect(catchSite).toMatchObject({ className: "app.Bank", line: rig.line("handler") });
  expect(values(details).$exception).toMatch(/app\.Bank\$Overdrawn.*card is empty/);
  expect(reply.text).toMatch(/^Event fired at app\.Bank\$Card:\d+\. Thread: worker \(ID=\d+, .*via=exception\)/m);
  expect(reply.text).toMatch(new RegExp(`app\\.Bank\\b.*:${rig.line("handler")}`));
  expect(await rig.evaluate("$exception.getMessage()")).toBe('"card is empty"');
  await rig.thread("main", { suspended: false });

  expect((await rig.next()).summary.at?.line).toBe(rig.line("cash"));
  expect(await rig.events("EXCEPTION")).toHaveLength(2);
  expect(await rig.finish(job)).toBe("2");
});

test.each([
  [{ thrownIn: "*Cash" }, "cash"],
  [{ thrownIn: "app.Bank$Card" }, "card"],
  [{ notThrownIn: "java.*, *Card" }, "cash"],
  [{ condition: '$exception.getMessage().contains("cash")' }, "cash"],
  [{ className: "app.Bank$Overdrawn" }, "card"],
])("%j stops at the %s alone", async (filter, marker) => {
  await rig.ok("jdwp_set_exception_breakpoint", { className, ...filter });
  const job = rig.run("app.Bank.run");
  expect((await rig.next()).summary.at?.line).toBe(rig.line(marker));
  expect(await rig.finish(job)).toBe("2");
});

test("throws with a handler can be passed over, and all threads stopped", async () => {
  await rig.ok("jdwp_set_exception_breakpoint", { className, caught: false, suspendPolicy: "all" });
  const job = rig.run("app.Bank.lose");
  expect(await rig.next()).toMatchObject({ summary: { threadName: "careless", allThreads: true }, catchSite: null });
  expect(await rig.finish(job)).toBe("0");
});

test("a logpoint records each throw and lets it go on", async () => {
  await rig.ok("jdwp_set_exception_logpoint", { className, expression: "$exception.getMessage().toUpperCase()" });
  expect(await rig.run("app.Bank.run").result()).toBe("2");
  expect((await rig.events("EXCEPTION_LOG")).map(({ summary }) => summary)).toEqual([
    expect.stringContaining("CARD IS EMPTY"),
    expect.stringContaining("NO CASH"),
  ]);
});

test("a catch that is written on one line can be the trigger", async () => {
  const trigger = await rig.ok("jdwp_set_logpoint", { ...rig.at("handler"), expression: "refused" });
  await rig.ok("jdwp_set_exception_breakpoint", { className, triggerBreakpointId: trigger.breakpointId });
  rig.run("app.Bank.run");
  expect((await rig.next()).summary.at?.line).toBe(rig.line("cash"));
});

test.each([{}, { className, caught: false, uncaught: false }, { className: "java.lang.String" }])(
  "%j could never stop, and is refused",
  async (args) => {
    expect((await rig.fails("jdwp_set_exception_breakpoint", args)).code).toBe("INVALID_ARGUMENT");
  },
);
