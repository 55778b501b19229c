import { readFileSync } from "node:fs";
import type * as Ast from "oxc-parser";
import { parseSync, Visitor } from "oxc-parser";

export interface Import {
  specifier: string;
  /** Erased by the compiler. `import { type A }` is not: it still loads the module. */
  typeOnly: boolean;
}

/** The text of a string literal, or of a template without substitutions. */
function textOf(node: Ast.Node | null | undefined): string | undefined {
  if (node?.type === "Literal" && typeof node.value === "string") return node.value;
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0].value.raw;
  return undefined;
}

/** Every module a file names. A specifier computed at run time, such as a user's path, cannot be known. */
export function importsOf(file: string): Import[] {
  const { program, errors } = parseSync(file, readFileSync(file, "utf8"));
  if (errors.length > 0) throw new Error(`${file}: ${errors[0].message}`);

  const found: Import[] = [];
  const constants = new Map<string, string | undefined>();
  const add = (source: Ast.Node | null | undefined, typeOnly: boolean): void => {
    const specifier = source?.type === "Identifier" ? constants.get(source.name) : textOf(source);
    if (specifier !== undefined) found.push({ specifier, typeOnly });
  };
  new Visitor({
    VariableDeclarator({ id, init }: Ast.VariableDeclarator): void {
      if (id.type === "Identifier") constants.set(id.name, textOf(init));
    },
    ImportDeclaration: (node: Ast.ImportDeclaration): void => add(node.source, node.importKind === "type"),
    ExportAllDeclaration: (node: Ast.ExportAllDeclaration): void => add(node.source, node.exportKind === "type"),
    ExportNamedDeclaration: (node: Ast.ExportNamedDeclaration): void => add(node.source, node.exportKind === "type"),
    ImportExpression: (node: Ast.ImportExpression): void => add(node.source, false),
    TSImportType: (node: Ast.TSImportType): void => add(node.source, true),
    CallExpression({ callee, arguments: [source] }: Ast.CallExpression): void {
      if (callee.type === "Identifier" && callee.name === "require") add(source, false);
    },
  }).visit(program);
  return found;
}

export function isPath(specifier: string): boolean {
  return /^(\.|\/|file:)/.test(specifier);
}

/** "@scope/name/deep" gives "@scope/name". */
export function packageNameOf(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}
