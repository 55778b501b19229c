import { Tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";

/** A copy of `value` with each tensor replaced, through arrays, plain objects and `Map`s. */
export function mapTensors<T>(value: T, replace: (tensor: Tensor) => Tensor): T {
  const visit = (item: unknown): unknown => {
    if (item instanceof Tensor) return replace(item);
    if (Array.isArray(item)) return item.map(visit);
    if (item instanceof Map) return new Map(Array.from(item, ([key, child]) => [key, visit(child)]));
    return isPlainObject(item)
      ? Object.fromEntries(Object.entries(item).map(([key, child]) => [key, visit(child)]))
      : item;
  };
  return visit(value) as T;
}

export function tensorsIn(value: unknown): Tensor[] {
  const found: Tensor[] = [];
  mapTensors(value, (tensor) => found[found.push(tensor) - 1]);
  return found;
}

/** A copy with handles of its own, which later assignments do not change and which can be freed safely. */
export function snapshot<T>(value: T): T {
  return mapTensors(value, (tensor) => tensor.detach());
}

/** Frees the tensors in `value` on which nobody has called `keep()`. */
export function release(value: unknown, when: string): void {
  for (const tensor of tensorsIn(value)) tensor.expire(`${when}. Call keep() on it to hold on to it.`);
}
