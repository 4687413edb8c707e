import type { Connection } from "../backend/bindings.ts";
import { Empty } from "../controls/status.tsx";

interface Props {
  connection: Connection | undefined;
  capability: "logs" | "sql";
  noun: string;
  /** What makes records appear. */
  advice: string;
}

/** Tells an empty list from a blind one. */
export function NotCaptured({ connection, capability, noun, advice }: Props) {
  if (!connection?.active) return <Empty title={`No ${noun}s`}>Start or attach to a JVM to see them live.</Empty>;
  const { capabilities } = connection;
  if (capabilities[capability] === "UNAVAILABLE") {
    return <Empty title={`This JVM's ${noun}s cannot be captured`}>{capabilities.reasons[capability]}</Empty>;
  }
  return <Empty title={`No ${noun}s yet`}>{advice}</Empty>;
}
