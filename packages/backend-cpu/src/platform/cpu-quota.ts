import { readFileSync } from "node:fs";
import { posix } from "node:path";

/**
 * How many cores' worth of time Linux's control groups allow this process, or Infinity. It is rounded down, since
 * threads that outrun the quota are all stopped together. Node 20's `availableParallelism` does not look.
 */
export function cpuQuota(root: string = "/"): number {
  const read = (...path: string[]): string => readOrEmpty(posix.join(root, ...path));
  const groups = read("proc/self/cgroup");
  let cores = Infinity;
  for (const mount of read("proc/self/mountinfo").matchAll(/^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup(2?) \S* (\S+)$/gm)) {
    const [, top, mountPoint, version2, controllers] = mount.map(unescapeOctal);
    if (!version2 && !controllers.split(",").includes("cpu")) continue;
    const group = groups.match(version2 ? /^0::(.+)$/m : /^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(.+)$/m)?.[1];
    // A container's mount shows only the groups from its own down.
    if (!group || !`${group}/`.startsWith(posix.join(top, "/"))) continue;
    const names = group.slice(top.length).split("/");
    if (names.includes("..")) continue;
    // Every ancestor's limit holds too.
    for (let depth = 0; depth <= names.length; depth++) {
      const file = (name: string): string => read(mountPoint, ...names.slice(0, depth), name);
      const limit = version2 ? file("cpu.max").split(" ") : [file("cpu.cfs_quota_us"), file("cpu.cfs_period_us")];
      const [quota, period] = limit.map(Number);
      if (quota > 0 && period > 0) cores = Math.min(cores, Math.max(1, Math.floor(quota / period)));
    }
  }
  return cores;
}

/** Other systems lack these files, and Node's permission model may refuse them. */
function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function unescapeOctal(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, code: string): string => String.fromCharCode(Number.parseInt(code, 8)));
}
