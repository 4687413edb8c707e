// Putting the method under the editor's caret in the form.

import { focusPanel } from "../layout/panels.ts";
import { findSource } from "../source/documents.ts";
import { editDraft } from "./draft.ts";
import { methodsOf } from "./members.ts";
import { takeMethod, testClasses } from "./offers.ts";
import { refuse } from "./sending.ts";

async function takeMethodAtCaret(): Promise<void> {
  const source = findSource();
  if (!source) return;
  const { doc, selection } = source.state;
  const line = doc.lineAt(selection.main.head);
  const methods = methodsOf(doc.toString());
  const method = methods.find(({ from, to }) => from <= line.to && to >= line.from);
  const testClass = (await testClasses()).find(
    ({ file, className }) => file === source.origin && (!method || className === method.className),
  );
  if (testClass) {
    const test = testClass.methods.find(({ name }) => name === method?.name)?.test ?? testClass.className;
    editDraft({ kind: "test", test });
  } else if (method) void takeMethod(method, methods);
  else refuse("The caret is in no method. Put it in one, or pick a method here.");
  // The form is in the document only once React has drawn it.
  setTimeout(() => focusPanel("call"));
}

export const AT_CARET = {
  title: "Set up a call of the method or test at the caret",
  keys: ["Mod+Shift+F10"],
  enabled: () => findSource()?.origin.endsWith(".java") === true,
  run: takeMethodAtCaret,
};
