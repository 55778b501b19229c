import { join } from "node:path";
import { type CallSignatureDeclaration, SyntaxKind } from "typescript/ast";
import {
  API,
  type Checker,
  type Signature,
  SignatureKind,
  SymbolFlags,
  type Symbol as TsSymbol,
} from "typescript/sync";

/** The table of layers has a section for each file or folder of `nn`'s `layers`. Those not named here come first. */
const SECTIONS: Readonly<Record<string, RegExp>> = {
  Convolution: /^conv/,
  "Pooling and resampling": /^pool/,
  Normalisation: /norm$/,
  Activations: /^activation/,
  Attention: /^transformer/,
  Recurrent: /^recurrent/,
  Losses: /^loss/,
};
const FIRST_SECTION = "Basic";

/** Markdown tables of the classes that `nn` exports, from their types and comments. */
export function tablesOfLayers(root: string): string {
  const api = new API();
  try {
    const entry = join(root, "packages/nn/src/index.ts");
    const program = api.createProgram([entry], { strict: true, customConditions: ["@kindling/source"] });
    const { checker } = program.getProject();
    const rows = new Map([FIRST_SECTION, ...Object.keys(SECTIONS)].map((title): [string, string[]] => [title, []]));
    for (const exported of checker.getExportsOfModule(checker.getSymbolOfSourceFile(entry) as TsSymbol)) {
      const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const file = symbol.declarations[0].resolve()?.getSourceFile().fileName ?? "";
      const place = /\/nn\/src\/layers\/([\w-]+)/.exec(file)?.[1];
      const row = place && rowOf(checker, symbol);
      if (row) rows.get(Object.keys(SECTIONS).find((title) => SECTIONS[title].test(place)) ?? FIRST_SECTION)?.push(row);
    }
    const head = "| Layer | `forward` | Is |\n| - | - | - |\n";
    return [...rows].map(([title, lines]): string => `\n## ${title}\n\n${head}${lines.sort().join("")}`).join("");
  } finally {
    api.close();
  }
}

/** Undefined for what is no class. */
function rowOf(checker: Checker, symbol: TsSymbol): string | undefined {
  const constructors = checker.getSignaturesOfType(checker.getTypeOfSymbol(symbol), SignatureKind.Construct);
  if (constructors.length === 0) return undefined;
  const forward = checker.getPropertyOfType(checker.getReturnTypeOfSignature(constructors[0]), "forward");
  const calls = forward ? checker.getSignaturesOfType(checker.getTypeOfSymbol(forward), SignatureKind.Call) : [];
  const resultOf = (call: Signature): string => {
    const result = checker.typeToString(checker.getReturnTypeOfSignature(call));
    return result === "Tensor" ? "" : ` → ${result.replaceAll(/: Tensor\b(?![ [])/g, "")}`;
  };
  const cells = [
    constructors.map((each): string => `\`${symbol.name}(${argumentsOf(checker, each)})\``).join(", "),
    calls.map((call): string => `\`(${argumentsOf(checker, call)})${resultOf(call)}\``).join(", "),
    symbol.getDocumentationComment(checker).split("\n\n")[0].replaceAll("\n", " "),
  ];
  return `| ${cells.map((cell): string => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;
}

/** Names only. An object of options is spelt out. */
function argumentsOf(checker: Checker, signature: Signature): string {
  const declaration = checker.signatureToSignatureDeclaration(signature, SyntaxKind.CallSignature);
  return (declaration as CallSignatureDeclaration).parameters
    .flatMap(({ name, dotDotDotToken, questionToken }, i): string | string[] => {
      const text = "text" in name ? name.text : "options";
      if (!/options|masks/i.test(text)) return `${dotDotDotToken ? "..." : ""}${text}${questionToken ? "?" : ""}`;
      const options = checker.getPropertiesOfType(checker.getNonNullableType(checker.getParameterType(signature, i)));
      return options.length > 0 ? `{ ${options.map((option): string => option.name).join(", ")} }` : [];
    })
    .join(", ");
}
