import { Terminal } from "lucide-react";

import { registerActions } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { PROJECT_ACTIONS, RUN_ACTIONS } from "./actions.tsx";
import { OutputPanel } from "./OutputPanel.tsx";

registerPanel({ id: "output", title: "Output", icon: Terminal, area: "records", order: 4, Body: OutputPanel });
registerActions({ ...PROJECT_ACTIONS, ...RUN_ACTIONS });
