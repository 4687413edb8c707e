// A scratch copy of the shop, whose background job runs often enough to overlap every call.

import { join } from "node:path";

import { expect } from "vitest";

import type { Jdk } from "./environment.ts";
import type { Jvm, JvmOptions } from "./jvm.ts";
import type { McpSession } from "./mcp.ts";
import { run } from "./processes.ts";
import { Workspace } from "./workspace.ts";

export const PRICING_FILE = "src/main/java/dev/hotproof/shop/pricing/PricingService.java";
export const PRICING = "dev.hotproof.shop.pricing.PricingService";
export const ORDERS = "dev.hotproof.shop.orders.OrderService";

export class Shop {
  readonly workspace = Workspace.create({ copyOf: "sandbox/shop" });
  mcp!: McpSession;
  #webPort = 0;

  constructor() {
    this.workspace.edit("src/main/resources/application.properties", "interval=2s", "interval=20ms");
  }

  /** Lets Hotproof build and start it. */
  async launch(jdk: Jdk): Promise<void> {
    this.mcp = await this.workspace.mcp({ JAVA_HOME: jdk.home });
    const configurationName = "ShopApplication";
    const launched = await this.mcp.call("execute_debug_tools_run_configuration", { configurationName });
    expect(launched.error).toBeNull();
    this.#webPort = launched.webPort!;
  }

  /** Builds its jar with Maven, runs that, and attaches once it has served a request. */
  async attachToJar(jdk: Jdk, options: JvmOptions = {}): Promise<Jvm> {
    const { root, env } = this.workspace;
    const built = await run("mvn", ["--batch-mode", "--quiet", "package"], { cwd: root, env });
    expect(built.code, built.stdout).toBe(0);
    const jar = { args: [join(root, "target/shop.jar")], ready: /Started ShopApplication/ };
    const jvm = await this.workspace.startJvm(jdk, "-jar", { ...jar, ...options });
    this.#webPort = Number((await jvm.waitFor(/Tomcat started on port (\d+)/))[1]);
    await this.get("/quote?sku=MUG&quantity=1");
    this.mcp = await this.workspace.mcp();
    expect((await this.mcp.call("attach_local_jvm", { pid: jvm.pid })).error).toBeNull();
    return jvm;
  }

  async get(path: string): Promise<unknown> {
    return (await fetch(`http://127.0.0.1:${this.#webPort}${path}`)).json();
  }
}
