import { type FlatFunction, type Input, overwrittenBy } from "./flatten.ts";

/** The operations between which a variable must be kept, and what it would cost to keep it in memory. */
export interface Lifetime {
  readonly variable: number;
  first: number;
  last: number;
  cost: number;
  /** From `assignRegisters`, or -1. */
  register: number;
  /** An operand of its first operation that is not needed afterwards, and whose place saves a move. */
  heirOf: Lifetime | undefined;
}

/** A value in memory can be read as an operand at almost no cost, but setting it delays its readers. */
const COSTS = { read: 1, write: 4, loop: 16 };

export function lifetimesOf({ operations, types, parameterCount, loops }: FlatFunction): Lifetime[] {
  const weights = new Array<number>(operations.length).fill(1);
  /** For each operation, the loops around it, outermost first. */
  const around: (readonly (readonly [number, number])[])[] = new Array(operations.length).fill([]);
  for (const loop of loops.toReversed()) {
    const inside = [...around[loop[0]], loop];
    weights.fill(COSTS.loop ** inside.length, loop[0], loop[1] + 1);
    around.fill(inside, loop[0], loop[1] + 1);
  }
  const lifetimes = types.map(
    (_, variable): Lifetime => ({
      variable,
      first: variable < parameterCount ? -1 : operations.length,
      last: -1,
      cost: 0,
      register: -1,
      heirOf: undefined,
    }),
  );
  const touch = (variable: number, time: number, cost: number): void => {
    const lifetime = lifetimes[variable];
    if (time < lifetime.first) lifetime.first = time;
    lifetime.last = time;
    lifetime.cost += cost * weights[time];
  };
  for (let time = 0; time < operations.length; time++) {
    const { inputs, result } = operations[time];
    for (let i = 0; i < inputs.length; i++)
      if (typeof inputs[i] === "number") touch(inputs[i] as number, time, COSTS.read);
    if (result >= 0) touch(result, time, COSTS.write);
  }
  const used = lifetimes.filter(({ last }) => last >= 0);
  // What crosses the edge of a loop lasts for all of it.
  used.forEach((lifetime) => {
    const { first, last } = lifetime;
    if (around[first] === around[last]) return;
    lifetime.last = around[last].find((loop) => loop[0] > first)?.[1] ?? last;
    lifetime.first = around[first]?.find((loop) => loop[1] < last)?.[0] ?? first;
  });
  used.forEach((lifetime) => {
    const operation = operations[lifetime.first];
    if (operation?.result !== lifetime.variable) return;
    const { op, inputs } = operation;
    const ending = (input: Input | undefined): Lifetime | undefined =>
      typeof input === "number" && lifetimes[input].last === lifetime.first ? lifetimes[input] : undefined;
    lifetime.heirOf = ending(inputs[overwrittenBy(op)]);
    if (op === "f32v.fma") lifetime.heirOf ??= ending(inputs[0]) ?? ending(inputs[1]);
  });
  return used.sort((a, b) => a.first - b.first);
}

/**
 * Gives each variable one of the registers for its whole life, or none. An operation's result shares a register with
 * no variable that it reads but the one that it is `heirOf`. When registers run out, the variable that costs least stays in memory.
 */
export function assignRegisters(lifetimes: readonly Lifetime[], registers: readonly number[]): void {
  const holders: Lifetime[] = [];
  lifetimes.forEach((lifetime) => {
    lifetime.register = -1;
    let place = lifetime.heirOf ? holders.indexOf(lifetime.heirOf) : -1;
    let cheapest = 0;
    if (place < 0) {
      for (place = 0; place < holders.length && holders[place].last >= lifetime.first; place++) {
        if (holders[place].cost < holders[cheapest].cost) cheapest = place;
      }
    }
    if (place === registers.length) {
      place = cheapest;
      if (holders[place].cost >= lifetime.cost) return;
      holders[place].register = -1;
    }
    holders[place] = lifetime;
    lifetime.register = registers[place];
  });
}
