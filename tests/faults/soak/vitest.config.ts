import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["tests/faults/soak/full.ts"], testTimeout: 3_600_000, disableConsoleIntercept: true },
});
