import { describe, expect, test } from "vitest";

import { JDKS } from "../harness/index.ts";
import { Rig } from "./rig.ts";

const NOISY = `import java.util.logging.*;
public class Noisy {
  static final Logger LOG = Logger.getLogger("app.noisy");
  static void speak(String name) {
    LOG.fine("below the logger's level");
    LOG.log(Level.INFO, "Hello {0}", name);
    LOG.log(Level.SEVERE, "It broke", new IllegalStateException("for " + name));
  }
  static void flood() {
    LOG.setUseParentHandlers(false);
    for (int i = 0; i < 300; i++) LOG.info("line " + i);
  }
}`;

describe.each(JDKS)("java.util.logging on JDK $name", (jdk) => {
  test.each([false, true])("is captured once, tied to its call, and filtered (agent at launch: %s)", async (agent) => {
    const rig = await Rig.forTest(jdk, { classes: { Noisy: NOISY }, agent });
    const first = await rig.prove("Noisy.speak", "one");
    expect(first.logs).toMatchObject([
      { level: "INFO", logger: "app.noisy", message: "Hello one", throwable: null },
      { level: "ERROR", message: "It broke", throwable: expect.stringMatching(/for one\s+at app.Noisy.speak/) },
    ]);
    await rig.prove("Noisy.speak", "two");

    const messages = async (filter: object) =>
      (await rig.mcp.call("read_target_application_logs", filter)).data.map((record) => record.message);
    expect(await messages({ level: "info" })).toEqual([...(agent ? ["ready"] : []), "Hello one", "Hello two"]);
    expect(await messages({ keyword: "Hello", limit: 1 })).toEqual(["Hello two"]);
    expect(await messages({ invocationId: first.invokeResult!.invocationId })).toEqual(["Hello one", "It broke"]);
    expect(await messages({ since: Date.now() + 60_000 })).toEqual([]);
  });

  test("a reply with too many records keeps the newest, and says how many it left out", async () => {
    const rig = await Rig.forTest(jdk, { classes: { Noisy: NOISY } });
    const run = await rig.prove("Noisy.flood");
    expect([run.logs.length, run.logs.at(-1)!.message, run.droppedLogs]).toEqual([200, "line 299", 100]);
    expect(run.captureNotes).toEqual([expect.stringContaining("invocationId")]);
  });
});
