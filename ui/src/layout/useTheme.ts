import { useLayoutEffect, useState, useSyncExternalStore } from "react";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function onSystemChange(notify: () => void) {
  systemDark.addEventListener("change", notify);
  return () => systemDark.removeEventListener("change", notify);
}

/** The theme follows the system's, until the person picks the other one. */
export function useTheme() {
  const system = useSyncExternalStore(onSystemChange, () => (systemDark.matches ? "dark" : "light"));
  const [picked, setPicked] = useState(() => localStorage.getItem("theme"));
  const theme = picked || system;
  const other = theme === "dark" ? "light" : "dark";

  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);

  const toggle = () => {
    const next = other === system ? "" : other;
    localStorage.setItem("theme", next);
    setPicked(next);
  };
  return { other, toggle };
}
