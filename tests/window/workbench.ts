// Selectors and steps that the tests of the editor, the debugger and the frame share.

import { Key } from "selenium-webdriver";
import { expect } from "vitest";

import { stepsIn } from "./proofs.ts";
import { type AppWindow, named } from "./window.ts";

export const STATE = `${named("State of the program")} span`;
export const EDITOR = "#source .cm-content";
export const OPEN_FILE = `${named("Open files")} [aria-current=true]`;
export const CARET = "#source .source-facts";
export const NOTICES = ".notices > *";
export const rowsIn = (list: string) => `${named(list)} .row`;

export function workbenchIn(window: () => AppWindow) {
  const steps = stepsIn(window);

  const focused = (selector: string) =>
    expect.poll(() => window().driver.executeScript("return document.activeElement.matches(arguments[0])", selector));

  /** Opens the palette with Ctrl and these keys, and takes the best match with no pause after the last letter. */
  const search = async (query: string, key = "k", ...modifiers: string[]) => {
    await window().key(key, Key.CONTROL, ...modifiers);
    await focused(".palette input").toBe(true);
    await window().key(query + Key.ENTER);
    await steps.listed(".palette").toEqual([]);
  };

  return {
    ...steps,
    focused,
    search,
    act: (title: string) => search(title, "a", Key.SHIFT),
    /** Puts the caret at the start of the code on a line. */
    goTo: async (file: string, line = 1) => {
      await search(`${file}:${line}`, "e");
      await steps.shown(OPEN_FILE).toBe(file);
      await steps.shown(CARET).toMatch(new RegExp(`^${line}:`));
      await focused(EDITOR).toBe(true);
    },
    /** Fills in the open dialog by the names of its fields, sends it, and waits until it closes or objects. */
    answer: async (fields: Record<string, string> = {}) => {
      for (const [name, text] of Object.entries(fields)) await window().fill(`dialog [name=${name}]`, text);
      await window().click("dialog [type=submit]");
      await steps.listed("dialog:not(:has([role=alert]))").toEqual([]);
    },
  };
}
