// A JVM behind one port, in the real window: attached with its agent, saved, restarted, and given its swap again.

import { expect, onTestFinished, test } from "vitest";

import { JDK17, Workspace } from "../harness/index.ts";
import { Faraway } from "../remote/faraway.ts";
import { Display } from "./display.ts";
import { AppWindow, named } from "./window.ts";
import { NOTICES, workbenchIn } from "./workbench.ts";

const FILE = "src/far/Till.java";
const SOURCE = `package far;

public class Till {
    public static void main(String[] args) {
        System.out.println("ready");
        for (java.util.Scanner input = new java.util.Scanner(System.in); input.hasNextInt(); ) {
            System.out.println("total " + total(input.nextInt()));
        }
    }

    static int total(int price) {
        return price * 2;
    }
}
`;
const TARGETS = named("Remote targets");

test("a target is saved from the attach dialog, and after its restart the lost swap is offered again", async () => {
  const workspace = Workspace.create({ files: { [FILE]: SOURCE } });
  const [faraway, display] = [await Faraway.open(), await Display.start()];
  onTestFinished(async () => {
    await display.stop();
    await workspace.dispose();
    await faraway.dispose();
  });
  await workspace.javac(JDK17);
  const start = () => faraway.start({ jdk: JDK17, folder: workspace.classes, args: ["-cp", ".", "far.Till"] });
  await start();
  const window = await AppWindow.open(workspace.root, { ...workspace.env, ...display.env, JAVA_HOME: JDK17.home });
  onTestFinished(() => window.close());
  const { shown, listed, choose, answer } = workbenchIn(() => window);

  await choose("#connections", "Attach by host and port");
  await window.click("dialog [name=loadAgent]");
  await window.photograph("attach-remote");
  await answer({ port: String(faraway.port), name: "staging" });
  await shown(`${TARGETS} li`).toBe(`staging Connected localhost:${faraway.port} · agent`);
  await listed(".capability:has([aria-label=available])").toHaveLength(6);

  workspace.edit(FILE, "price * 2", "price * 3");
  expect(await workspace.hotproof(["verify", "far.Till#total", "[1]"])).toMatchObject({ code: 0 });
  await faraway.stop();
  await shown(TARGETS).toContain("Reconnecting");
  await start();
  await shown(NOTICES).toContain("staging has restarted and lost 1 swap");
  await shown(`${TARGETS} .losses`).toBe("It restarted and lost 1 swap. Till.java Apply again");
  await window.photograph("lost-swaps");
  faraway.jvm.send("5");
  await faraway.jvm.waitFor("total 10");

  await choose(TARGETS, "Apply again");
  await listed(`${TARGETS} .losses`).toEqual([]);
  faraway.jvm.send("5");
  await faraway.jvm.waitFor("total 15");

  await window.click(named("Delete staging"));
  await listed(TARGETS).toEqual([]);
  expect(JSON.parse(workspace.read(".hotproof/remotes.json"))).toEqual({ version: 1, targets: {} });
});
