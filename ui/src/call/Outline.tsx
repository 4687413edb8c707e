// A tree whose nodes are all at hand, as a result's and a trace's are.

import { type ReactNode, useMemo, useState } from "react";

import { Rows } from "../controls/Rows.tsx";

const ROW_HEIGHT = 22;
/** A longer one scrolls. */
const ROWS_IN_VIEW = 14;

interface Props<Node> {
  label: string;
  roots: readonly Node[];
  /** How many levels are open at first. */
  levels: number;
  /** `index` is the node's place among its siblings. */
  row: (node: Node, index: number) => ReactNode;
  onOpen?: (node: Node) => void;
}

export function Outline<Node extends { children: readonly Node[] }>({
  label,
  roots,
  levels,
  row,
  onOpen,
}: Props<Node>) {
  const [toggled, setToggled] = useState<readonly string[]>([]);
  const rows = useMemo(() => {
    const found: { key: string; node: Node; depth: number; index: number; expanded?: boolean }[] = [];
    const add = (nodes: readonly Node[], parent: string, depth: number) =>
      nodes.forEach((node, index) => {
        const key = `${parent}/${index}`;
        const expanded =
          node.children.length === 0 ? undefined : toggled.includes(key) ? depth >= levels : depth < levels;
        found.push({ key, node, depth, index, expanded });
        if (expanded) add(node.children, key, depth + 1);
      });
    add(roots, "", 0);
    return found;
  }, [roots, levels, toggled]);

  return (
    <div className="outline" style={{ height: Math.min(rows.length, ROWS_IN_VIEW) * ROW_HEIGHT }}>
      <Rows
        label={label}
        className="mono"
        rows={rows}
        onToggle={({ key }) =>
          setToggled(toggled.includes(key) ? toggled.filter((each) => each !== key) : [...toggled, key])
        }
        menu={({ node }) => (onOpen ? [{ title: "Show the source", keys: ["F4"], run: () => onOpen(node) }] : [])}
        onOpen={({ node }) => onOpen?.(node)}
      >
        {({ node, index }) => row(node, index)}
      </Rows>
    </div>
  );
}
