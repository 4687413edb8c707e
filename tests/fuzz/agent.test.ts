// Damaged input for the parsers in the agent. They run in someone's program, here one with a small heap.

import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { afterAll, beforeAll, expect, test } from "vitest";

import { AgentChannel, agentAddress, frame } from "../harness/agent-channel.ts";
import { jdkTool } from "../harness/environment.ts";
import { JDK17, type Jvm, Workspace } from "../harness/index.ts";
import { run } from "../harness/processes.ts";
import { Mutator, patience } from "./mutation.ts";

const SMALL_HEAP = "-Xmx48m";

const HOST = `package app;
public class Host {
    public static void main(String[] args) throws Exception {
        System.out.println(new Guest().greet(0));
        System.in.read();
    }
    static class Line { int count; java.util.List<String> tags; }
    static String take(Line line, long[] more, Thread.State state) { return line.count + " " + state; }
}
class Guest {
    String greet(int times) { try { return times > 0 ? "again" : "ready"; } finally { times++; } }
}`;

/** Fills each statement in every dialect, and prints the start of what one of them gets. */
const FILLER = `package dev.hotproof.agent.capture;
import java.util.*;
public class Filler {
    public static void main(String[] args) {
        Object[] values = {-1, Literals.OUT, "it's", Literals.NULL, List.of(1.5f), null, "x".repeat(60_000)};
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            String sql = new String(Base64.getDecoder().decode(lines.nextLine()), java.nio.charset.StandardCharsets.UTF_8);
            for (Dialect dialect : Dialect.values()) {
                try {
                    String filled = SqlText.fill(new Command(Command.Kind.CALLABLE, sql, values), dialect, new ArrayList<>());
                    if (dialect == Dialect.valueOf(args[0])) {
                        System.out.println(filled.substring(0, Math.min(filled.length(), 60)).replace('\\n', ' '));
                    }
                } catch (RuntimeException | Error failure) {
                    throw new AssertionError(dialect + ": " + sql, failure);
                }
            }
        }
    }
}`;

const STATEMENTS = [
  "select a-?, ?3 from t where b = 'it''s ?' and \"c?\" = ?::int -- ?\n limit?",
  "{? = call f(?, ?, {d '2024-01-31'}, {fn now()})}",
  "{call p(?,?) /* a /* ? */ */}",
  "select E'\\'?', $q$ ? $q$, $$?$$, j ?? 'k', `?`, [?] # ?\n from {oj a} like ? {escape '!'} // ?",
  "update t set a = :a, b = @b, c = $c, d = ?7, e = :a where x = {ts '2024-01-31 10:00:00'}",
];

const workspace = Workspace.create({
  files: { "src/app/Host.java": HOST, "src/dev/hotproof/agent/capture/Filler.java": FILLER },
});
let jar: string;
let jvm: Jvm;

beforeAll(async () => {
  jar = /^-javaagent:(.*?)=/.exec((await workspace.hotproof(["agent"])).stdout)?.[1] ?? "";
  await workspace.javac(JDK17, ["-cp", jar]);
  jvm = await workspace.startJvm(JDK17, "app.Host", { agent: true, jvmOptions: [SMALL_HEAP] });
});
afterAll(() => workspace.dispose());

async function fill(dialect: string, statements: string[]): Promise<string[]> {
  const args = [SMALL_HEAP, "-cp", workspace.classes + delimiter + jar, "dev.hotproof.agent.capture.Filler", dialect];
  const stdin = statements.map((sql) => `${Buffer.from(sql).toString("base64")}\n`).join("");
  const { stdout, stderr } = await run(jdkTool(JDK17, "java"), args, { cwd: workspace.root, env: {}, stdin });
  expect(stderr).toBe("");
  return stdout.split(/\r?\n/).slice(0, -1);
}

test("SQL text", { timeout: patience(120_000) }, async () => {
  const random = new Mutator();
  const statements = [...random.many(600, () => random.text(STATEMENTS))];
  expect(await fill("H2", statements)).toHaveLength(statements.length);
});

