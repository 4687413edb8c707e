// A menu at a point of the window.

import { type KeyboardEvent, useState } from "react";

import { keyLabel } from "../layout/keys.ts";
import { Modal } from "./Dialog.tsx";
import { moveByKey } from "./listKeys.ts";
import { closeModal, openModal } from "./overlay.ts";

export interface MenuItem {
  title: string;
  keys?: readonly string[];
  run: () => unknown;
}

/** Items that do not apply can be written as `condition && item`. */
export type MenuItems = readonly (MenuItem | false | null | undefined)[];

const WIDTH = 290;
const ITEM_HEIGHT = 24;

export function openMenu(at: { clientX: number; clientY: number } | Element, given: MenuItems): void {
  const items = given.filter((item) => !!item);
  const box = at instanceof Element ? at.getBoundingClientRect() : { left: at.clientX, bottom: at.clientY };
  const left = Math.max(4, Math.min(box.left, innerWidth - WIDTH - 4));
  const top = Math.max(4, Math.min(box.bottom + 2, innerHeight - items.length * ITEM_HEIGHT - 14));
  if (items.length > 0) openModal(<Menu items={items} left={left} top={top} />);
}

function Menu({ items, left, top }: { items: MenuItem[]; left: number; top: number }) {
  const [active, setActive] = useState(0);
  const choose = (item: MenuItem | undefined) => {
    closeModal();
    item?.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return moveByKey(event, active, items.length, setActive);
    event.preventDefault();
    choose(items[active]);
  };
  return (
    <Modal label="Menu" className="menu" style={{ left, top, width: WIDTH }} fleeting>
      <div role="menu" tabIndex={0} aria-activedescendant={`menu-${active}`} data-autofocus onKeyDown={onKeyDown}>
        {items.map((item, index) => (
          <div
            key={index}
            id={`menu-${index}`}
            role="menuitem"
            className="line"
            data-active={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => choose(item)}
          >
            <span className="clipped fill">{item.title}</span>
            {item.keys?.[0] && <kbd>{keyLabel(item.keys[0])}</kbd>}
          </div>
        ))}
      </div>
    </Modal>
  );
}
