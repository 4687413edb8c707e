// The project's files, as a list and as a tree.

import { create } from "zustand";

import { commands, type ToolError } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import { fileName } from "../text/format.ts";

interface Files {
  /** Null until they have been listed. */
  files: readonly string[] | null;
  javaFilesByName: ReadonlyMap<string, string[]>;
  error: ToolError | null;
}

export const useFiles = create<Files>(() => ({ files: null, javaFilesByName: new Map(), error: null }));

export async function refreshFiles(): Promise<void> {
  const { output, error } = await send(commands.listProjectFiles, {});
  if (!output || output.files.join("\n") === useFiles.getState().files?.join("\n")) return useFiles.setState({ error });
  const javaFilesByName = new Map<string, string[]>();
  for (const file of output.files.filter((path) => path.endsWith(".java"))) {
    const name = fileName(file).slice(0, -".java".length);
    javaFilesByName.set(name, [...(javaFilesByName.get(name) ?? []), file]);
  }
  useFiles.setState({ files: output.files, javaFilesByName, error });
}

export function classNames(): string[] {
  return [...useFiles.getState().javaFilesByName.keys()];
}

export function topLevel(className: string): string {
  return className.replace(/(?<=[^.])\$[^.]*$/, "");
}

export function isProjectClass(className: string): boolean {
  const path = `${topLevel(className).replaceAll(".", "/")}.java`;
  const named = useFiles.getState().javaFilesByName.get(fileName(path).slice(0, -".java".length));
  return named?.some((file) => file.endsWith(path)) ?? false;
}
