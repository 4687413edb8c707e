import "./debug.css";

import { Pane } from "../controls/Pane.tsx";
import { Split } from "../controls/Split.tsx";
import { Frames } from "./Frames.tsx";
import { RunningEvaluations } from "./RunningEvaluations.tsx";
import { Variables } from "./Variables.tsx";

export function DebugPanel() {
  return (
    <Pane title="Debug">
      <RunningEvaluations />
      <Split name="frames" first="36%" least={[200, 240]}>
        <Frames />
        <Variables />
      </Split>
    </Pane>
  );
}
