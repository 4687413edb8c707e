import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { JDK17, JDKS } from "../harness/index.ts";
import { BRANCH_CASES, versionOf } from "./branch-cases.ts";
import { Rig } from "./rig.ts";

const CASES = Object.entries(BRANCH_CASES).map(([title, edit], index) => ({ title, name: `Case${index}`, ...edit }));
const BUILDS = [
  ...JDKS.map((jdk) => ({ label: `JDK ${jdk.name}`, jdk, javac: ["-g"] })),
  { label: "JDK 17, without variable names", jdk: JDK17, javac: ["-g:source,lines"] },
];

describe.each(BUILDS)("changed code is counted by branch on $label", ({ jdk, javac }) => {
  let rig: Rig;
  beforeAll(async () => {
    const classes = Object.fromEntries(CASES.map(({ name, body }) => [name, versionOf(name, body, 0)]));
    rig = await Rig.start(jdk, { classes, javac });
  });
  afterAll(() => rig?.workspace.dispose());

  test.each(CASES)("$title", async ({ name, body, proven = [], partly = [], notReached = [] }) => {
    rig.write(name, versionOf(name, body, 1));
    const expected = [
      ...notReached.map((x) => [x, "NOT_REACHED"]),
      ...proven.map((x) => [x, "PROVEN"]),
      ...partly.map((x) => [x, "PARTLY_PROVEN"]),
    ];
    const verdicts = [];
    for (const [x] of expected) {
      const run = await rig.prove(`${name}.run`, x);
      expect(run.hotswap.error).toBeNull();
      expect(run.changedMethods[0].className).toMatch(new RegExp(`^app\\.${name}\\b`));
      verdicts.push([x, run.verdict]);
    }
    expect(verdicts).toEqual(expected);
  });
});
