// The real hotproof-desktop, driven through WebKit's WebDriver.

import { type ChildProcess, spawn } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

import { Builder, By, error, Key, until, type WebDriver, type WebElement } from "selenium-webdriver";

import { HOTPROOF_BIN } from "../harness/environment.ts";
import { eventually } from "../harness/eventually.ts";
import { freePort } from "../harness/port.ts";
import { clickExactly, MissedClick } from "./clicking.ts";
import { end, started } from "./display.ts";

const PATIENCE_MILLIS = 120_000;
const DESKTOP_BIN = join(dirname(HOTPROOF_BIN), "hotproof-desktop");
const SIZES = { small: [1280, 720], large: [1920, 1080] } as const;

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

  /** With no project it starts in the root folder, as it does from a desktop. */
  static async open(project: string | null, env: NodeJS.ProcessEnv, binary = DESKTOP_BIN): Promise<AppWindow> {
    const profile = await mkdtemp(join(tmpdir(), "hotproof-window-"));
    const port = await freePort();
    const server = spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], {
      env: { ...process.env, ...env, TAURI_WEBVIEW_AUTOMATION: "true", XDG_DATA_HOME: profile },
      cwd: "/",
      stdio: "ignore",
      detached: true,
    });
    await started(server);
    try {
      const url = `http://127.0.0.1:${port}`;
      await eventually(() => fetch(`${url}/status`));
      const options = { binary, args: project === null ? [] : ["--project", project] };
      const driver = await new Builder()
        .disableEnvironmentOverrides()
        .usingServer(url)
        .withCapabilities({ browserName: "wry", "webkitgtk:browserOptions": options })
        .build();
      return new AppWindow(driver, server, profile);
    } catch (failure) {
      await endWithWindow(server);
      throw failure;
    }
  }

  /** The drawn text of every match, read in one step because the page may change at any time. */
  texts(selector: string): Promise<string[]> {
    const script = `return [...document.querySelectorAll(arguments[0])]
      .filter((element) => element.getClientRects().length > 0)
      .map((element) => (element.matches("input, select, textarea") ? element.value : element.innerText).replace(/\\s+/g, " ").trim())`;
    return this.driver.executeScript(script, selector);
  }

  async text(selector: string): Promise<string> {
    return (await this.texts(selector)).join("\n");
  }

  /** Does something with an element, which is looked for again if the page has redrawn or moved it meanwhile. */
  async use<T>(find: () => Promise<WebElement>, action: (element: WebElement) => Promise<T>): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_MILLIS; ;) {
      try {
        return await action(await find());
      } catch (failure) {
        const passes = failure instanceof error.StaleElementReferenceError || failure instanceof MissedClick;
        if (!passes || Date.now() > deadline) throw failure;
      }
    }
  }

  click(selector: string): Promise<void> {
    return this.clickOn(() => this.find(By.css(selector)));
  }

  clickOn(find: () => Promise<WebElement>): Promise<void> {
    return this.use(find, clickExactly);
  }

  /** Presses the button that has this text. */
  press(text: string): Promise<void> {
    return this.clickOn(() => this.find(By.xpath(`//button[not(@disabled)][contains(., "${text}")]`)));
  }

  /** Replaces the text of a field. */
  fill(selector: string, text: string): Promise<void> {
    const find = () => this.find(By.css(selector));
    return this.use(find, async (field) => {
      await field.sendKeys(Key.chord(Key.CONTROL, "a"));
      await field.sendKeys(text || Key.BACK_SPACE);
    });
  }

  /** Types a key or a text, with these modifiers held, wherever the focus is. */
  async key(key: string, ...modifiers: string[]): Promise<void> {
    const actions = this.driver.actions();
    for (const modifier of modifiers) actions.keyDown(modifier);
    actions.sendKeys(key);
    for (const modifier of modifiers) actions.keyUp(modifier);
    await actions.perform();
  }

  /** Gives the page this size, and waits for the layout that goes with it. */
  async resize(width: number, height: number): Promise<void> {
    await this.driver.manage().window().setRect({ width, height });
    const script = `const group = (tab) => document.querySelector("[data-tab=" + tab + "]")?.closest(".dv-groupview");
      return innerWidth === arguments[0] && (!group("source") || (group("source") !== group("timeline")) === innerWidth >= 1600)`;
    await this.driver.wait(() => this.driver.executeScript(script, width), PATIENCE_MILLIS);
  }

  /** With HOTPROOF_SCREENSHOTS set to a folder, saves the screen there in both themes and at both sizes. */
  async photograph(name: string): Promise<void> {
    const folder = process.env.HOTPROOF_SCREENSHOTS;
    if (!folder) return;
    await mkdir(folder, { recursive: true });
    const { driver } = this;
    const before = await driver.executeScript<[number, number]>("return [innerWidth, innerHeight]");
    const painted = `const wait = (frames) => frames ? requestAnimationFrame(() => wait(frames - 1)) : arguments[0]();
      wait(6)`;
    const flip = `const { dataset } = document.documentElement;
      return dataset.theme = dataset.theme === "dark" ? "light" : "dark"`;
    for (const [size, [width, height]] of Object.entries(SIZES)) {
      await this.resize(width, height);
      for (let turn = 0; turn < 2; turn++) {
        const theme = await driver.executeScript<string>(flip);
        await driver.executeAsyncScript(painted);
        await writeFile(join(folder, `${name}-${size}-${theme}.png`), await driver.takeScreenshot(), "base64");
      }
    }
    await this.resize(...before);
  }

  async close(): Promise<void> {
    await this.driver.quit().finally(() => endWithWindow(this.server));
    await rm(this.profile, { recursive: true, force: true, maxRetries: 5 });
  }

  private find(locator: By): Promise<WebElement> {
    return this.driver.wait(until.elementLocated(locator), PATIENCE_MILLIS);
  }
}
