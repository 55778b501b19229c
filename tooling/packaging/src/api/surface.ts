import { join } from "node:path";
import { contains, type Package } from "@kindling/checks/workspace";
import { isIdentifier, isImportTypeNode, type Node, SyntaxKind } from "typescript/ast";
import {
  API,
  type Checker,
  ModuleKind,
  type NodeHandle,
  type Program,
  SymbolFlags,
  type Symbol as TsSymbol,
} from "typescript/sync";

/** Something that users of a package can name, or meet in the type of what they name. */
export interface Item {
  /** As users write it, such as "init.zeros". */
  name: string;
  exported: boolean;
  declarations: Node[];
  documented: boolean;
}

/** A package's public API, read from its built declarations. */
export interface Surface {
  owner: Package;
  items: Item[];
  /** Names that are handed on from other packages, by package. */
  reexports: Map<string, string[]>;
  /** The exports of each module that a type names with `typeof import(...)`, by that text. */
  modules: Map<string, string[]>;
}

export function readSurfaces(packages: readonly Package[]): Surface[] {
  const api = new API();
  try {
    const program = api.createProgram(
      packages.flatMap(entriesOf).map(({ file }: Entry): string => file),
      {
        module: ModuleKind.NodeNext,
        strict: true,
      },
    );
    return packages.map((owner: Package): Surface => new SurfaceReader(program, packages, owner).read());
  } finally {
    api.close();
  }
}

interface Entry {
  /** Empty for the main entry. */
  prefix: string;
  file: string;
}

function entriesOf({ folder, manifest }: Package): Entry[] {
  return Object.entries(manifest.exports as Record<string, { types?: string }>).flatMap(
    ([subpath, { types }]: [string, { types?: string }]): Entry[] =>
      types && subpath !== "./internal"
        ? [{ prefix: subpath === "." ? "" : `${subpath.slice(2)}/`, file: join(folder, types) }]
        : [],
  );
}

export function descendants(node: Node): Node[] {
  const found: Node[] = [];
  const visit = (child: Node): void => {
    found.push(child);
    child.forEachChild(visit);
  };
  node.forEachChild(visit);
  return found;
}

const DECLARED =
  SymbolFlags.Class |
  SymbolFlags.Interface |
  SymbolFlags.TypeAlias |
  SymbolFlags.Function |
  SymbolFlags.BlockScopedVariable;

class SurfaceReader {
  readonly #program: Program;
  readonly #checker: Checker;
  readonly #packages: readonly Package[];
  readonly #surface: Surface;
  readonly #seen = new Set<TsSymbol>();

  constructor(program: Program, packages: readonly Package[], owner: Package) {
    this.#program = program;
    this.#checker = program.getProject().checker;
    this.#packages = packages;
    this.#surface = { owner, items: [], reexports: new Map(), modules: new Map() };
  }

  read(): Surface {
    for (const { prefix, file } of entriesOf(this.#surface.owner)) {
      const module = this.#program.getSourceFile(file) && this.#checker.getSymbolOfSourceFile(file);
      if (!module) throw new Error(`${file} is missing; run \`pnpm build\``);
      this.#addExports(module, prefix);
    }
    // The list grows as it is walked.
    for (const { declarations } of this.#surface.items) this.#addReferenced(declarations.flatMap(descendants));
    return this.#surface;
  }

  #addExports(module: TsSymbol, prefix: string): void {
    const { owner, reexports } = this.#surface;
    for (const exported of this.#checker.getExportsOfModule(module)) {
      const [name, symbol] = [prefix + exported.name, this.#resolve(exported)];
      const home = this.#homeOf(symbol);
      if (home !== owner) {
        const from = home?.manifest.name ?? "outside packages";
        reexports.set(from, [...(reexports.get(from) ?? []), name]);
      } else if (symbol.flags & DECLARED) this.#add(symbol, name, true);
      else this.#addExports(symbol, `${name}.`);
    }
  }

  /** A type that is not exported still breaks users when it changes. */
  #addReferenced(nodes: Node[]): void {
    for (const found of this.#checker.getSymbolAtLocation(nodes.filter(isIdentifier))) {
      const symbol = found && this.#resolve(found);
      if (!symbol || !(symbol.flags & DECLARED) || this.#seen.has(symbol)) continue;
      if (this.#homeOf(symbol) === this.#surface.owner) this.#add(symbol, symbol.name, false);
    }
    for (const node of nodes.filter(isImportTypeNode)) {
      if (node.qualifier) continue;
      const members = this.#checker.getPropertiesOfType(this.#checker.getTypeAtLocation(node));
      this.#surface.modules.set(
        node.getText(),
        members.map(({ name }: TsSymbol): string => name),
      );
    }
  }

  #add(symbol: TsSymbol, name: string, exported: boolean): void {
    this.#seen.add(symbol);
    const declarations = symbol.declarations.flatMap((handle: NodeHandle): Node | Node[] => handle.resolve() ?? []);
    // Options are documented one by one, so a comment on a member counts for an interface.
    const documented =
      symbol.getDocumentationComment(this.#checker) !== "" ||
      declarations.some(
        (node: Node): boolean => node.kind === SyntaxKind.InterfaceDeclaration && node.getText().includes("/**"),
      );
    this.#surface.items.push({ name, exported, declarations, documented });
  }

  #resolve(symbol: TsSymbol): TsSymbol {
    return symbol.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  #homeOf({ declarations: [first] }: TsSymbol): Package | undefined {
    const file = first?.resolve()?.getSourceFile().fileName ?? "";
    return this.#packages.find((candidate: Package): boolean => contains(candidate, file));
  }
}
