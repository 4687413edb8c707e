// The panels, as tabs that can be dragged, split and resized.

import "dockview-react/dist/styles/dockview.css";
import "./dock.css";

import {
  type DockviewApi,
  DockviewReact,
  type IDockviewHeaderActionsProps,
  type IDockviewPanelHeaderProps,
  type IDockviewPanelProps,
} from "dockview-react";
import { Maximize2, Minimize2 } from "lucide-react";
import { Component, type ReactNode, useCallback, useLayoutEffect, useRef, useState, useSyncExternalStore } from "react";

import { IconButton } from "../controls/IconButton.tsx";
import { Empty } from "../controls/status.tsx";
import { describe } from "./actions.ts";
import { keepArranged } from "./arrangement.ts";
import { findPanel, PanelVisible, setDock } from "./panels.ts";

const THEME = { name: "hotproof", className: "dockview-theme-light dock" };
const COMPONENTS = { panel: Body };

export function Dock() {
  const [dock, setReady] = useState<DockviewApi | null>(null);
  useLayoutEffect(() => {
    setDock(dock);
    return dock ? keepArranged(dock) : undefined;
  }, [dock]);
  return (
    <DockviewReact
      theme={THEME}
      components={COMPONENTS}
      defaultTabComponent={Tab}
      rightHeaderActionsComponent={GroupTools}
      onReady={({ api }) => setReady(api)}
      dndStrategy="pointer"
      disableFloatingGroups
    />
  );
}

function useDockValue<T>(onChange: (notify: () => void) => { dispose(): void }, read: () => T): T {
  const subscribe = useCallback(
    (notify: () => void) => {
      const listening = onChange(notify);
      return () => listening.dispose();
    },
    [onChange],
  );
  return useSyncExternalStore(subscribe, read);
}

function Tab({ api }: IDockviewPanelHeaderProps) {
  const panel = findPanel(api.id)!;
  const keys = panel.digit === undefined ? [] : [`Alt+${panel.digit}`];
  return (
    <span className="dock-tab line" data-tab={panel.id} title={describe({ title: panel.title, keys })}>
      <panel.icon />
      {panel.title}
      {panel.Badge && <panel.Badge />}
    </span>
  );
}

function GroupTools({ api, containerApi }: IDockviewHeaderActionsProps) {
  const maximized = useDockValue(containerApi.onDidMaximizedGroupChange, () => api.isMaximized());
  return maximized ? (
    <IconButton icon={Minimize2} label="Show the other panels" onClick={() => api.exitMaximized()} />
  ) : (
    <IconButton icon={Maximize2} label="Fill the window" onClick={() => api.maximize()} />
  );
}

function Body({ api, containerApi }: IDockviewPanelProps) {
  const panel = findPanel(api.id)!;
  const visible = useDockValue(api.onDidVisibilityChange, () => api.isVisible);
  // An element that leaves the document, as a hidden or moved panel does, forgets how far it was scrolled.
  const scrolled = useRef(new Map<Element, ScrollToOptions>());
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!visible) return;
    const restore = () => {
      if (!body.current?.isConnected) return;
      for (const [element, position] of scrolled.current) {
        if (!element.isConnected) scrolled.current.delete(element);
        else if (element.scrollTop === 0 && element.scrollLeft === 0) {
          element.scrollTo(position);
          // A list that has shrunk meanwhile stays at its top, and must hear that it is there.
          element.dispatchEvent(new Event("scroll"));
        }
      }
    };
    restore();
    const moves = containerApi.onDidLayoutChange(restore);
    return () => moves.dispose();
  }, [visible, containerApi]);

  return (
    <div
      ref={body}
      className="dock-body"
      data-panel={panel.id}
      onScrollCapture={({ target }) => {
        if (target instanceof Element) scrolled.current.set(target, { top: target.scrollTop, left: target.scrollLeft });
      }}
    >
      <PanelVisible value={visible}>
        <Fenced>
          <panel.Body />
        </Fenced>
      </PanelVisible>
    </div>
  );
}

/** Keeps a fault in one panel from blanking the window, and with it the buttons that resume the program. */
class Fenced extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null };

  static getDerivedStateFromError(fault: unknown) {
    return { fault: String(fault) };
  }

  override render() {
    if (this.state.fault === null) return this.props.children;
    return (
      <div className="pane">
        <Empty title="This panel could not be drawn">
          {this.state.fault}{" "}
          <button type="button" className="link" onClick={() => this.setState({ fault: null })}>
            Try again
          </button>
        </Empty>
      </div>
    );
  }
}
