// The real hotproof-desktop, driven through WebKit's WebDriver.

import { type ChildProcess, spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Builder, By, Key, until, type WebDriver, type WebElement } from "selenium-webdriver";

import { builtProgram } from "../../ui/scripts/setup/workspace.js";
import { eventually } from "../harness/eventually.ts";
import { freePort } from "../harness/port.ts";
import { end, started } from "./display.ts";

const PATIENCE_MILLIS = 120_000;

/** The driver answers a quit before it has ended the window, which would outlive it. Both are in one process group. */
async function endWithWindow(server: ChildProcess): Promise<void> {
  const isRunning = server.exitCode === null && server.signalCode === null;
  if (isRunning && server.pid !== undefined) process.kill(-server.pid);
  await end(server);
}

/** A selector for the elements with these accessible names, each inside the one before. */
export function named(...names: string[]): string {
  return names.map((name) => `[aria-label="${name}"]`).join(" ");
}

export class AppWindow {
  private constructor(
    readonly driver: WebDriver,
    private readonly server: ChildProcess,
    private readonly profile: string,
  ) {}

  static async open(project: string, env: NodeJS.ProcessEnv): Promise<AppWindow> {
    const profile = await mkdtemp(join(tmpdir(), "hotproof-window-"));
    const port = await freePort();
    const server = spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], {
      env: { ...process.env, ...env, TAURI_WEBVIEW_AUTOMATION: "true", XDG_DATA_HOME: profile },
      stdio: "ignore",
      detached: true,
    });
    await started(server);
    try {
      const url = `http://127.0.0.1:${port}`;
      await eventually(() => fetch(`${url}/status`));
      const options = { binary: builtProgram("debug", "hotproof-desktop"), args: ["--project", project] };
      const driver = await new Builder()
        .disableEnvironmentOverrides()
        .usingServer(url)
        .withCapabilities({ browserName: "wry", "webkitgtk:browserOptions": options })
        .build();
      return new AppWindow(driver, server, profile);
    } catch (error) {
      await endWithWindow(server);
      throw error;
    }
  }

  /** The drawn text of every match, read in one step because the page may change at any time. */
  texts(selector: string): Promise<string[]> {
    const script = `return [...document.querySelectorAll(arguments[0])]
      .filter((element) => element.getClientRects().length > 0)
      .map((element) => (element.value ?? element.innerText).replace(/\\s+/g, " ").trim())`;
    return this.driver.executeScript(script, selector);
  }

  async text(selector: string): Promise<string> {
    return (await this.texts(selector)).join("\n");
  }

  async click(selector: string): Promise<void> {
    await (await this.find(By.css(selector))).click();
  }

  /** Presses the button that has this text. */
  async press(text: string): Promise<void> {
    await (await this.find(By.xpath(`//button[not(@disabled)][contains(., "${text}")]`))).click();
  }

  /** Replaces the text of a field. */
  async fill(selector: string, text: string): Promise<void> {
    const field = await this.find(By.css(selector));
    await field.sendKeys(Key.chord(Key.CONTROL, "a"));
    await field.sendKeys(text || Key.BACK_SPACE);
  }

  /** Types a key, with a modifier held if one is given, wherever the focus is. */
  async key(key: string, modifier?: string): Promise<void> {
    const actions = this.driver.actions();
    await (modifier ? actions.keyDown(modifier).sendKeys(key).keyUp(modifier) : actions.sendKeys(key)).perform();
  }

  async close(): Promise<void> {
    await this.driver.quit().finally(() => endWithWindow(this.server));
    await rm(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }

  private find(locator: By): Promise<WebElement> {
    return this.driver.wait(until.elementLocated(locator), PATIENCE_MILLIS);
  }
}
