import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { type Package, readWorkspace } from "@kindling/checks/workspace";
import MarkdownIt, { type Token } from "markdown-it";

const markdown = new MarkdownIt({ html: true });

/** The manual's pages, as paths from `root`: those at the top, those in docs/ and its reference, and every package's README. */
export function findPages(root: string): string[] {
  const folders = [root, join(root, "docs"), join(root, "docs/reference")].filter(existsSync);
  const pages = folders.flatMap((folder: string): string[] =>
    readdirSync(folder)
      .filter((name: string): boolean => name.endsWith(".md"))
      .map((name: string): string => join(folder, name)),
  );
  const readmes = readWorkspace(root).packages.map(({ folder }: Package): string => join(folder, "README.md"));
  return [...pages, ...readmes.filter(existsSync)].map((path: string): string => relative(root, path));
}

export function parsePage(path: string): Token[] {
  return markdown.parse(readFileSync(path, "utf8"), {});
}
