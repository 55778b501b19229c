import { checkOptions, is } from "@kindling/tensor/internal";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { Logbook, LoggedReading } from "./logbook.ts";

export interface MonitorOptions {
  /** The `stamp` of the last reading that the caller took, so that it gets each one once. */
  readonly after?: number;
  /** Passes over a value that training logged. */
  readonly validationOnly?: boolean;
  /** Whether a name that is never logged is an error, the default, or a warning. */
  readonly strict?: boolean;
  /** Who is asking, for that message. */
  readonly owner?: string;
}

const RULES = {
  after: is.whole(0).default(0),
  validationOnly: is.boolean.default(false),
  strict: is.boolean.default(true),
  owner: is.text.default("A callback"),
};

/** The newest reading under a name, unless the caller has had it. */
export type Monitor = (name: string, options?: MonitorOptions) => Promise<LoggedReading | null>;

/** A value counts as missing only once `allLoopsHaveRun`, as any of them could log it. */
export function monitorOf(logs: Logbook, strategy: Strategy, allLoopsHaveRun: () => boolean): Monitor {
  const read: Monitor = async (name, options) => {
    const { after, validationOnly, strict, owner } = checkOptions("monitor", options, RULES);
    // Validation's values are all in already, while one from training may still be on the device.
    if (!validationOnly && logs.latest.get(name)?.loop !== "eval") await logs.flush();
    const reading = logs.latest.get(name);
    if (reading) return reading.stamp === after || (validationOnly && reading.loop !== "eval") ? null : reading;
    if (!allLoopsHaveRun()) return null;
    const logged = [...logs.latest.keys()].map((each) => `"${each}"`).join(", ") || "none";
    const message = `${owner} monitors "${name}", which has not been logged. The logged values are: ${logged}.`;
    if (strict) throw new Error(message);
    logs.warnOnce(message);
    return null;
  };
  // Rank 0 reads for all, since another rank may have logged another value, or none.
  return async (name, options) => strategy.broadcast(strategy.rank === 0 ? await read(name, options) : null);
}
