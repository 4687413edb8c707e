import { Database } from "lucide-react";

import { registerPanel } from "../layout/panels.ts";
import { SqlPanel } from "./SqlPanel.tsx";

registerPanel({ id: "sql", title: "SQL", icon: Database, area: "records", order: 2, digit: 8, Body: SqlPanel });
