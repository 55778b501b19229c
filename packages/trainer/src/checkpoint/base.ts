// The frozen base of an adapter can be had again from where it came, so a checkpoint holds only its fingerprint.
import type { Module } from "@kindling/nn";
import { compile, noGrad, stack, Tensor } from "@kindling/tensor";
import { isPlainObject, sourceOf, walkState } from "@kindling/tensor/internal";

/** A number for each tensor of the base, by its key. */
export type Fingerprint = Record<string, number>;

/** The key that lists what was taken out of a callback's copy of the weights. */
const LEFT_OUT = "(base)";

function tensorsOf(module: Module): Map<string, Tensor> {
  const entries = walkState(module, { repeats: true });
  return new Map(entries.flatMap(({ path, value }) => (value instanceof Tensor ? [[path, value]] : [])));
}

export function baseOf(module: Module): Map<string, Tensor> {
  return new Map([...tensorsOf(module)].filter(([, tensor]) => sourceOf(tensor) === "base" && tensor.numel() > 0));
}

/** The range of each tensor's values, which unlike a sum has the same bits on every device. */
export async function fingerprintOf(tensors: ReadonlyMap<string, Tensor>): Promise<Fingerprint | undefined> {
  if (tensors.size === 0) return undefined;
  const range = (tensor: Tensor): Tensor => tensor.amax().sub(tensor.amin()).nanToNum();
  const ranges = compile(() => noGrad(() => stack([...tensors.values()].map((each) => range(each.to("float32"))))))();
  const values = await ranges.data().finally(() => ranges.dispose());
  return Object.fromEntries([...tensors.keys()].map((key, index) => [key, values[index]]));
}

export function withoutBase<T>(weights: Record<string, T>, base: ReadonlyMap<string, Tensor>): Record<string, T> {
  const isBase = ([key, value]: [string, T]): boolean =>
    value instanceof Tensor && base.has(key) && value.isSetTo(base.get(key) as Tensor);
  return Object.fromEntries(Object.entries(weights).filter((entry) => !isBase(entry)));
}

/** Callbacks' state, without the base in any copy of the weights that it has. */
export function pruned<T>(state: T, base: ReadonlyMap<string, Tensor>): T {
  if (!isPlainObject(state) || base.size === 0) return state;
  const kept = withoutBase(state as Record<string, unknown>, base);
  const gone = Object.keys(state).filter((key) => !Object.hasOwn(kept, key));
  const entries = Object.entries(kept).map(([key, value]) => [key, pruned(value, base)]);
  return Object.fromEntries(gone.length > 0 ? [...entries, [LEFT_OUT, gone]] : entries);
}

/** The reverse of `pruned`. */
export function completed<T>(state: T, base: ReadonlyMap<string, Tensor>): T {
  if (!isPlainObject(state) || base.size === 0) return state;
  const entries = Object.entries(state).flatMap(([key, value]) =>
    key === LEFT_OUT
      ? (value as string[]).map((name) => [name, base.get(name)?.detach()])
      : [[key, completed(value, base)]],
  );
  return Object.fromEntries(entries);
}

/** The module's tensors that a checkpoint left out. They must be those that it was trained with. */
export async function sameBase(module: Module, saved: Fingerprint = {}): Promise<Map<string, Tensor>> {
  const base = new Map([...tensorsOf(module)].filter(([key]) => Object.hasOwn(saved, key)));
  const now = await fingerprintOf(base);
  const other = Object.keys(saved).find((key) => now?.[key] !== saved[key]);
  if (other === undefined) return base;
  throw new Error(
    `it holds an adapter without its base, and the module has another base: ${other} differs. Load the same base, in ` +
      "the same format. To use the adapter on this one all the same, give loadStateDict the checkpoint's stateDict.",
  );
}
