import { check, is } from "@kindling/tensor/internal";

/** Throws unless each of the named values is a whole number of at least `least`. */
export function assertSizes(owner: string | object, sizes: Record<string, number>, least = 1): void {
  for (const [name, size] of Object.entries(sizes)) check(nameOf(owner), name, size, is.whole(least));
}

export function assertDivisible(owner: object, sizes: Record<string, number>, by: string, divisor: number): void {
  for (const [name, size] of Object.entries(sizes)) {
    if (size % divisor === 0) continue;
    throw new RangeError(`${nameOf(owner)}: ${name} (${size}) must be a multiple of ${by} (${divisor})`);
  }
}

/** For display only: minifiers change class names. */
export function nameOf(owner: string | object): string {
  return typeof owner === "string" ? owner : (owner.constructor?.name ?? "Object");
}
