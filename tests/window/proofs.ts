// Selectors and steps that the tests of the timeline and its neighbours share.

import type { WebElement } from "selenium-webdriver";
import { expect } from "vitest";

import { type AppWindow, named } from "./window.ts";

export const ENTRY = named("The open operation");
export const VERDICT = `${ENTRY} h3`;
export const part = (title: string) => `${ENTRY} ${named(title)}`;
export const rowsOf = (panel: string) => `#${panel} [role=option]`;

/** The diff's lines that differ or carry a mark, as in `+ return 1; [ran]`. */
export function diffOf(window: AppWindow): Promise<string[]> {
  return window.driver.executeScript(`
    return [...document.querySelectorAll(".diff-line:not([data-kind=same]), .diff-line[data-mark]")].map((line) => {
      const [sign, code, mark] = [".sign", "code", ".mark"].map((it) => line.querySelector(it)?.textContent.trim());
      return [sign, code, mark && "[" + mark + "]"].filter(Boolean).join(" ");
    })`);
}

export function stepsIn(window: () => AppWindow) {
  /** The first element that matches `selector` and whose text has `text`. */
  const element = async (selector: string, text: string) => {
    const script = `return [...document.querySelectorAll(arguments[0])]
      .find((element) => element.textContent.includes(arguments[1]))`;
    const { driver } = window();
    const find = () => driver.executeScript<WebElement | null>(script, selector, text);
    return (await driver.wait(find, 120_000, `No ${selector} has ${text}.`))!;
  };
  const pick = (selector: string, text: string) => window().clickOn(() => element(selector, text));

  return {
    element,
    pick,
    shown: (selector: string) => expect.poll(() => window().text(selector)),
    listed: (selector: string) => expect.poll(() => window().texts(selector)),
    diff: () => expect.poll(() => diffOf(window())),
    tab: (id: string) => window().click(`[data-tab=${id}]`),
    /** Clicks the button, link or row inside `scope` whose text has `text`. */
    choose: (scope: string, text: string) => pick(`${scope} :is(button:enabled, option, [role=option])`, text),
  };
}
