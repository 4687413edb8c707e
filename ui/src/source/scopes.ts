// Going to a file, a class or the handler of a URL, from the palette.

import { Box, File, Globe } from "lucide-react";

import { commands } from "../backend/bindings.ts";
import { send } from "../backend/useCommand.ts";
import type { Found, Scope } from "../layout/scopes.ts";
import { fileName, memberName } from "../text/format.ts";
import { best } from "../text/match.ts";
import { useDocuments } from "./documents.ts";
import { classNames, refreshFiles, useFiles } from "./files.ts";
import { openSource } from "./open.ts";

const RELIST_MILLIS = 3_000;
let listedAt = 0;

/** "Pricing:35" names a line too. */
function withLine(query: string): [string, number | null] {
  const [, name = query, line] = /^(.*):(\d*)$/.exec(query) ?? [];
  return [name, line ? Number(line) : null];
}

async function currentFiles(): Promise<readonly string[]> {
  if (Date.now() - listedAt > RELIST_MILLIS) {
    listedAt = Date.now();
    await refreshFiles();
  }
  return useFiles.getState().files ?? [];
}

function foundFile(icon: Found["icon"], title: string, file: string, line: number | null): Found {
  return { icon, title, detail: file.slice(0, -fileName(file).length - 1), run: () => openSource({ file, line }) };
}

async function findFiles(query: string, most: number): Promise<Found[]> {
  const [name, line] = withLine(query);
  const open = useDocuments.getState().sources.flatMap(({ file, origin }) => (file ? origin : []));
  const files = [...new Set([...open.toReversed(), ...(await currentFiles())])];
  const found = best(name, files, name.includes("/") ? (file) => file : fileName, most);
  return found.map((file) => foundFile(File, fileName(file), file, line));
}

async function findClasses(query: string, most: number): Promise<Found[]> {
  const [name, line] = withLine(query);
  await currentFiles();
  const own = best(name, classNames(), (each) => each, most).flatMap((each) =>
    useFiles
      .getState()
      .javaFilesByName.get(each)!
      .map((file) => foundFile(Box, each, file, line)),
  );
  if (!/^[\p{L}\d_$]+(\.[\p{L}\d_$]+)+$/u.test(name)) return own;
  const detail = "in the project, a library or the JDK";
  return [{ icon: Box, title: name, detail, run: () => openSource({ className: name, line }) }, ...own];
}

async function findUrls(query: string, most: number): Promise<Found[]> {
  const [, method, path] = /^(?:(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\s+)?(.*)$/i.exec(query) ?? [];
  const { output, error } = await send(commands.searchHttpUrl, { method, path, limit: most });
  if (error) return [{ icon: Globe, title: error.message, disabled: true, run: () => {} }];
  return (output?.items ?? []).map((mapping) => ({
    icon: Globe,
    title: `${mapping.method} ${mapping.path}`,
    detail: memberName(mapping),
    run: () =>
      openSource({ ...(mapping.file ? { file: mapping.file } : { className: mapping.className }), line: mapping.line }),
  }));
}

export const SCOPES: Scope[] = [
  { name: "Files", hint: "A file's name or path, and :line if you like", order: 1, inAll: () => true, find: findFiles },
  {
    name: "Classes",
    hint: "A class of the project, or any class with its package",
    order: 2,
    inAll: () => false,
    find: findClasses,
  },
  {
    name: "URLs",
    hint: "Part of a path, or a URL such as GET /orders/7",
    order: 3,
    inAll: (query) => query.includes("/"),
    find: findUrls,
  },
];
