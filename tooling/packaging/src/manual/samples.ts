import { join } from "node:path";
import { findPages, parsePage } from "./pages.ts";

/** A TypeScript block of the manual, which is a whole program. */
export interface Sample {
  page: string;
  /** The line of its opening fence. */
  line: number;
  code: string;
  /** False for a block marked `no-run`, which is only type-checked. */
  runs: boolean;
}

/** Tooling is left out, since its packages cannot be installed. */
export function findSamples(root: string): Sample[] {
  const samples: Sample[] = [];
  for (const page of findPages(root).filter((path: string): boolean => !path.startsWith("tooling"))) {
    for (const { type, info, content, map } of parsePage(join(root, page))) {
      if (type !== "fence" || !map || !/^(ts|typescript)\b/.test(info)) continue;
      const line = map[0] + 1;
      if (info !== "ts" && info !== "ts no-run") {
        throw new Error(`${page}:${line}: mark the block "ts" or "ts no-run", not "${info}"`);
      }
      samples.push({ page, line, code: content, runs: info === "ts" });
    }
  }
  return samples;
}

/** The first sample of the README. */
export function findQuickStart(root: string): string {
  const sample = findSamples(root).find(({ page }: Sample): boolean => page === "README.md");
  if (!sample) throw new Error("README.md has no quick start");
  return sample.code;
}
