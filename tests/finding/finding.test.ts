// Finding a URL's handler and a method's arguments: in the sources, and checked against the program that they make.

import { afterAll, beforeAll, describe, expect, test } from "vitest";

import { Client } from "../debugger/rig.ts";
import { Workspace } from "../harness/index.ts";

const FORMS = "site.Forms";
const ANNOTATED = [
  "POST /site/api/v1/orders Orders#place",
  "GET /site/api/v1/orders/draft Orders#draft",
  "GET /site/api/v1/orders/new Orders#draft",
  "REQUEST /site/api/v1/orders/{*rest} Orders#fallback",
  "GET /site/api/v1/orders/{id:\\d+} Orders#one",
  "PATCH /site/api/v1/orders/{id:\\d+} Orders#update",
  "PUT /site/api/v1/orders/{id:\\d+} Orders#update",
  "DELETE /site/reports/all Reports#clear",
  "GET /site/reports/{key} Reports#read",
];
const ROUTED = ["GET /site/feeds/{name} Routes#feed", "POST /site/ping Routes#feeds"];
const RESOURCES = ["GET /site/rs/books Books#all", "DELETE /site/rs/books/{isbn} Books#remove"];
const LOCATED = "GET /site/rs/books/{isbn}/reviews/latest Books$Reviews#latest";

const client = new Client();
let workspace: Workspace;

beforeAll(async () => {
  const reactive = { name: "Reactive", mainClass: "site.Site", args: "--spring.main.web-application-type=reactive" };
  const files = { ".hotproof/launch.json": JSON.stringify({ version: 1, configurations: [reactive] }) };
  workspace = Workspace.create({ copyOf: "tests/fixtures/site", files });
  client.mcp = await workspace.mcp();
});
afterAll(() => workspace.dispose());

async function search(query: object, origin?: string): Promise<string[]> {
  const { items } = (await client.ok("search_http_url", query)).data;
  const own = items.filter((item) => item.file !== null && (origin === undefined || item.origin === origin));
  return own.map((it) => `${it.method} ${it.path} ${it.className.split(".").at(-1)}#${it.methodName}`);
}

function template(methodName: string, more: object = {}) {
  return client.ok("generate_method_args_template", { className: FORMS, methodName, ...more });
}

describe("with nothing running", () => {
  test("every kind of mapping is found", async () => {
    expect((await search({})).toSorted()).toEqual([...ANNOTATED, ...ROUTED, ...RESOURCES, LOCATED].toSorted());
  });

  test("a concrete URL finds its handler first", async () => {
    const { data } = await client.ok("search_http_url", { path: "/api/v1/orders/7?x=1", method: "get" });
    expect(data).toMatchObject({ count: 2, indexState: "READY", notes: [] });
    expect(data.items).toMatchObject([
      {
        moduleName: "site",
        targetMethodIdentity: "site.api.Orders#one(long)",
        comment: "Finds one order.",
        file: "src/main/java/site/api/Orders.java",
        line: 13,
      },
      { methodName: "fallback" },
    ]);
    expect(await search({ path: "DELETE http://localhost:8080/site/rs/books/42" })).toEqual([RESOURCES[1]]);
  });

  test("text, module and limit narrow the search", async () => {
    expect(await search({ path: "REVIEW", moduleName: "site" })).toEqual([LOCATED]);
    expect(await search({ moduleName: "other" })).toEqual([]);
    expect((await client.ok("search_http_url", { limit: 0 })).data).toMatchObject({ count: 1, omitted: 13 });
  });

  test("a half-typed file with a library's constant is read as far as it can be", async () => {
    const file = "src/main/java/site/Draft.java";
    const draft = '@RestController class Draft { @GetMapping(lib.Urls.BASE + "/é") void a() { int x = ; } }';
    workspace.write(file, Buffer.from(`\uFEFFpackage site;\r\n${draft}`, "utf16le"));
    const { data } = await client.ok("search_http_url", { path: "/x/%C3%A9" });
    workspace.write(file, "");
    expect(data.items).toMatchObject([{ path: "/site/{lib.Urls.BASE}/é", line: 2 }]);
    expect(data.notes).toEqual([expect.stringContaining("lib.Urls.BASE")]);
  });

  test("a template fills in as many fields as it is asked to", async () => {
    const basket = async (genParamType: string) =>
      (JSON.parse((await template("objects", { genParamType })).argsJson) as { basket: { content: object } }).basket;
    const own = { lines: [{ sku: "", size: "SMALL" }], counts: { key: [0] }, due: "2000-01-01", parent: null };
    expect(await basket("SIMPLE")).toEqual({ type: "json_entity", content: {} });
    expect((await basket("CURRENT")).content).toEqual(own);
    expect((await basket("ALL")).content).toEqual({ ...own, id: "00000000-0000-0000-0000-000000000000" });

    const others = Object.values(JSON.parse((await template("others")).argsJson) as Record<string, { type: string }>);
    expect(others.map(({ type }) => type).join(" ")).toBe(
      "bean lambda lambda lambda file file file class request response unknown",
    );
  });

  test("a template's wrong or ambiguous name is answered with what there is", async () => {
    const options = async (className: string, methodName: string) =>
      (await client.fails("generate_method_args_template", { className, methodName })).availableOptions.map(
        ({ name }) => name,
      );
    expect(await options(FORMS, "twice")).toEqual(["twice(int)", "twice(java.util.List, java.lang.Number)"]);
    expect((await options(FORMS, "scalar"))[0]).toBe("scalars");
    expect(await options("other.Form", "twice")).toEqual([FORMS]);
  });
});

describe("with the program running", () => {
  let connectionId: string;
  beforeAll(async () => {
    ({ connectionId } = await client.ok("execute_debug_tools_run_configuration", { configurationName: "Site" }));
  });

  test("Spring MVC and Jersey serve what the sources said, and what only a library declares", async () => {
    expect(await search({}, "LIVE")).toEqual([...ANNOTATED, ...RESOURCES]);
    expect(await search({}, "SOURCES")).toEqual([...ROUTED, LOCATED]);
    const { items } = (await client.ok("search_http_url", { path: "/error" })).data;
    expect(items[0]).toMatchObject({ path: "/site/error", origin: "LIVE", connectionId, file: null });
  });

  test.each([
    ["scalars", undefined, "called"],
    ["objects", undefined, "[Line[sku=, size=SMALL]] Optional[2000-01-01] [SMALL] Circle[radius=0.0] [SMALL]"],
    ["others", undefined, "draft 0 true java.lang.Number {}"],
    ["twice", ["List<T>", "Number"], "list [0] 0"],
  ])("the template of %s works as argsJson", async (methodName, types, expected) => {
    const { argsJson, parameterTypes } = await template(methodName, { parameterTypes: types });
    const call = { className: FORMS, methodName, argsJson, parameterTypes };
    expect((await client.ok("invoke_java_method", call)).result).toContain(expected);
  });

  test("WebFlux's own mappings take the place of sources that have changed since", async () => {
    await client.ok("control_launched_program", { action: "STOP" });
    await client.ok("execute_debug_tools_run_configuration", { configurationName: "Reactive" });
    workspace.edit("src/main/java/site/api/Orders.java", '"/draft"', '"/sketch"');
    expect(await search({}, "LIVE")).toEqual(ANNOTATED);
    expect(await search({ path: "sketch" })).toEqual([]);
  });
});
