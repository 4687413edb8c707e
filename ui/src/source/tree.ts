// Paths as the rows of a tree. A folder that holds only a folder shares its row, as packages do in an IDE.

export interface TreeRow {
  /** Its path. */
  key: string;
  name: string;
  depth: number;
  expanded?: boolean;
}

export interface Folder {
  folders: Map<string, Folder>;
  files: string[];
}

export function treeOf(paths: readonly string[]): Folder {
  const root: Folder = { folders: new Map(), files: [] };
  for (const path of paths) {
    const names = path.split("/");
    const file = names.pop()!;
    let folder = root;
    for (const name of names) {
      if (!folder.folders.has(name)) folder.folders.set(name, { folders: new Map(), files: [] });
      folder = folder.folders.get(name)!;
    }
    folder.files.push(file);
  }
  return root;
}

export function rowsOf(root: Folder, isOpen: (path: string) => boolean): TreeRow[] {
  const rows: TreeRow[] = [];
  const add = (parent: Folder, prefix: string, depth: number) => {
    for (let [name, folder] of parent.folders) {
      while (folder.files.length === 0 && folder.folders.size === 1) {
        const [inner, only] = [...folder.folders][0]!;
        [name, folder] = [`${name}/${inner}`, only];
      }
      const key = prefix + name;
      rows.push({ key, name, depth, expanded: isOpen(key) });
      if (isOpen(key)) add(folder, `${key}/`, depth + 1);
    }
    for (const name of parent.files) rows.push({ key: prefix + name, name, depth });
  };
  add(root, "", 0);
  return rows;
}
