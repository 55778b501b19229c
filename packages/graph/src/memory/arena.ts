/** Memory that is needed from step `first` to step `last`, both included. */
export interface Block {
  readonly bytes: number;
  readonly first: number;
  readonly last: number;
}

/** Packing by size takes quadratic time, so of a larger plan only this many of the largest blocks get it. */
const MAX_PACKED_BY_SIZE = 1500;

/**
 * Places blocks so that those in use together do not overlap, and none crosses a multiple of `slabBytes`.
 * Returns each block's address.
 */
export function packArena(blocks: readonly Block[], slabBytes: number): number[] {
  const addresses: number[] = [];
  const largestFirst = [...blocks.keys()].sort(
    (a, b) => blocks[b].bytes - blocks[a].bytes || blocks[b].last - blocks[a].last,
  );
  const top = packBySize(largestFirst.slice(0, MAX_PACKED_BY_SIZE), blocks, slabBytes, addresses);
  packInTime(largestFirst.slice(MAX_PACKED_BY_SIZE), blocks, slabBytes, addresses, top);
  return addresses;
}

/** Each block takes the lowest address that is free for its whole life. Returns the end of the highest. */
function packBySize(
  order: readonly number[],
  blocks: readonly Block[],
  slabBytes: number,
  addresses: number[],
): number {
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
  return top;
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
