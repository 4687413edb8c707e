// What end-to-end tests share: a scratch project, real JVMs, and the real binary behind the official MCP client.

export { ALL_JDKS, FIXTURES, HOTPROOF_BIN, type Jdk, JDK17, JDK21, JDK25, JDKS, REPOSITORY } from "./environment.ts";
export { eventually } from "./eventually.ts";
export { GREETER, GREETER_FILE, hello } from "./hello.ts";
export type { Jvm, JvmOptions } from "./jvm.ts";
export type { McpSession, Reply } from "./mcp.ts";
export { type Finished, isRunning, signalProcess } from "./processes.ts";
export { ORDERS, PRICING, PRICING_FILE, Shop } from "./shop.ts";
export { Workspace, type WorkspaceOptions } from "./workspace.ts";
