/** Memory that is needed from step `first` to step `last`, both included. */
export interface Block {
  readonly bytes: number;
  readonly first: number;
  readonly last: number;
}

/** First fit takes quadratic time, so of a larger plan only this many of the largest blocks get it. */
const MAX_FITTED = 1500;
/** How many pairs of blocks may be compared in the search for a tighter packing. */
const SEARCH_BUDGET = 1e7;
const MAX_ROUNDS = 200;
/** The search ends once the arena is this close to the most that is in use at once. */
const GOOD_ENOUGH = 1.04;

/**
 * Places blocks so that those in use together do not overlap, and none crosses a multiple of `slabBytes`.
 * Returns each block's address.
 */
export function packArena(blocks: readonly Block[], slabBytes: number): number[] {
  const largestFirst = [...blocks.keys()].sort(
    (a, b) => blocks[b].bytes - blocks[a].bytes || blocks[b].last - blocks[a].last,
  );
  const { addresses, top } = packTightly(largestFirst.slice(0, MAX_FITTED), blocks, slabBytes);
  packInTime(largestFirst.slice(MAX_FITTED), blocks, slabBytes, addresses, top);
  return addresses;
}

/** The bytes in use at each step. */
export function liveBytesOf(blocks: readonly Block[], stepCount: number): number[] {
  const changes = new Array<number>(stepCount + 1).fill(0);
  for (const { bytes, first, last } of blocks) {
    changes[first] += bytes;
    changes[last + 1] -= bytes;
  }
  for (let step = 1; step < stepCount; step++) changes[step] += changes[step - 1];
  return changes.slice(0, stepCount);
}

interface Packing {
  readonly addresses: number[];
  /** The end of the highest block. */
  readonly top: number;
}

/** First fit, largest first; then again and again, with the blocks that stuck out moved up the queue. */
function packTightly(ids: readonly number[], blocks: readonly Block[], slabBytes: number): Packing {
  const fitted = ids.map((id) => blocks[id]);
  const steps = 1 + Math.max(0, ...fitted.map(({ last }) => last));
  const goal = GOOD_ENOUGH * liveBytesOf(fitted, steps).reduce((a, b) => Math.max(a, b));
  const priority = blocks.map(({ bytes }) => bytes);
  const order = ids.slice();
  let latest = firstFit(order, blocks, slabBytes);
  let best = latest;
  for (let round = Math.min(MAX_ROUNDS, SEARCH_BUDGET / ids.length ** 2); round > 0 && best.top > goal; round--) {
    for (const id of ids) if (latest.addresses[id] + blocks[id].bytes > goal) priority[id] *= 1.6;
    order.sort((a, b) => priority[b] - priority[a]);
    latest = firstFit(order, blocks, slabBytes);
    if (latest.top < best.top) best = latest;
  }
  return best;
}

/** Each block takes the lowest address that is free for its whole life. */
function firstFit(order: readonly number[], blocks: readonly Block[], slabBytes: number): Packing {
  const addresses = new Array<number>(blocks.length).fill(0);
  const byAddress: number[] = [];
  let top = 0;
  for (const id of order) {
    const { bytes, first, last } = blocks[id];
    let address = 0;
    for (const other of byAddress) {
      if (blocks[other].last < first || blocks[other].first > last) continue;
      if (address + bytes <= addresses[other]) break;
      address = withinSlab(Math.max(address, addresses[other] + blocks[other].bytes), bytes, slabBytes);
    }
    addresses[id] = address;
    top = Math.max(top, address + bytes);
    byAddress.splice(byAddress.findLastIndex((other) => addresses[other] <= address) + 1, 0, id);
  }
  return { addresses, top };
}

/** Above `floor`, each block takes the place of a finished one of its size, or a new one. */
function packInTime(
  ids: readonly number[],
  blocks: readonly Block[],
  slabBytes: number,
  addresses: number[],
  floor: number,
): void {
  const byEnd = ids.toSorted((a, b) => blocks[a].last - blocks[b].last);
  const vacant = new Map<number, number[]>(ids.map((id) => [blocks[id].bytes, []]));
  let top = floor;
  let ended = 0;
  for (const id of ids.toSorted((a, b) => blocks[a].first - blocks[b].first)) {
    const { bytes, first } = blocks[id];
    for (; blocks[byEnd[ended]].last < first; ended++)
      vacant.get(blocks[byEnd[ended]].bytes)?.push(addresses[byEnd[ended]]);
    addresses[id] = vacant.get(bytes)?.pop() ?? withinSlab(top, bytes, slabBytes);
    top = Math.max(top, addresses[id] + bytes);
  }
}

function withinSlab(address: number, bytes: number, slabBytes: number): number {
  const room = slabBytes - (address % slabBytes);
  return bytes <= room ? address : address + room;
}
