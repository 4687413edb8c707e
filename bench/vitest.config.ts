import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["bench/conditions.ts", "bench/reruns.ts", "bench/logs.ts"],
    fileParallelism: false,
    testTimeout: 900_000,
    disableConsoleIntercept: true,
  },
});
