import { relative, sep } from "node:path";
import { alg, Graph } from "@dagrejs/graphlib";
import { importsOf } from "./imports.ts";
import { follow, PLATFORMS } from "./resolution.ts";
import { RULES } from "./rules.ts";
import { contains, type Package, scriptsUnder, type Workspace } from "./workspace.ts";

/**
 * The run-time import cycles in a package's source, each with one import for each of its links. At every depth, a
 * folder counts as one part beside the files that lie next to it. Files alone may form a cycle, unless a rule forbids it.
 */
export function findCycles(workspace: Workspace, owner: Package): string[] {
  const source = `${owner.folder}${sep}src`;
  const nameOf = (file: string): string => relative(source, file).replaceAll(sep, "/");
  const graph = new Graph();
  for (const file of scriptsUnder(source)) {
    for (const target of loadedBy(workspace, file)) {
      if (target === file || !contains(owner, target)) continue;
      const [from, to] = [nameOf(file), nameOf(target)];
      graph.setEdge(partOf(from, to), partOf(to, from), `${from} imports ${to}`);
    }
  }
  const isForbidden = (parts: string[]): boolean =>
    RULES[owner.id]?.noFileCycles === true || parts.some((part: string): boolean => part.endsWith("/"));
  return alg
    .findCycles(graph)
    .filter(isForbidden)
    .map((parts: string[]): string => {
      const cycle = graph.filterNodes((part: string): boolean => parts.includes(part));
      const links = cycle.edges().map((edge): string => `\n  ${cycle.edge(edge)}`);
      return `${owner.id}: a cycle joins ${parts.sort().join(", ")}${links.sort().join("")}`;
    });
}

function loadedBy(workspace: Workspace, file: string): string[] {
  return importsOf(file).flatMap(({ specifier, typeOnly }): string[] =>
    typeOnly ? [] : PLATFORMS.map((platform): string => follow(workspace, file, specifier, platform)),
  );
}

/** The outermost folder that holds `path` but not `other`, or else the file itself. */
function partOf(path: string, other: string): string {
  let end = path.indexOf("/") + 1;
  while (end > 0 && other.startsWith(path.slice(0, end))) end = path.indexOf("/", end) + 1;
  return end > 0 ? path.slice(0, end) : path;
}
