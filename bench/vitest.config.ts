import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bench/{verdicts,scale,capture,reruns,conditions,round-trips,peers,logs}.ts"],
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 120_000,
    disableConsoleIntercept: true,
  },
});
