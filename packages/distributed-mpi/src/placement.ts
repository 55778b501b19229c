import { existsSync, readFileSync } from "node:fs";
import { availableParallelism, hostname } from "node:os";

/** Where a rank runs. */
export interface Place {
  readonly host: string;
  /** The cores that the launcher allows it, as the kernel lists them, and their number. */
  readonly allowed: string;
  readonly cores: number;
}

const STATUS = "/proc/self/status";

export function ownPlace(): Place {
  const status = existsSync(STATUS) ? readFileSync(STATUS, "utf8") : "";
  const allowed = /^Cpus_allowed_list:\s*(.*)$/m.exec(status)?.[1] ?? "";
  return { host: hostname(), allowed, cores: availableParallelism() };
}

/** A rank's number among those on its machine. */
export function localRankOf(places: readonly Place[], rank: number): number {
  return places.slice(0, rank).filter(({ host }: Place): boolean => host === places[rank].host).length;
}

/** Ranks that are allowed the same cores get equal parts of them, since each step waits for the slowest. */
export function threadsOf(places: readonly Place[], rank: number): number {
  const own = places[rank];
  const sharers = places.filter(({ host, allowed }: Place): boolean => host === own.host && allowed === own.allowed);
  return Math.max(1, Math.floor(own.cores / sharers.length));
}

/** How many threads all ranks on rank 0's machine run together. */
export function threadsOnFirstHost(places: readonly Place[]): number {
  const add = (sum: number, { host }: Place, rank: number): number =>
    sum + (host === places[0].host ? threadsOf(places, rank) : 0);
  return places.reduce(add, 0);
}
