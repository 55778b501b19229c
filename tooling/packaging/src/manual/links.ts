import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import type { Token } from "markdown-it";
import { findPages, parsePage } from "./pages.ts";

/** One line for each relative link or image in the manual that leads to no file or no heading. */
export function checkLinks(root: string): string[] {
  const problems: string[] = [];
  for (const page of findPages(root)) {
    for (const link of parsePage(join(root, page)).flatMap(linksIn)) {
      if (URL.canParse(link)) continue;
      const [path, anchor] = link.split("#").map(decodeURIComponent);
      const target = path === "" ? join(root, page) : join(root, dirname(page), path);
      if (!existsSync(target)) problems.push(`${page}: "${link}" leads to no file`);
      else if (anchor && target.endsWith(".md") && !anchorsOf(target).includes(anchor)) {
        problems.push(`${page}: "${link}" leads to no heading`);
      }
    }
  }
  return problems;
}

function linksIn(token: Token): string[] {
  if (token.type.startsWith("html")) {
    return [...token.content.matchAll(/\b(?:href|src)="(.*?)"/g)].map(([, link]: string[]): string => link);
  }
  const link = token.attrGet("href") ?? token.attrGet("src");
  return link === null ? (token.children ?? []).flatMap(linksIn) : [String(link)];
}

/** The anchors that GitHub gives the page's headings. */
function anchorsOf(path: string): string[] {
  const slugger = new Slugger();
  return parsePage(path)
    .filter((_: Token, i: number, all: Token[]): boolean => all[i - 1]?.type === "heading_open")
    .map(({ children }: Token): string =>
      slugger.slug((children ?? []).map(({ content }: Token): string => content).join("")),
    );
}
