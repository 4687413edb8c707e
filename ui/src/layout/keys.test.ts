import { expect, test } from "vitest";

import { keyLabel, shortcutOf } from "./keys.ts";

const NONE = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test("a shortcut is the same on any keyboard, with ⌘ for Ctrl on a Mac", () => {
  expect(shortcutOf({ ...NONE, key: "F8", code: "F8", shiftKey: true }, false)).toBe("Shift+F8");
  expect(shortcutOf({ ...NONE, key: "ы", code: "KeyS", ctrlKey: true }, false)).toBe("Mod+S");
  expect(shortcutOf({ ...NONE, key: "a", code: "KeyQ", metaKey: true }, true)).toBe("Mod+A");
  expect(shortcutOf({ ...NONE, key: "&", code: "Digit1", altKey: true }, false)).toBe("Alt+1");
  expect(shortcutOf({ ...NONE, key: "a", code: "KeyA", ctrlKey: true }, true)).toBeNull();
  expect([keyLabel("Mod+Shift+N", false), keyLabel("Mod+Shift+N", true)]).toEqual(["Ctrl+Shift+N", "⌘⇧N"]);
});
