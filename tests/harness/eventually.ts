import { setTimeout as sleep } from "node:timers/promises";

const POLL_MILLIS = 50;

/**
 * Runs `check` until it neither throws nor returns false, and gives its value.
 * So it takes a condition as well as a block of `expect`s.
 */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMillis = 120_000): Promise<Exclude<T, false>> {
  const deadline = Date.now() + timeoutMillis;
  for (;;) {
    let failure: unknown = new Error(`Still false after ${timeoutMillis} ms: ${check.toString()}`);
    try {
      const value = await check();
      if (value !== false) return value as Exclude<T, false>;
    } catch (error) {
      failure = error;
    }
    if (Date.now() >= deadline) throw failure;
    await sleep(POLL_MILLIS);
  }
}
