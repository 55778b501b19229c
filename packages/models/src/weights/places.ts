import type { Module } from "@kindling/nn";
import { buffer, parameter, Tensor } from "@kindling/tensor";
import { isPlainObject, replacements, walkState } from "@kindling/tensor/internal";

/** One key of a module's state dict. A tied tensor has several places. */
export interface Place {
  readonly key: string;
  readonly tensor: Tensor;
  readonly owner: Module;
}

export function placesOf(model: Module): Place[] {
  return walkState(model, { repeats: true }).flatMap(({ path, value, owner }) =>
    value instanceof Tensor && value.role ? [{ key: path, tensor: value, owner: owner as Module }] : [],
  );
}

/** The places of each tensor. */
export function byTensor(places: readonly Place[]): Place[][] {
  const groups = new Map<Tensor, Place[]>();
  for (const place of places) groups.set(place.tensor, [...(groups.get(place.tensor) ?? []), place]);
  return [...groups.values()];
}

/**
 * Puts one new tensor of this value in the places, which held one tensor. Unlike `assign`, that can change how it is
 * stored, and parts the places from any others that the old tensor has.
 */
export function replace(places: readonly Place[], value: Tensor): Tensor {
  const old = places[0].tensor;
  const tensor = old.role === "parameter" ? parameter(value) : buffer(value);
  if (!old.requiresGrad) tensor.requiresGrad = false;
  replacements.add(tensor);
  for (const { owner } of places) swap(owner, old, tensor);
  return tensor;
}

function swap(holder: object, old: Tensor, tensor: Tensor, seen = new Set<unknown>()): void {
  if (seen.has(holder)) return;
  seen.add(holder);
  for (const [key, value] of holder instanceof Map ? holder : Object.entries(holder)) {
    if (value === old && holder instanceof Map) holder.set(key, tensor);
    else if (value === old) Reflect.set(holder, key, tensor);
    else if (Array.isArray(value) || value instanceof Map || isPlainObject(value)) swap(value, old, tensor, seen);
  }
}