test("a statement that uses one long value thousands of times does not fill the heap", async () => {
  expect(await fill("SQLSERVER", [`select ${"?7,".repeat(20_000)}1`, "{call p(?, (2))}"])).toEqual([
    `select '${"x".repeat(52)}`,
    "exec p -1, (2)",
  ]);
});

test(
  "requests get an answer or end the connection, and the program sees nothing",
  { timeout: patience(120_000) },
  async () => {
    const random = new Mutator();
    const guest = readFileSync(join(workspace.classes, "app/Guest.class"));
    const withClass = (op: string, bytes: Buffer) => ({
      op,
      classes: [{ name: "app.Guest", bytes: bytes.toString("base64"), methods: [] }],
    });
    const call = {
      invocationId: "call-1",
      className: "app.Host",
      methodName: "take",
      arguments: [{ count: 2, tags: ["a"] }, [1, 2], "NEW"].map((content) => ({ type: "auto", content })),
      headers: { A: "b" },
      resultView: "JSON",
    };
    const CLASS_OPS = ["swap", "foresee_swap", "rename_classes"];
    const seeds = [
      ...["status", "class_path", "class_loaders"].map((op) => ({ op })),
      ...["read_classes", "read_resources", "bean_types"].map((op) => ({ op, names: ["app.Guest", "app/Host.class"] })),
      ...["invoke", "match_arguments", "interrupt"].map((op) => ({ op, ...call })),
      ...CLASS_OPS.map((op) => withClass(op, guest)),
      { op: "put_journal", journal: "{}" },
    ].map((request) => ({ id: 2, ...request }));
    const texts = seeds.map((seed) => JSON.stringify(seed));
    const mutants = random.many(600, () =>
      random.pick([
        () => random.text(texts),
        () => JSON.stringify(random.value(random.pick(seeds))),
        () => JSON.stringify(withClass(random.pick(CLASS_OPS), random.bytes(guest))),
      ])(),
    );

    const address = agentAddress(workspace, jvm);
    let channel = await AgentChannel.greet(address);
    for (const text of texts) expect(await channel.ask(text), text).toHaveProperty("ok");
    const outcomes = new Set<string>();
    for (const text of mutants) {
      const answer = await channel.ask(text);
      outcomes.add(answer ? (answer.error?.code ?? "ok") : "closed");
      expect(answer?.error?.message ?? "", text).not.toMatch(/OutOfMemoryError|StackOverflowError/);
      expect(jvm.output(), text).toBe("ready\n");
      if (!answer) channel = await AgentChannel.greet(address);
    }
    expect([...outcomes]).toEqual(expect.arrayContaining(["ok", "closed", "INVALID_ARGUMENT", "HOTSWAP_FAILED"]));
    expect((await channel.ask(JSON.stringify({ op: "invoke", ...call })))?.ok).toMatchObject({ result: "2 NEW" });
    channel.socket.destroy();
  },
);

test("a frame that is cut short, too long for the heap or without a name for its request costs nothing", async () => {
  const address = agentAddress(workspace, jvm);
  const frames = [
    Buffer.from([4, 0, 0, 0]),
    Buffer.from([255, 255, 255, 255]),
    frame(" ".repeat(60 << 20)),
    frame(`{"id": ${"[".repeat(100_000)}`),
    // More than the requests that may run at a time.
    ...Array<Buffer>(300).fill(frame('{"op": {}}')),
  ];
  for (const bytes of frames) {
    const channel = await AgentChannel.greet(address);
    channel.socket.end(bytes);
    expect(await channel.answer()).toBeNull();
  }
  const channel = await AgentChannel.greet(address);
  expect(await channel.ask('{"op": "status"}')).toHaveProperty("ok");
  channel.socket.destroy();
  expect(jvm.output()).toBe("ready\n");
});
