import { Send } from "lucide-react";

import { registerAction } from "../layout/actions.ts";
import { registerPanel } from "../layout/panels.ts";
import { CallPanel } from "./CallPanel.tsx";
import { AT_CARET } from "./caret.ts";
import { followSavedCalls } from "./saved.ts";
import { CALL } from "./sending.ts";

registerPanel({ id: "call", title: "Call", icon: Send, area: "proof", order: 2, digit: 6, Body: CallPanel });
registerAction(CALL);
registerAction(AT_CARET);
followSavedCalls();
