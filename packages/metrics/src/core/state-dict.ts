import { Tensor } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import { fits, type Slots } from "./definition.ts";

/**
 * A metric's state by key: a flat tensor for each state, without elements if it has no data. `updateCount` has the
 * shape `[count, 0]`, so that loading reads nothing from the device.
 */
export type MetricState = Record<string, Tensor>;

/** Throws unless `dict` holds the states of `nodes`, each under its prefix, and no others. */
export function assertLoadable(dict: Readonly<MetricState>, nodes: readonly (readonly [string, Slots])[]): void {
  const unexpected = new Set(Object.keys(dict));
  const problems: string[] = [];
  const check = (key: string, test: (saved: Tensor) => boolean): void => {
    const saved: unknown = dict[key];
    if (!unexpected.delete(key)) problems.push(`${key} is missing`);
    else if (!(saved instanceof Tensor)) problems.push(`${key} is not a tensor`);
    else if (!test(saved)) problems.push(`${key} cannot be ${saved.dtype} ${show(saved.shape)}`);
  };
  for (const [path, slots] of nodes) {
    check(`${path}updateCount`, ({ shape }) => shape.length === 2 && shape[1] === 0);
    for (const [name, slot] of slots) {
      check(path + name, ({ dtype, shape: [length], ndim }) => {
        return dtype === slot.reducer.dtype && ndim === 1 && (length === 0 || fits(slot, length));
      });
    }
  }
  for (const key of unexpected) problems.push(`${key} is unexpected`);
  if (problems.length > 0)
    throw new Error(`the saved state does not fit, so nothing was loaded: ${problems.join("; ")}`);
}
