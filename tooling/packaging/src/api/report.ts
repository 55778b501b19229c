import {
  isClassDeclaration,
  isImportTypeNode,
  isInterfaceDeclaration,
  isVariableDeclaration,
  type Node,
  SyntaxKind,
} from "typescript/ast";
import { descendants, type Item, type Surface } from "./surface.ts";

const WIDTH = 120;

/** The API as text that reads well in a diff: sorted, without comments, and with a line for each signature. */
export function formatReport({ owner, items, reexports, modules }: Surface): string {
  const sorted = items.toSorted((a: Item, b: Item): number => a.name.localeCompare(b.name, "en"));
  const section = (exported: boolean): string[] =>
    sorted.filter((item: Item): boolean => item.exported === exported).flatMap(formatItem);
  const sections: [string, string[]][] = [
    ["Exports", section(true)],
    ...[...reexports.keys()]
      .sort()
      .map((from: string): [string, string[]] => [`Exports from ${from}`, wrap(reexports.get(from) ?? [])]),
    ["Not exported, but part of the types above", section(false)],
    ...[...modules].map(([text, names]: [string, string[]]): [string, string[]] => [`Members of ${text}`, wrap(names)]),
  ];
  return [
    `// The public API of ${owner.manifest.name}. \`pnpm api-report\` writes this file.\n`,
    ...sections
      .filter(([, lines]: [string, string[]]): boolean => lines.length > 0)
      .map(([title, lines]: [string, string[]]): string => `// ${title}\n${lines.join("\n")}\n`),
  ].join("\n");
}

/** The exports that have no TSDoc. */
export function undocumented({ items }: Surface): string[] {
  return items.filter(({ exported, documented }: Item): boolean => exported && !documented).map(nameOf);
}

/** What has `any` in its type, whether written or inferred. */
export function usingAny({ items }: Surface): string[] {
  const isAny = ({ kind }: Node): boolean => kind === SyntaxKind.AnyKeyword;
  return items.filter(({ declarations }: Item): boolean => declarations.flatMap(descendants).some(isAny)).map(nameOf);
}

function nameOf({ name }: Item): string {
  return name;
}

function formatItem({ name, declarations }: Item): string[] {
  return declarations.map((node: Node): string =>
    formatDeclaration(node).replace(
      /\b(class|interface|type|function|const|op) [\w$]+/,
      (_: string, kind: string): string => `${kind} ${name}`,
    ),
  );
}

function formatDeclaration(node: Node): string {
  if (isClassDeclaration(node) || isInterfaceDeclaration(node)) {
    const header = oneLine(node.getSourceFile().text.slice(node.getStart(), node.members.pos));
    const members = [...node.members]
      .map((member: Node): string => oneLine(member.getText()))
      .filter((member: string): boolean => !/^(#|private (?!constructor))/.test(member));
    return members.length === 0 ? `${header}}` : `${[header, ...members].join("\n  ")}\n}`;
  }
  if (!isVariableDeclaration(node)) return oneLine(node.getText());
  // An op's other type arguments repeat its signature, as its implementations see it.
  const { name, type } = node;
  const signature =
    type && isImportTypeNode(type) && type.qualifier?.getText() === "Dispatched" && type.typeArguments?.[0];
  if (!signature) return `const ${oneLine(node.getText())}`;
  return `op ${name.getText()}: ${oneLine(signature.getText()).replace(/ \| undefined(?=[;,)\]]| \})/g, "")}`;
}

function oneLine(text: string): string {
  return text
    .replace(/\/\*\*.*?\*\/|import\("[^"]*"\)\./gs, "")
    .replace(/^(export )?(declare )?|;$/g, "")
    .replace(/\s+/g, " ")
    .replaceAll("; }", " }");
}

function wrap(names: string[]): string[] {
  const lines = names
    .toSorted()
    .join(" ")
    .match(new RegExp(`\\S.{0,${WIDTH - 1}}(?= |$)`, "g"));
  return lines ?? [];
}
