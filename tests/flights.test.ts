// Solves each program of sandbox/flights as its hint says, through MCP, in the JVM that Surefire starts.

import { readdirSync } from "node:fs";
import { join } from "node:path";

import { afterAll, beforeAll, expect, test } from "vitest";

import { Flight, Maven, valuesOf } from "./flights/flight.ts";
import { eventually, Workspace } from "./harness/index.ts";

const WRONG_POSTAGE = "cents ==> expected: <680> but was: <570>";

let workspace: Workspace;

beforeAll(async () => {
  workspace = Workspace.create({ copyOf: "sandbox/flights" });
  // Compiles every flight and downloads Surefire's JUnit provider, so that later runs do neither.
  await new Maven(workspace, ["test", "-Dflight=postage"]).expectFailure(WRONG_POSTAGE);
});

afterAll(() => workspace.dispose());

test("every flight has a symptom, a hint and a hidden answer", () => {
  const flights = readdirSync(join(workspace.root, "src/test/java/dev/hotproof/flights"));
  const section = /^## (\w+)\n\n\*\*Symptom\.\*\*[^#]+?\*\*Hint\.\*\*[^#]+?<details>[^#]+?<\/details>/gm;
  const described = [...workspace.read("README.md").matchAll(section)].map(([, name]) => name);
  expect(new Set(described)).toEqual(new Set(flights));
  expect(flights).toHaveLength(12);
});

test("postage: stepping out shows a result that no variable holds", async () => {
  const flight = await Flight.start(workspace, "postage");
  await flight.call("jdwp_set_breakpoint", { className: flight.className("Tariff"), methodName: "price" });
  await flight.nextStop();

  const inside = await flight.step("into", { methodName: "bands" });
  expect(inside.summary.at?.methodName).toBe("bands");
  expect(valuesOf(inside.locals)).toMatchObject({ grams: "1200" });
  const back = await flight.step("out");
  expect(back.summary.at?.methodName).toBe("price");
  expect(back.details.map(({ value }) => value)).toEqual(["2"]);
  expect(await flight.evaluate("Math.ceil(grams / (double) GRAMS_PER_BAND)")).toBe("3.0");

  await flight.land(WRONG_POSTAGE);
});

test("meter: a condition picks the one day on which the dials roll over", async () => {
  const flight = await Flight.start(workspace, "meter");
  await flight.breakAt("Statement", "total +=", { condition: "used < 0 || used > 100" });

  expect(valuesOf((await flight.nextStop()).locals)).toMatchObject({ day: "213", used: "-99988" });
  expect(await flight.evaluate('readings.get(day - 1) + " to " + readings.get(day)')).toBe('"99994 to 6"');
  expect((await flight.call("jdwp_overview")).breakpoints).toMatchObject([{ falseConditions: 212 }]);

  await flight.land("kWh ==> expected: <4380> but was: <104356>");
});

test("thermostat: a field watch catches the display changing the setpoint", async () => {
  const flight = await Flight.start(workspace, "thermostat");
  const field = { className: flight.className("Setpoint"), fieldName: "degrees" };
  await flight.call("jdwp_set_field_breakpoint", { ...field, mode: "modification", excludeConstructors: true });

  const stop = await flight.nextStop();
  expect(stop.summary.cause).toBe("field_breakpoint");
  expect(stop.frames.slice(0, 2).map(({ at }) => at.methodName)).toEqual(["plus", "savingTip"]);
  expect(valuesOf(stop.details)).toMatchObject({ $oldValue: "21", $newValue: "19" });

  await flight.land("degrees ==> expected: <21> but was: <19>");
});

