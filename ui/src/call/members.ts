// The methods that a Java source declares.

import { javaLanguage } from "@codemirror/lang-java";

export interface Method {
  /** The binary name. */
  className: string;
  name: string;
  /** As written, without type arguments. */
  parameterTypes: string[];
  /** As written. */
  parameters: string;
  /** Its place in the text. */
  from: number;
  to: number;
}

type Syntax = ReturnType<typeof javaLanguage.parser.parse>["topNode"];

export function packageOf(text: string): string {
  const name = javaLanguage.parser.parse(text).topNode.getChild("PackageDeclaration")?.lastChild?.prevSibling;
  return name ? `${text.slice(name.from, name.to)}.` : "";
}

/** Of its classes and their member classes. Those of anonymous and local classes cannot be called. */
export function methodsOf(text: string): Method[] {
  const source = (node: Syntax | null) => (node ? text.slice(node.from, node.to) : "");
  const typeOf = (parameter: Syntax) => {
    const dimensions =
      source(parameter)
        .replace(/<.*>/s, "")
        .match(/\[\s*\]|\.\.\./g)?.length ?? 0;
    const type = parameter.getChild("Modifiers")?.nextSibling ?? parameter.firstChild;
    return source(type).replace(/<.*>|\[\s*\]/gs, "") + "[]".repeat(dimensions);
  };
  const within = (parent: Syntax, className: string, prefix: string): Method[] => {
    const found: Method[] = [];
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      const name = source(node.getChild("Definition"));
      if (node.name === "MethodDeclaration") {
        const list = node.getChild("FormalParameters");
        const parameters = [
          ...(list?.getChildren("FormalParameter") ?? []),
          ...(list?.getChildren("SpreadParameter") ?? []),
        ];
        found.push({
          className,
          name,
          parameterTypes: parameters.map(typeOf),
          parameters: source(list).replace(/\s+/g, " "),
          from: node.from,
          to: node.to,
        });
      } else if (/^(Class|Interface|Enum|Record)Declaration$/.test(node.name)) {
        found.push(...within(node, prefix + name, `${prefix}${name}$`));
      } else if (/^(Class|Interface|Enum|Record)Body(Declarations)?$/.test(node.name)) {
        found.push(...within(node, className, prefix));
      }
    }
    return found;
  };
  return within(javaLanguage.parser.parse(text).topNode, "", packageOf(text));
}
