// Logs and SQL through real libraries, pools and databases. All but the start-up test attach late.

import { join } from "node:path";

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { eventually, JDK17, JDK25, JDKS, type Jvm } from "../harness/index.ts";
import { Postgres } from "./postgres.ts";
import { type Attached, Programs } from "./programs.ts";

const programs = new Programs();
const { workspace } = programs;
beforeAll(() => programs.build());
afterAll(() => workspace.dispose());

describe("logs", () => {
  let jvm: Jvm;
  let talker: Attached;
  beforeAll(async () => {
    jvm = await workspace.startJvm(JDK25, "app.Talker", { jvmOptions: programs.jvmOptions });
    talker = await programs.attach(jvm.pid);
  });
  afterAll(() => jvm.stop());

  const greeting = (logger: string, name: string) => [
    { level: "INFO", logger, message: `Hello ${name}`, throwable: null, mdc: { user: "ann" } },
    {
      level: "ERROR",
      logger,
      message: "It broke",
      throwable: expect.stringMatching(/outer\s+at app.Talker[^]*Caused by: java.lang.ArithmeticException: root/),
    },
  ];

  /** Every copy reaches the console, from an appender's own thread too, and none becomes a second record. */
  async function expectOnce(message: string, copies: number) {
    await eventually(() => jvm.output().split(message).length - 1 === copies);
    expect((await talker.logs({ keyword: message })).data).toHaveLength(1);
  }

  test("Logback's records have their MDC and stack trace", async () => {
    expect((await talker.call("Talker.logback")).logs).toMatchObject(greeting("app.logback", "Logback"));
    await expectOnce("Hello Logback", 2);
  });

  test.each([
    ["plain", 2],
    ["mixed", 3],
    ["async", 2],
  ])("so have those of a %s logger of Log4j 2", async (how, copies) => {
    expect((await talker.call("Talker.log4j", how)).logs).toMatchObject(greeting(`app.${how}`, how));
    await expectOnce(`Hello ${how}`, copies);
  });

  test("a record that crosses a bridge is there once", async () => {
    expect((await talker.call("Talker.bridges")).logs).toMatchObject([
      { level: "INFO", logger: "app.slf4j", message: "to Logback" },
      { level: "WARN", logger: "app.log4j", message: "to Log4j" },
      { level: "INFO", logger: "app.jul", message: "to the console" },
    ]);
  });

  test("prints become lines, and a printed stack trace one record", async () => {
    const out = (message: string) => ({ level: "INFO", logger: "System.out", message });
    const err = (message: unknown, throwable: unknown) => ({
      level: "ERROR",
      logger: "System.err",
      message,
      throwable,
    });
    expect((await talker.call("Talker.print")).logs).toMatchObject([
      ...["one 2", "three and four", "five\nsix", "sévèn"].map(out),
      err("eight", null),
      err("java.lang.IllegalStateException: nine", expect.stringContaining("at app.Talker.print")),
      err(expect.stringMatching(/^Exception in thread "dying" .*"ten"$/), expect.stringContaining("parseInt")),
      out("no line break"),
    ]);
    await jvm.waitFor("one 2\nthree and four\nfive\nsix");
  });

  test("a print that the program turns into a log record is there once", async () => {
    const { logs } = await talker.call("Talker.printIntoLogger");
    expect(logs).toMatchObject([{ logger: "app.redirected", message: "once only" }]);
  });

  test("records follow a call into executors, futures, @Async and virtual threads", async () => {
    const { logs } = await talker.call("Talker.handOut");
    const ways = ["submit", "execute", "schedule", "runAsync", "thenRunAsync", "@Async", "virtual"];
    expect(logs.map((record) => record.message)).toEqual(ways);
    expect(logs.filter((record) => record.thread.startsWith("hotproof"))).toEqual([]);
  });

  test("a task that outlasts the reply keeps the call's id", async () => {
    const { invocationId, logs } = await talker.call("Talker.fireAndForget");
    expect(logs).toEqual([]);
    await talker.call("Talker.openGate");
    await expect.poll(async () => (await talker.logs({ keyword: "after the reply" })).data).toHaveLength(1);
    expect((await talker.logs({ invocationId })).data).toMatchObject([{ message: "after the reply" }]);
  });

  test("coverage names every source", async () => {
    const sources = ["logback", "log4j2", "java.util.logging", "System.out", "System.err"];
    expect(await talker.logs()).toMatchObject({ coverage: { sources, gaps: [] }, dropped: 0 });
  });
});

test.each(JDKS)("libraries that start at once under capture do not deadlock on JDK $name", async (jdk) => {
  const jvm = await workspace.startJvm(jdk, "app.Crowd", { jvmOptions: programs.jvmOptions, agent: true });
  const crowd = await programs.attach(jvm.pid);
  const messages = (await crowd.logs({ keyword: "crowd: " })).data.map((record) => record.message);
  expect(messages.toSorted()).toEqual(["crowd: JUL", "crowd: Log4j", "crowd: Logback", "crowd: printed"]);
  const databases = (await crowd.sql({ keyword: "values (1)" })).data.map((record) => record.dbType);
  expect(databases.toSorted()).toEqual(["h2", "hsqldb", "hsqldb", "sqlite"]);
  await jvm.stop();
});