test("billing: an exception breakpoint finds what a future swallows", async () => {
  const flight = await Flight.start(workspace, "billing");
  const condition = 'Thread.currentThread().getName().equals("billing")';
  await flight.call("jdwp_set_exception_breakpoint", { className: "java.lang.RuntimeException", condition });

  // BigDecimal.divide catches the first exception, and throws one with a better message.
  expect((await flight.nextStop()).catchSite?.className).toBe("java.math.BigDecimal");
  const stop = await flight.nextStop();
  expect(stop.summary).toMatchObject({ cause: "exception", threadName: "billing" });
  expect(stop.catchSite).toMatchObject({ className: "java.util.concurrent.FutureTask", methodName: "run" });
  expect(await flight.evaluate("$exception.toString()")).toContain("ArithmeticException: Non-terminating decimal");
  const invoice = stop.frames.find(({ at }) => at.methodName === "invoice");
  const division = 'contract.id() + ": " + contract.price() + " / " + contract.instalments()';
  expect(await flight.evaluate(division, invoice?.index)).toBe('"C-3: 250.00 / 6"');

  await flight.land("invoices ==> expected: <4> but was: <3>");
});

test("parts: a breakpoint in one lambda of a line shows a carriage return", async () => {
  const flight = await Flight.start(workspace, "parts");
  await flight.breakAt("PartsList", "parts.stream()", { lambda: 2 });

  // The rivet is out of stock, so only the first lambda sees it.
  for (const part of [String.raw`"bolt steel\r"`, String.raw`"washer brass\r"`, '"nut steel"']) {
    expect(valuesOf((await flight.nextStop()).locals)).toMatchObject({ wanted: '"steel"' });
    expect(await flight.evaluate('p.name + " " + p.material')).toBe(part);
  }

  await flight.land("steel parts ==> expected: <[bolt, nut]> but was: <[nut]>");
});

test("tickets: logpoints show both counters reading a seat before either takes it", async () => {
  const flight = await Flight.start(workspace, "tickets");
  await flight.logAt("BoxOffice", "payments.accept", 'Thread.currentThread().getName() + " found seat " + seat');
  await flight.logAt("BoxOffice", "return new Ticket", 'Thread.currentThread().getName() + " took seat " + seat');

  await flight.land("seats for two customers ==> expected: <2> but was: <1>");

  const log = (await flight.history("LOGPOINT")).map((summary) => summary.match(/\w+ \w+ seat \d+/)?.[0]);
  expect(log).toHaveLength(4);
  expect(new Set(log.slice(0, 2))).toEqual(new Set(["north found seat 1", "south found seat 1"]));
  expect(new Set(log.slice(2))).toEqual(new Set(["north took seat 1", "south took seat 1"]));
});

test("upload: a chain stops at the one send that follows the dropped connection", async () => {
  const flight = await Flight.start(workspace, "upload");
  const trigger = await flight.logAt("Uploader", "storage.reconnect()", "dropped.getMessage()");
  const chain = { triggerBreakpointId: trigger.breakpointId, oneShot: true };
  expect((await flight.breakAt("Uploader", "storage.write(", chain)).chain?.armed).toBe(false);

  await flight.nextStop();
  expect(await flight.history("LOGPOINT")).toEqual([expect.stringContaining("Connection reset")]);
  expect(await flight.evaluate("read - piece.length")).toBe("8832");
  expect(await flight.evaluate("written")).toBe("8768");

  await flight.land("bytes stored ==> expected: <16000> but was: <15936>");
});

test("parcels: a mark follows one parcel to where its hash code changes", async () => {
  const flight = await Flight.start(workspace, "parcels");
  await flight.breakAt("Depot", "shelf.add", { condition: "parcel.number == 7" });
  const { locals } = await flight.nextStop();
  const objectId = locals.find(({ name }) => name === "parcel")?.objectId;
  await flight.call("jdwp_mark_instance", { label: "stray", objectId });
  await flight.breakAt("Parcel", "postcode = printed", { condition: "this == $stray" });

  const { frames } = await flight.nextStop();
  expect(frames[1]?.at.methodName).toBe("printLabels");
  const state = '$stray.postcode + " found: " + shelf.contains($stray)';
  expect(await flight.evaluate(state, 1)).toBe('"NE1 7Ru found: true"');
  await flight.step("over");
  expect(await flight.evaluate(state, 1)).toBe('"NE1 7RU found: false"');

  await flight.breakAt("DepotTest", "depot.waiting()");
  await flight.nextStop();
  expect(await flight.evaluate("depot.shelf.iterator().next() == $stray")).toBe("true");

  await flight.land("parcels on the shelf ==> expected: <0> but was: <1>");
});

