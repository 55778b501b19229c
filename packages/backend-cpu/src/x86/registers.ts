import type { FlatFunction } from "./flatten.ts";

/** The operations between which a variable must be kept, and what it would cost to keep it in memory. */
interface Lifetime {
  readonly variable: number;
  first: number;
  last: number;
  cost: number;
}

/** A value in memory can be read as an operand at almost no cost, but setting it delays its readers. */
const COSTS = { read: 1, write: 4, loop: 8 };

export function lifetimesOf({ operations, types, parameterCount, loops }: FlatFunction): Lifetime[] {
  const weights = new Float64Array(operations.length).fill(1);
  /** For each operation, the loops around it, outermost first. */
  const around: (readonly (readonly [number, number])[])[] = new Array(operations.length).fill([]);
  for (const loop of loops.toReversed()) {
    const inside = [...around[loop[0]], loop];
    weights.fill(COSTS.loop ** inside.length, loop[0], loop[1] + 1);
    around.fill(inside, loop[0], loop[1] + 1);
  }
  const lifetimes = types.map((_, variable) => ({
    variable,
    first: variable < parameterCount ? -1 : Infinity,
    last: -1,
    cost: 0,
  }));
  const touch = (variable: number, time: number, cost: number): void => {
    const lifetime = lifetimes[variable];
    lifetime.first = Math.min(lifetime.first, time);
    lifetime.last = time;
    lifetime.cost += cost * weights[time];
  };
  operations.forEach(({ inputs, result }, time) => {
    for (const input of inputs) if (typeof input === "number") touch(input, time, COSTS.read);
    if (result >= 0) touch(result, time, COSTS.write);
  });
  const used = lifetimes.filter(({ last }) => last >= 0);
  // What crosses the edge of a loop lasts for all of it.
  for (const lifetime of used) {
    const { first, last } = lifetime;
    lifetime.last = around[last].find(([start]) => start > first)?.[1] ?? last;
    lifetime.first = around[first]?.find(([, end]) => end < last)?.[0] ?? first;
  }
  return used.sort((a, b) => a.first - b.first);
}

/**
 * Gives each variable one of the registers for its whole life, or none. An operation's result never shares a register
 * with another variable that it reads. When registers run out, the variable that costs least stays in memory.
 */
export function assignRegisters(lifetimes: readonly Lifetime[], registers: readonly number[]): Map<number, number> {
  const assigned = new Map<number, number>();
  const holders: (Lifetime | undefined)[] = registers.map(() => undefined);
  for (const lifetime of lifetimes) {
    let place = holders.findIndex((holder) => !holder || holder.last < lifetime.first);
    if (place < 0) {
      const costs = holders.map((holder) => (holder as Lifetime).cost);
      place = costs.indexOf(Math.min(...costs));
      if (costs[place] >= lifetime.cost) continue;
      assigned.delete((holders[place] as Lifetime).variable);
    }
    holders[place] = lifetime;
    assigned.set(lifetime.variable, registers[place]);
  }
  return assigned;
}
