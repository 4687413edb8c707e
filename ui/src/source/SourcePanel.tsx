import { Pane } from "../controls/Pane.tsx";
import { Empty } from "../controls/status.tsx";

export function SourcePanel() {
  return (
    <Pane title="Source">
      <Empty title="No file is open">Pick one under Files.</Empty>
    </Pane>
  );
}
