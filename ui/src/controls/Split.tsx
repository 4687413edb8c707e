import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";

interface Props {
  /** The name under which the position is remembered. */
  name: string;
  orientation?: "horizontal" | "vertical";
  /** The size of the first side: pixels, or text such as "60%". */
  first: number | string;
  /** The least size of each side, in pixels. */
  least: [number, number];
  children: [ReactNode, ReactNode];
}

export function Split({ name, orientation = "horizontal", first, least, children }: Props) {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id: name, onlySaveAfterUserInteractions: true });
  const onResize = typeof first === "number" ? "preserve-pixel-size" : "preserve-relative-size";
  return (
    <Group id={name} orientation={orientation} defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      <Panel id={`${name}-first`} defaultSize={first} minSize={least[0]} groupResizeBehavior={onResize}>
        {children[0]}
      </Panel>
      <Separator className="divider" aria-label={`Resize the ${name}`} />
      <Panel id={`${name}-second`} minSize={least[1]}>
        {children[1]}
      </Panel>
    </Group>
  );
}
