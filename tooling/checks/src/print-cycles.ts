// `pnpm cycles [PACKAGE...]`: prints the import cycles that the tests forbid.
import { findCycles } from "./cycles.ts";
import { publishedPackages, readWorkspace, repository } from "./workspace.ts";

const workspace = readWorkspace(repository);
const ids = process.argv.slice(2);
const packages = publishedPackages(workspace).filter(({ id }): boolean => ids.length === 0 || ids.includes(id));
if (packages.length < ids.length) throw new Error(`name folders under packages/, not ${ids.join(" ")}`);
const cycles = packages.flatMap((owner): string[] => findCycles(workspace, owner));
console.log(cycles.join("\n\n") || "No cycles.");
if (cycles.length > 0) process.exitCode = 1;
