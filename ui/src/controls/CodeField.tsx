import { EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder as hint } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";

import { codeLook, editing, readOnly } from "./code.ts";

interface Props {
  label: string;
  value: string;
  /** Without it the field is read-only. */
  onChange?: (value: string) => void;
  /** Called for Enter. Shift+Enter then breaks the line. */
  onSubmit?: () => void;
  /** A language and the like. The editor is made anew when this changes, so keep it constant. */
  extensions?: Extension;
  placeholder?: string;
  className?: string;
}

/** A form field that holds code. */
export function CodeField({ label, value, onChange, onSubmit, extensions, placeholder, className = "" }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const editable = onChange !== undefined;
  const currentValue = useEffectEvent(() => value);
  const changed = useEffectEvent((text: string) => text !== value && onChange?.(text));
  const submit = useEffectEvent(() => {
    onSubmit?.();
    return onSubmit !== undefined;
  });

  useEffect(() => {
    const state = EditorState.create({
      doc: currentValue(),
      extensions: [
        Prec.high(keymap.of([{ key: "Enter", run: () => submit() }])),
        extensions ?? [],
        codeLook(label),
        editing,
        editable ? [] : readOnly,
        placeholder ? hint(placeholder) : [],
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
      ],
    });
    const made = new EditorView({ state, parent: holder.current! });
    view.current = made;
    return () => made.destroy();
  }, [label, extensions, placeholder, editable]);

  useEffect(() => {
    const shown = view.current!.state.doc;
    if (shown.toString() === value) return;
    const insert = view.current!.state.toText(value);
    view.current!.dispatch({ changes: { from: 0, to: shown.length, insert }, selection: { anchor: insert.length } });
  }, [value]);

  return <div ref={holder} className={`code-field ${className}`} />;
}
