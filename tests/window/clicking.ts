// Clicks that reach their element. A driver clicks at a point, and the page may move the element away before that.

import { error, type WebElement } from "selenium-webdriver";

export class MissedClick extends Error {}

/** A stray press is also kept from the page, where it would work whatever has moved under the pointer. */
const AIM = `const [element] = arguments;
  if (element.matches(":disabled")) return false;
  const aim = (window.aimOfClick = { missed: false, over: new AbortController() });
  const watch = (event) => {
    aim.missed ||= event.isTrusted && !element.contains(event.target);
    if (!aim.missed) return;
    event.stopImmediatePropagation();
    if (!event.type.startsWith("pointer")) event.preventDefault();
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    addEventListener(type, watch, { capture: true, signal: aim.over.signal });
  return true`;

const MISSED = `aimOfClick.over.abort();
  return aimOfClick.missed`;

/** Throws `MissedClick` if the element was disabled, or was not under the pointer from the press to the release. */
export async function clickExactly(element: WebElement): Promise<void> {
  const driver = element.getDriver();
  if (!(await driver.executeScript(AIM, element))) throw new MissedClick("The element is disabled.");
  const failure = await element.click().catch((thrown: unknown) => thrown);
  // A click that opens another project loads the page anew, so there is nothing left to ask.
  const missed = await driver.executeScript(MISSED).catch(() => false);
  if (failure instanceof error.ElementClickInterceptedError) throw new MissedClick("The element is covered.");
  if (failure) throw failure;
  if (missed) throw new MissedClick("The element moved away from the pointer.");
}
