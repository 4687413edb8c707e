// The programs that the tests of fast probes debug, and the calls that those share.

import { expect } from "vitest";

import type * as api from "../../ui/src/backend/bindings.ts";
import type { Client, Rig } from "./rig.ts";

/** Java 8, so that every JDK can run them. */
export const SOURCES = {
  "app.Till": `public class Till {
    private static int tested;
    private final int limit = 7;
    private long total;
    private boolean isOver(int amount) {
      tested++;
      return amount > limit; // @over
    }
    void ring(int amount, String item) {
      long before = total; // @ring
      total = before + amount; // @add
    }
    static long rings(int count) {
      Till till = new Till();
      for (int amount = 0; amount < count; amount++) {
        till.ring(amount, amount == 3 ? null : "item" + amount);
      }
      return till.total;
    }
    static long run() { return rings(10); }
    static long hundred() { return rings(100); }
    static long million() { return rings(1000000); }
    static int takeTested() { int all = tested; tested = 0; return all; }
  }`,
  "app.Shapes": `import java.util.function.IntSupplier;
  class Shapes extends Exception {
    Shapes(int size) {
      super("size " + size); // @super
    }
    static String kinds(boolean z, byte b, char c, short s, long j, float f, double d, int[] many) {
      return new String(z ? "yes" : "no"); // @new
    }
    static String run() {
      int base = new Shapes(4).getMessage().length();
      IntSupplier twice = () -> base * 2; // @lambda
      try {
        Integer.parseInt("x");
      } catch (NumberFormatException bad) {
        base(twice.getAsInt()); // @handler
      }
      return kinds(true, (byte) 1, 'c', (short) 2, 1L << 40, 0.5f, 0.25, new int[] {1, 2});
    }
    static void base(int value) {}
  }`,
  "app.Late": `class Late {
    static int first = square(3);
    static int square(int side) {
      return side * side; // @square
    }
    static int run() { return first + square(4); }
  }`,
  "app.Price": `public class Price {
    public static int of(int count) {
      int each = 2;
      return each * count; // @price
    }
    public static int rebate(int count) {
      return count / 10;
    }
    static int run() { return of(5) + of(6); }
    static String parameter() throws Exception {
      return Price.class.getMethod("of", int.class).getParameters()[0].getName();
    }
  }`,
  "app.Quote": `public class Quote {
    public static int of(int count) {
      return count + 1; // @quote
    }
  }`,
  "app.Loop": `class Loop {
    static volatile int turn;
    static volatile boolean ended;
    static int run() throws Exception {
      while (!ended) {
        Thread.sleep(turn > 0 ? 1 : 2); // @turn
      }
      return turn;
    }
    static int advance() { return ++turn; }
    static boolean end() { return ended = true; }
    static int exit() { System.exit(0); return 0; }
  }`,
};

export const APPROVED = { userApproved: true };

async function set(rig: Rig, tool: `jdwp_set_fast_${"breakpoint" | "logpoint"}`, args: object, client: Client) {
  const reply = await client.ok(tool, { ...APPROVED, ...args });
  expect(reply.breakpoint, `${reply.text}\n${rig.jvm.output()}`).not.toBeNull();
  return reply.breakpoint!;
}

export function fastBreak(rig: Rig, marker: string, condition: string, args: object = {}, client: Client = rig) {
  return set(rig, "jdwp_set_fast_breakpoint", { ...rig.at(marker), condition, ...args }, client);
}

export function fastLog(rig: Rig, marker: string, expression: string, args: object = {}, client: Client = rig) {
  return set(rig, "jdwp_set_fast_logpoint", { ...rig.at(marker), expression, ...args }, client);
}

/** The values that a logpoint has recorded. */
export async function logged(rig: Rig, { breakpointId }: api.Breakpoint): Promise<string[]> {
  const { events } = await rig.ok("jdwp_get_events", { count: 100, breakpointId });
  const records = events.filter(({ eventType }) => /^(FAST_)?LOGPOINT$/.test(eventType));
  return records.map(({ summary }) => summary.slice(summary.lastIndexOf(" = ") + 3));
}

export function result(rig: Rig, method: string): Promise<string> {
  return rig.run(`app.${method}`).result();
}
