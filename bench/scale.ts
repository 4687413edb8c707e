// From a saved edit to its verdict, in 5,000 source files against 500. docs/performance.md has the method.

import { join } from "node:path";

import { expect, onTestFinished, test } from "vitest";

import { JDK17, type McpSession, Workspace } from "../tests/harness/index.ts";
import { run } from "../tests/harness/processes.ts";
import { machine, spread } from "./figures.ts";
import { Stages, timed } from "./stages.ts";

const SIZES = [500, 5000];
const FILES_PER_PACKAGE = 25;
const WARM_UP_ROUNDS = 40;
const ROUNDS = 31;
/** The edited class, which is loaded and uses two others. */
const EDITED = 10;

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.hotproof</groupId>
  <artifactId>large</artifactId>
  <version>1</version>
  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>
  <build>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
    </plugins>
  </build>
</project>
`;

const packageOf = (index: number) => `com.example.large.part${Math.floor(index / FILES_PER_PACKAGE)}`;
const classOf = (index: number) => `${packageOf(index)}.Service${index}`;
const fileOf = (name: string) => `src/main/java/${name.replaceAll(".", "/")}.java`;

function service(index: number): string {
  const [neighbour, distant] = [classOf(Math.max(0, index - 1)), classOf(index >> 1)];
  return `package ${packageOf(index)};

import java.util.ArrayList;
import java.util.List;

public class Service${index} {
    private final List<String> notes = new ArrayList<>();

    public static int price(int quantity) {
        return quantity * 1000;
    }

    public int total(List<Integer> quantities) {
        int total = 0;
        for (int quantity : quantities) {
            total += quantity > 10 ? ${neighbour}.price(quantity) : ${distant}.price(quantity);
        }
        return total;
    }

    public void note(String text) {
        if (text == null || text.isBlank()) {
            throw new IllegalArgumentException("A note of service ${index} needs a text");
        }
        notes.add(text.trim());
    }

    @Override
    public String toString() {
        return String.join(", ", notes);
    }
}
`;
}

/** It loads every second class, so that both what a JVM holds and what it would load grow with the project. */
function main(count: number): string {
  return `package com.example.large;

public class Main {
    public static void main(String[] arguments) throws Exception {
        for (int index = 0; index < ${count}; index += 2) {
            Class.forName("com.example.large.part" + index / ${FILES_PER_PACKAGE} + ".Service" + index);
        }
        System.out.println("ready");
        System.in.read();
    }
}
`;
}

class Subject {
  readonly stages = new Stages();
  readonly workspace = Workspace.create({ files: { "pom.xml": POM } });
  #mcp!: McpSession;
  #price = 1000;

  constructor(readonly size: number) {}

  async start(): Promise<void> {
    const { workspace } = this;
    workspace.write(fileOf("com.example.large.Main"), main(this.size - 1));
    for (let index = 0; index < this.size - 1; index++) workspace.write(fileOf(classOf(index)), service(index));
    const env = { ...workspace.env, JAVA_HOME: JDK17.home };
    const built = await run("mvn", ["--batch-mode", "--quiet", "compile"], { cwd: workspace.root, env });
    expect(built.code, built.stdout).toBe(0);
    const jvmOptions = ["-cp", join(workspace.root, "target/classes")];
    const jvm = await workspace.startJvm(JDK17, "com.example.large.Main", { jvmOptions, jdwp: true, fullSpeed: true });
    this.#mcp = await workspace.mcp(env);
    expect((await this.#mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
  }

  async round(counts: boolean): Promise<void> {
    const className = classOf(EDITED);
    this.workspace.edit(fileOf(className), `* ${this.#price};`, `* ${++this.#price};`);
    const call = { className, methodName: "price", argsJson: "[1]" };
    const [millis, { data }] = await timed(() => this.#mcp.call("run_and_invoke", call));
    const outcome = [data.verdict, data.hotswap.reloadedClasses, data.invokeResult?.result];
    expect(outcome, data.reason).toEqual(["PROVEN", [className], String(this.#price)]);
    if (counts) this.stages.add(millis, data.steps);
  }
}

test("a saved edit to its verdict in a large project", async () => {
  const subjects = SIZES.map((size) => new Subject(size));
  onTestFinished(() => Promise.all(subjects.map(({ workspace }) => workspace.dispose())).then(() => {}));
  await Promise.all(subjects.map((subject) => subject.start()));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const subject of round % 2 === 0 ? subjects : subjects.toReversed()) await subject.round(round >= 0);
  }

  const smallest = subjects[0]!.stages.totals;
  console.log(machine());
  console.table(
    subjects.map(({ size, stages }) => ({
      "source files": size,
      ms: spread(stages.totals),
      [`times the time of ${SIZES[0]}`]: spread(stages.totals.map((millis, round) => millis / smallest[round]!)),
    })),
  );
  console.table(Object.fromEntries(subjects.map(({ size, stages }) => [`ms in ${size}`, stages.shown()])));
});
