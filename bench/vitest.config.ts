import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["bench/conditions.ts"], testTimeout: 900_000, disableConsoleIntercept: true },
});
