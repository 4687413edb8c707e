import { openSource } from "../source/open.ts";
import { type Frame, frameIn, isLibrary } from "./frames.ts";

/** The rest is shown without links, which costs far less. */
const LINKED_LINES = 400;

/** A program's text, in which each stack frame leads to its source. */
export function StackTrace({ text, className }: { text: string; className?: string }) {
  const lines = text.trimEnd().split("\n");
  return (
    <pre className={`stack-trace ${className ?? ""}`}>
      {lines.slice(0, LINKED_LINES).map((line, index) => {
        const frame = frameIn(line);
        return (
          <span key={index} className={frame && isLibrary(frame) ? "library" : undefined}>
            {index > 0 && "\n"}
            {frame ? line.slice(0, frame.from) : line}
            {frame && <FrameLink frame={frame} text={line} />}
            {frame && line.slice(frame.to)}
          </span>
        );
      })}
      {lines.length > LINKED_LINES && `\n${lines.slice(LINKED_LINES).join("\n")}`}
    </pre>
  );
}

/** One frame, shortened to its file and line. */
export function Caller({ text }: { text: string }) {
  const frame = frameIn(text);
  return frame ? <FrameLink frame={frame} text={text} /> : <span>{text}</span>;
}

function FrameLink({ frame: { from, to, className, line }, text }: { frame: Frame; text: string }) {
  return (
    <button type="button" className="link" title={text.trim()} onClick={() => openSource({ className, line })}>
      {text.slice(from, to)}
    </button>
  );
}
