// Shortcuts, written as "Mod+Shift+N". Mod is Ctrl, and ⌘ on a Mac.

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

export const IS_MAC = /Mac/.test(globalThis.navigator?.platform ?? "");

export function shortcutOf(press: Press, mac = IS_MAC): string | null {
  if (mac ? press.ctrlKey : press.metaKey) return null;
  // Digits go by position, and so do the letters of a layout that has no Latin ones.
  const position = /^(?:Digit|Key)(.)$/.exec(press.code)?.[1];
  const key = position && !/^[a-z]$/i.test(press.key) ? position : press.key;
  const held = [(mac ? press.metaKey : press.ctrlKey) && "Mod", press.altKey && "Alt", press.shiftKey && "Shift"];
  return [...held.filter(Boolean), key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key].join("+");
}

export function keyLabel(shortcut: string, mac = IS_MAC): string {
  if (!mac) return shortcut.replace("Mod", "Ctrl");
  return shortcut.replace("Mod+", "⌘").replace("Alt+", "⌥").replace("Shift+", "⇧");
}
