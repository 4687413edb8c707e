import { FileCode } from "lucide-react";

import { registerPanel } from "../layout/panels.ts";
import { SourcePanel } from "./SourcePanel.tsx";

registerPanel({ id: "source", title: "Source", icon: FileCode, area: "editor", order: 1, digit: 2, Body: SourcePanel });