describe("SQL", () => {
  const postgres = new Postgres();
  let store: Attached;
  beforeAll(async () => {
    await postgres.start();
    const args = [postgres.url, `jdbc:sqlite:${join(workspace.classes, "store.db")}`];
    const jvm = await workspace.startJvm(JDK17, "app.Store", { jvmOptions: programs.jvmOptions, args });
    store = await programs.attach(jvm.pid);
  });
  afterAll(() => postgres.stop());

  const drain = async (db: string) => (await store.call("Store.drain", db)).result;
  const paste = async (db: string, sql: string) =>
    db === "postgresql" ? postgres.paste(sql) : (await store.call("Store.paste", db, sql)).result!;

  async function play(db: string, scenario: string) {
    const call = await store.call("Store.run", db, scenario);
    const left = await drain(db);
    expect(new Set(call.sql.map((record) => record.dbType))).toEqual(new Set([db]));
    return { ...call, left };
  }

  describe.each(["h2", "sqlite", "postgresql"])("on %s", (db) => {
    test.each([
      ["values", [1, 1, 1, 1, 2]],
      ["throughHibernate", [1, 1, 1]],
      ["throughMyBatis", [1, 1]],
      ["batches", [1, 1, 1, 3]],
    ])("%s: each statement is there once, and pasting them all gives the same rows", async (scenario, rows) => {
      const { sql, left } = await play(db, scenario);
      const statements = sql.filter(({ kind }) => kind !== "COMMIT" && kind !== "ROLLBACK");
      expect(statements.map((record) => record.rows)).toEqual(rows);
      for (const { sql: text, caller } of statements) {
        expect(await paste(db, text), text).toBe(text.startsWith("select") ? "1" : "");
        expect(caller).toMatch(/^app\.Store\..*\(Store\.java:\d+\)$/);
      }
      expect(left).not.toBe("");
      expect(await drain(db)).toBe(left);
    });

    test("the rows of a batch are numbered, and are no N+1", async () => {
      const { sql, likelyNPlusOne } = await play(db, "batches");
      const row = (kind: string, number: number) => ({ kind, batch: { row: number, size: 2 }, repeated: null });
      expect(sql).toMatchObject([row("PREPARED", 1), row("PREPARED", 2), row("PLAIN", 1), row("PLAIN", 2)]);
      expect(likelyNPlusOne).toEqual([]);
    });

    test("a statement that fails is there with its error, also when preparing it fails", async () => {
      const failed = (sql: unknown, cause: RegExp) => ({ sql, rows: null, error: expect.stringMatching(cause) });
      const insert = "insert into thing (id) values (1)";
      expect((await play(db, "failures")).sql).toMatchObject([
        { sql: insert, error: null },
        failed(insert, /primary key|unique/i),
        failed("select id from nowhere", /nowhere/i),
        failed(expect.stringContaining("select missing from thing"), /missing/i),
        failed(insert, /primary key|unique/i),
      ]);
    });

    test("commits, rollbacks and savepoints are there, and the driver's own statements are not", async () => {
      expect((await play(db, "transactions")).sql.map(({ kind, sql }) => `${kind} ${sql}`)).toEqual([
        "PLAIN insert into thing (id) values (1)",
        "PLAIN SAVEPOINT half",
        "ROLLBACK ROLLBACK TO SAVEPOINT half",
        "COMMIT COMMIT",
        "PLAIN delete from thing",
        "ROLLBACK ROLLBACK",
      ]);
    });

    test("a statement that was prepared before attaching has its text", async () => {
      const { sql } = await play(db, "preparedEarly");
      expect(sql).toMatchObject([{ sql: "select count(*) from thing where id > 7", parameters: ["7"], rows: 1 }]);
    });

    test("an N+1 is flagged with its line, in the call's reply and in a query", async () => {
      const { sql, likelyNPlusOne, invocationId } = await play(db, "nPlusOne");
      const at = (comment: string) => expect.stringContaining(programs.placeOf(comment));
      expect(likelyNPlusOne).toMatchObject([
        { count: 3, template: expect.stringContaining("from Owner_pets"), caller: at("lazy") },
        { count: 2, template: "select name from Owner where id = ?", caller: at("concatenated") },
      ]);
      expect(likelyNPlusOne[1]!.via[0]).toEqual(at("loop"));
      expect(sql.map((record) => record.repeated).filter((count) => count !== null)).toEqual([3, 3, 3, 2, 2]);
      expect(await store.sql({ invocationId })).toMatchObject({ data: sql, likelyNPlusOne, coverage: { gaps: [] } });
    });
  });

  test.each([
    ["h2", ["CALLABLE", "PREPARED"]],
    ["postgresql", ["CALLABLE", "CALLABLE", "PREPARED"]],
  ])("calls and JDBC's escapes become plain SQL on %s", async (db, kinds) => {
    const { sql } = await play(db, "routines");
    expect(sql.map((record) => record.kind)).toEqual(kinds);
    expect(sql[0]).toMatchObject({ template: "{? = call twice(?)}", parameters: ["OUT", "21"] });
    for (const { sql: text } of sql) expect(await paste(db, text), text).toBe("42");
  });

  test("PostgreSQL's arrays, JSON and operators run when pasted", async () => {
    const { sql } = await play("postgresql", "postgresTypes");
    expect(sql).toMatchObject([{ rows: 1 }]);
    expect(await postgres.paste(sql[0]!.sql)).toBe("-42");
  });

  test.each(["sqlite", "postgresql"])("the pool's rollback of an abandoned transaction is there on %s", async (db) => {
    expect((await play(db, "abandoned")).sql.map((record) => record.kind)).toEqual(["PLAIN", "ROLLBACK"]);
  });
});
