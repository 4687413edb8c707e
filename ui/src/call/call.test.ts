import { expect, test } from "vitest";

import { BLANK, draftOf, inputOf } from "./input.ts";
import { pretty, readJson } from "./json.ts";
import { methodsOf } from "./members.ts";

test("a call goes through the form unchanged, less what names one run of a JVM", () => {
  const call = {
    className: "a.B",
    methodName: "c",
    argsJson: "[1]",
    headers: { "X-A": "b: c" },
    rollback: true,
    xxlJobParam: "j",
    classLoaderIdentity: "7f",
    traceMethodDTO: {
      traceMethod: true,
      traceMaxDepth: 4,
      traceSQL: true,
      traceMyBatis: true,
      traceIgnorePackageRegexp: "dto",
      traceSkipStartGetSetCheckBox: true,
    },
  };
  expect(inputOf(draftOf({ ...call, pid: "7", connectionId: "jvm", beanName: null }))).toEqual(call);
  const http = { method: "POST", path: "/orders?x=1", headers: { A: "b" }, body: "{}" };
  expect(inputOf(draftOf({ http }))).toEqual({ http });
  expect(inputOf(draftOf({ test: "a.B#c", freshJvm: true }))).toEqual({ test: "a.B#c", freshJvm: true });
});

test("values that a client sent as text, or as JSON in place of text, are read", () => {
  expect(draftOf({ argsJson: [1, "x"], rollback: "true", parameterTypes: '["int"]' })).toMatchObject({
    argsJson: '[1,"x"]',
    rollback: true,
    parameterTypes: ["int"],
  });
});

test("what the form lacks is named", () => {
  expect(() => inputOf(BLANK)).toThrow("Name the class first.");
  expect(() => inputOf({ ...BLANK, headers: "A: b\n\nno colon" })).toThrow("line 3 of the headers");
});

test("JSON keeps its numbers as they were written", () => {
  const root = readJson('{"id":9007199254740993,"total":225.00,"tags":["a\\"",null],"none":{}}');
  expect(pretty(root!)).toBe(
    '{\n  "id": 9007199254740993,\n  "total": 225.00,\n  "tags": [\n    "a\\"",\n    null\n  ],\n  "none": {}\n}',
  );
  expect(["", "{oops", '{"a": 1} x', "[".repeat(300) + "]".repeat(300)].map(readJson)).toEqual([
    null,
    null,
    null,
    null,
  ]);
});

test("the methods of a source are found with their binary class names", () => {
  const methods = methodsOf(`package a.b;
    class C {
      void sum(final java.util.Map<String, int[]> map, @X int[] more, String... rest) { new Object() { void hidden() {} }; }
      enum E { ONE; int size() { return 1; } }
    }`);
  expect(
    methods.map(({ className, name, parameterTypes }) => `${className}#${name}(${parameterTypes.join()})`),
  ).toEqual(["a.b.C#sum(java.util.Map,int[],String[])", "a.b.C$E#size()"]);
});
