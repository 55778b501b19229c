/** Memory that is needed from time `first` to time `last`, both included. */
export interface Lifetime {
  readonly bytes: number;
  readonly first: number;
  readonly last: number;
}

/** First fit takes quadratic time, so of a larger plan only this many of the largest lifetimes get it. */
const MAX_FITTED = 1500;
/** How many pairs of lifetimes may be compared in the search for a tighter packing. */
const SEARCH_BUDGET = 1e7;
/** In haste, one pair for this many bytes, so that the search is short beside a run that touches them all. */
const BYTES_PER_HASTY_PAIR = 200;
const MAX_ROUNDS = 200;
/** The search ends once the arena is this close to the most that is in use at once. */
const GOOD_ENOUGH = 1.04;

/**
 * Places lifetimes so that those in use together do not overlap, and none crosses a multiple of `slabBytes`.
 * Returns each lifetime's address.
 */
export function packArena(lifetimes: readonly Lifetime[], slabBytes: number, isHasty = false): number[] {
  const largestFirst = [...lifetimes.keys()].sort(
    (a, b) => lifetimes[b].bytes - lifetimes[a].bytes || lifetimes[b].last - lifetimes[a].last,
  );
  const { addresses, top } = packTightly(largestFirst.slice(0, MAX_FITTED), lifetimes, slabBytes, isHasty);
  packInTime(largestFirst.slice(MAX_FITTED), lifetimes, slabBytes, addresses, top);
  return addresses;
}

/** The bytes in use at each time. */
export function liveBytesOf(lifetimes: readonly Lifetime[], duration: number): number[] {
  const changes = new Array<number>(duration + 1).fill(0);
  for (const { bytes, first, last } of lifetimes) {
    changes[first] += bytes;
    changes[last + 1] -= bytes;
  }
  for (let time = 1; time < duration; time++) changes[time] += changes[time - 1];
  return changes.slice(0, duration);
}

interface Packing {
  readonly addresses: number[];
  /** The end of the highest lifetime. */
  readonly top: number;
}

/** First fit, largest first; then again and again, with the lifetimes that stuck out moved up the queue. */
function packTightly(
  ids: readonly number[],
  lifetimes: readonly Lifetime[],
  slabBytes: number,
  isHasty: boolean,
): Packing {
  const fitted = ids.map((id) => lifetimes[id]);
  const duration = 1 + Math.max(0, ...fitted.map(({ last }) => last));
  const goal = GOOD_ENOUGH * liveBytesOf(fitted, duration).reduce((a, b) => Math.max(a, b));
  const priority = lifetimes.map(({ bytes }) => bytes);
  const order = ids.slice();
  let latest = firstFit(order, lifetimes, slabBytes);
  let best = latest;
  const budget = isHasty ? Math.min(SEARCH_BUDGET, goal / BYTES_PER_HASTY_PAIR) : SEARCH_BUDGET;
  for (let round = Math.min(MAX_ROUNDS, budget / ids.length ** 2); round >= 1 && best.top > goal; round--) {
    for (const id of ids) if (latest.addresses[id] + lifetimes[id].bytes > goal) priority[id] *= 1.6;
    order.sort((a, b) => priority[b] - priority[a]);
    latest = firstFit(order, lifetimes, slabBytes);
    if (latest.top < best.top) best = latest;
  }
  return best;
}

/** Each lifetime takes the lowest address that is free for its whole life. */
function firstFit(order: readonly number[], lifetimes: readonly Lifetime[], slabBytes: number): Packing {
  const addresses = new Array<number>(lifetimes.length).fill(0);
  const byAddress: { first: number; last: number; start: number; end: number }[] = [];
  let top = 0;
  for (const id of order) {
    const { bytes, first, last } = lifetimes[id];
    let start = 0;
    let place = 0;
    for (; place < byAddress.length; place++) {
      const other = byAddress[place];
      if (start + bytes <= other.start) break;
      if (other.end > start && other.last >= first && other.first <= last)
        start = withinSlab(other.end, bytes, slabBytes);
    }
    addresses[id] = start;
    top = Math.max(top, start + bytes);
    while (place > 0 && byAddress[place - 1].start > start) place--;
    byAddress.splice(place, 0, { first, last, start, end: start + bytes });
  }
  return { addresses, top };
}

/** Above `floor`, each lifetime takes the place of a finished one of its size, or a new one. */
function packInTime(
  ids: readonly number[],
  lifetimes: readonly Lifetime[],
  slabBytes: number,
  addresses: number[],
  floor: number,
): void {
  const byEnd = ids.toSorted((a, b) => lifetimes[a].last - lifetimes[b].last);
  const vacant = new Map<number, number[]>(ids.map((id) => [lifetimes[id].bytes, []]));
  let top = floor;
  let ended = 0;
  for (const id of ids.toSorted((a, b) => lifetimes[a].first - lifetimes[b].first)) {
    const { bytes, first } = lifetimes[id];
    for (; lifetimes[byEnd[ended]].last < first; ended++)
      vacant.get(lifetimes[byEnd[ended]].bytes)?.push(addresses[byEnd[ended]]);
    addresses[id] = vacant.get(bytes)?.pop() ?? withinSlab(top, bytes, slabBytes);
    top = Math.max(top, addresses[id] + bytes);
  }
}

function withinSlab(address: number, bytes: number, slabBytes: number): number {
  const room = slabBytes - (address % slabBytes);
  return bytes <= room ? address : address + room;
}
