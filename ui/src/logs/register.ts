import { ScrollText } from "lucide-react";

import { registerPanel } from "../layout/panels.ts";
import { LogsPanel } from "./LogsPanel.tsx";

registerPanel({ id: "logs", title: "Logs", icon: ScrollText, area: "records", order: 1, digit: 7, Body: LogsPanel });
