import { File, FileCode, Folder } from "lucide-react";
import { useMemo, useState } from "react";

import { copyText } from "../controls/overlay.ts";
import { Pane } from "../controls/Pane.tsx";
import { Rows } from "../controls/Rows.tsx";
import { Empty, Problem } from "../controls/status.tsx";
import { useDocuments } from "./documents.ts";
import { useFiles } from "./files.ts";
import { openSource } from "./open.ts";
import { rowsOf, treeOf, type TreeRow } from "./tree.ts";

/** A project this small starts with all its folders open. */
const FEW_FILES = 40;

export function FilesPanel() {
  const { files, error } = useFiles();
  const active = useDocuments((documents) => documents.active);
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [picked, setPicked] = useState<{ key: string; during: string | null } | null>(null);
  const tree = useMemo(() => treeOf(files ?? []), [files]);
  const isSmall = (files?.length ?? 0) <= FEW_FILES;
  const rows = useMemo(
    () => rowsOf(tree, (path) => chosen.get(path) ?? (isSmall || Boolean(active?.startsWith(`${path}/`)))),
    [tree, chosen, isSmall, active],
  );
  const open = ({ key, expanded }: TreeRow, passive: boolean) =>
    expanded === undefined && openSource({ file: key, passive });

  return (
    <Pane title="Files">
      {error && <Problem error={error} />}
      {files?.length === 0 ? (
        <Empty title="This folder has no files">Open another project from the menu in the title bar.</Empty>
      ) : (
        <Rows
          label="The project's files"
          rows={rows}
          selected={picked?.during === active ? picked.key : active}
          onSelect={({ key }) => setPicked({ key, during: active })}
          onClick={(row) => open(row, true)}
          onOpen={(row) => open(row, false)}
          onToggle={({ key, expanded }) => setChosen(new Map(chosen).set(key, !expanded))}
          menu={({ key }) => [{ title: "Copy the path", keys: ["Mod+C"], run: () => copyText(key) }]}
        >
          {({ key, name, expanded }) => {
            const isJava = name.endsWith(".java");
            const Icon = expanded !== undefined ? Folder : isJava ? FileCode : File;
            return (
              <>
                <Icon className="toned" data-tone={isJava ? "busy" : "plain"} />
                <span className="clipped" title={key}>
                  {name}
                </span>
              </>
            );
          }}
        </Rows>
      )}
    </Pane>
  );
}
