import { join } from "node:path";
import type { Token } from "markdown-it";
import { findPages, parsePage } from "./pages.ts";

/** A block of code in the manual. */
export interface Sample {
  page: string;
  /** The line of its opening fence. */
  line: number;
  code: string;
}

/** Each `ts` block is a whole program. Tooling is left out, since its packages cannot be installed. */
export function findSamples(root: string, language: "ts" | "sh" = "ts"): Sample[] {
  const pages = findPages(root).filter((path: string): boolean => !path.startsWith("tooling"));
  return pages.flatMap((page: string): Sample[] =>
    parsePage(join(root, page)).flatMap(({ type, info, content, map }: Token): Sample[] => {
      if (type !== "fence" || !map) return [];
      const line = map[0] + 1;
      if (/^(ts.|typescript)/.test(info)) throw new Error(`${page}:${line}: mark the block "ts", so that it runs`);
      return info === language ? [{ page, line, code: content }] : [];
    }),
  );
}

/** The first sample of the README. */
export function findQuickStart(root: string): string {
  const sample = findSamples(root).find(({ page }: Sample): boolean => page === "README.md");
  if (!sample) throw new Error("README.md has no quick start");
  return sample.code;
}
