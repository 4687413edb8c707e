// The theme follows the system's, until the person picks the other one.

import { create } from "zustand";

type Theme = "light" | "dark";

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const system = (): Theme => (systemDark.matches ? "dark" : "light");

export const useTheme = create<Theme>(system);

function applyTheme(): void {
  const picked = localStorage.getItem("theme");
  const theme = picked === "dark" || picked === "light" ? picked : system();
  document.documentElement.dataset.theme = theme;
  useTheme.setState(theme, true);
}

export function followTheme(): void {
  applyTheme();
  systemDark.addEventListener("change", applyTheme);
}

export function switchTheme(): void {
  const other = useTheme.getState() === "dark" ? "light" : "dark";
  localStorage.setItem("theme", other === system() ? "" : other);
  applyTheme();
}
