import type { Operand, Storage } from "@kindling/graph";
import { dtypeOf } from "../core/dtype.ts";
import { record } from "./record.ts";

/** A kernel may read this many storages on every device. */
const ALWAYS_READABLE = 5;

/** A kernel may read only so many storages. Where there are more, it reads those of each type from one copy. */
export function withinBufferLimit(operands: readonly Operand[]): readonly Operand[] {
  if (operands.length <= ALWAYS_READABLE || operands.filter(({ storage }) => storage).length <= ALWAYS_READABLE) {
    return operands;
  }
  const storages = [...new Set(operands.flatMap(({ storage }) => storage ?? []))];
  const most = storages[0].stream.backend.limits.maxBuffers - 1;
  if (storages.length <= most) return operands;

  // The largest stay where they are, as far as that leaves room for a copy of each of the three types.
  const surplus = storages.sort((a, b) => b.length - a.length).slice(most - 3);
  const moved = new Map<Storage, { storage: Storage; offset: number }>();
  for (const type of new Set(surplus.map((storage) => storage.type))) {
    const sources = surplus.filter((storage) => storage.type === type);
    let length = 0;
    const wholes = sources.map((storage) => ({ storage, shape: [storage.length], strides: [1], offset: 0 }));
    const regions = wholes.map(({ shape, strides }) => {
      length += shape[0];
      return { shape, strides, offset: length - shape[0] };
    });
    const { storage } = record({ kind: "assemble", regions }, wholes, { shape: [length], dtype: dtypeOf(type) }).view;
    for (const [i, source] of sources.entries()) moved.set(source, { storage, offset: regions[i].offset });
  }
  return operands.map((operand) => {
    const place = operand.storage && moved.get(operand.storage);
    return place ? { ...operand, storage: place.storage, offset: place.offset + operand.offset } : operand;
  });
}
