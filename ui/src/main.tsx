import "./theme.css";
import "./controls/controls.css";
import "./controls/overlays.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { listenForKeys } from "./layout/actions.ts";
import { App } from "./layout/App.tsx";
import { followBackend } from "./session/store.ts";

// Each folder adds its own panels and actions.
import.meta.glob("./*/register.ts", { eager: true });

listenForKeys();
followBackend();
createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
