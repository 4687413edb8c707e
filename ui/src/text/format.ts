// Times, counts and Java names as people read them.

const pad = (value: number, width = 2) => String(value).padStart(width, "0");

export function clock(epochMillis: number): string {
  const time = new Date(epochMillis);
  return `${pad(time.getHours())}:${pad(time.getMinutes())}:${pad(time.getSeconds())}`;
}

export function preciseClock(epochMillis: number): string {
  return `${clock(epochMillis)}.${pad(epochMillis % 1000, 3)}`;
}

export function duration(millis: number): string {
  if (millis >= 999.5) return `${(millis / 1000).toFixed(millis < 10_000 ? 2 : 1)} s`;
  return `${millis < 10 && !Number.isInteger(millis) ? millis.toFixed(1) : Math.round(millis)} ms`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function simpleName(qualified: string): string {
  return qualified.slice(qualified.lastIndexOf(".") + 1);
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

export function memberName({ className, methodName }: { className: string; methodName: string }): string {
  return `${simpleName(className)}.${methodName}`;
}

/** "STATIC_INITIALIZER" and "read_back" become "Static initializer" and "Read back". */
export function words(constant: string): string {
  const spaced = constant.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1).toLowerCase();
}

/** [3, 4, 5, 9] becomes "lines 3–5, 9". */
export function lineRanges(lines: readonly number[]): string {
  const ranges: { from: number; to: number }[] = [];
  for (const line of lines.toSorted((left, right) => left - right)) {
    const last = ranges.at(-1);
    if (last && line <= last.to + 1) last.to = line;
    else ranges.push({ from: line, to: line });
  }
  const listed = ranges.map(({ from, to }) => (from === to ? from : `${from}–${to}`)).join(", ");
  return `${lines.length === 1 ? "line" : "lines"} ${listed}`;
}
