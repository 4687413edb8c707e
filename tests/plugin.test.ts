// The plugin that ships the server with its skill, and the texts that tell an agent which tools to call.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";

import { HOTPROOF_BIN, REPOSITORY, Workspace } from "./harness/index.ts";

const read = (...path: string[]) => readFileSync(join(REPOSITORY, ...path), "utf8");

test("the plugin starts the server, and its skill names only tools and parameters that the server has", async () => {
  const [{ name, source }] = JSON.parse(read(".claude-plugin/marketplace.json")).plugins;
  const manifest = JSON.parse(read(source, ".claude-plugin/plugin.json"));
  const workspace = Workspace.create();
  const client = new Client({ name: "hotproof-tests", version: "0" });
  onTestFinished(() => client.close().then(() => workspace.dispose()));
  const env = { ...workspace.env, PATH: dirname(HOTPROOF_BIN) };
  await client.connect(new StdioClientTransport({ ...manifest.mcpServers.hotproof, cwd: workspace.root, env }));
  expect(client.getServerVersion()).toMatchObject({ name, version: manifest.version });

  const { tools } = await client.listTools();
  const skill = read(source, "skills/hotproof/SKILL.md");
  expect(skill).toMatch(/^---\nname: hotproof\ndescription: .{50,1024}\n---\n/);
  for (const text of [skill, client.getInstructions()!, read("docs/switching.md")]) {
    const named = text.match(/\b[a-z]+(_[a-z]+)+\b/g) ?? [];
    expect(named).toContain("run_and_invoke");
    expect(named.filter((word) => !tools.some((tool) => tool.name === word))).toEqual([]);
  }

  const parameters = Object.keys(tools.find((tool) => tool.name === "run_and_invoke")!.inputSchema.properties!);
  const examples = [...skill.matchAll(/`(\{".*?\})`/g)].flatMap(([, json]) => Object.keys(JSON.parse(json!)));
  expect(examples).toEqual(expect.arrayContaining(["http", "test", "className"]));
  expect(parameters).toEqual(expect.arrayContaining([...examples, "rollback", "evictCaches", "savedCall"]));
});