test("exchange: evaluations run through the breakpoint that they are stopped at", async () => {
  const flight = await Flight.start(workspace, "exchange");
  await flight.breakAt("Exchange", "return rates.get", { hitCount: 2 });
  const stop = await flight.nextStop();
  expect(valuesOf(stop.locals)).toMatchObject({ from: '"PLN"', to: '"EUR"' });

  expect(await flight.evaluate("rate(from, to)")).toBe("4.0");
  expect(await flight.evaluate("rate(to, from)")).toBe("4.0");
  expect(await flight.evaluate("pair(from, to) == pair(to, from)")).toBe("true");
  expect(await flight.history("BREAKPOINT_SUPPRESSED")).toHaveLength(2);
  expect(await flight.call("jdwp_get_current_thread")).toMatchObject({ stop: stop.summary, unseenStops: 0 });

  await flight.land("cents ==> expected: <10000> but was: <160000>");
});

test("library: the lock dump finds a cycle through a monitor and a ReentrantLock", async () => {
  const flight = await Flight.start(workspace, "library");
  // The two jobs run on, in case they have yet to reach each other's lock.
  await flight.breakAt("LibraryTest", "assertTrue(finished", { suspendPolicy: "thread" });
  await flight.nextStop();

  const locks = await eventually(async () => {
    const dump = await flight.call("jdwp_dump_locks");
    expect(dump.deadlocks, dump.text).toHaveLength(1);
    return dump;
  });
  expect(locks.text).toMatch(/DEADLOCK: (front-desk -> back-office -> front-desk|back-office -> front-desk -> back-)/);
  expect(Object.fromEntries(locks.blocked.map((blocked) => [blocked.threadName, blocked]))).toMatchObject({
    "front-desk": { lock: expect.stringContaining("Catalogue"), ownerName: "back-office" },
    "back-office": { lock: expect.stringContaining("ReentrantLock"), ownerName: "front-desk" },
  });

  await flight.land("both jobs finished ==> expected: <true> but was: <false>");
});

test("dashboard: the live instances include charts that were closed", async () => {
  const flight = await Flight.start(workspace, "dashboard");
  await flight.breakAt("DashboardTest", "feed.publish");
  await flight.nextStop();

  const { instances } = await flight.call("jdwp_get_instances", { className: flight.className("Chart") });
  const charts = await Promise.all(
    instances.map(async ({ objectId }) => valuesOf((await flight.call("jdwp_get_fields", { objectId })).entries)),
  );
  expect(charts).toHaveLength(3);
  const closed = charts.filter(({ feed }) => feed === "null").map(({ title }) => title);
  expect(new Set(closed)).toEqual(new Set(['"hour"', '"day"']));
  expect(await flight.evaluate("feed.subscribers.size()")).toBe("3");

  await flight.land("redraws ==> expected: <1> but was: <3>");
});

const TO_NORWAY = 'consignment.country().equals("NO")';

test("customs: an ordinary condition slows the hot line until the race is gone", async () => {
  const flight = await Flight.start(workspace, "customs");
  const { breakpointId } = await flight.breakAt("Customs", "percents.getOrDefault", { condition: TO_NORWAY });
  await flight.call("jdwp_resume");

  await eventually(async () => (await flight.call("jdwp_overview")).text.includes("jdwp_set_fast_breakpoint"));
  await eventually(async () => (await flight.call("jdwp_get_threads", { filter: "tariff-" })).threads.length === 0);
  // The download has overtaken the run, whose remaining minutes would change nothing.
  expect((await flight.call("jdwp_clear_breakpoint", { breakpointId })).breakpoints).toMatchObject([{ hits: 0 }]);
  await flight.pass();
});

test("customs: a fast breakpoint catches the race", async () => {
  const flight = await Flight.start(workspace, "customs");
  const probe = { condition: TO_NORWAY, capture: "percents", userApproved: true };
  await flight.call("jdwp_set_fast_breakpoint", { ...flight.line("Customs", "percents.getOrDefault"), ...probe });

  const stop = await flight.nextStop();
  expect(stop).toMatchObject({ summary: { cause: "fast_breakpoint" }, notes: ["Captured: percents = {}"] });
  expect(await flight.evaluate("consignment.cents()")).toBe("4000");
});
