import { dimsFrom } from "../views.ts";
import type { Term } from "./resample.ts";

export type Filter = "nearest" | "nearest-exact" | "linear" | "cubic";

/** One spatial dimension of a resize. */
export interface Resize {
  readonly input: number;
  readonly output: number;
  /** Input positions for each output position. */
  readonly step: number;
}

/** The parameter of Keys' cubic kernel that PyTorch uses. */
export const SHARPNESS = -0.75;

/** The terms of each output position. */
export function interpolationRows(filter: Filter, { input, output, step }: Resize, alignCorners: boolean): Term[][] {
  const term = (index: number, weight: number): Term => ({ index: Math.min(Math.max(index, 0), input - 1), weight });
  return dimsFrom(0, output).map((place) => {
    // As in PyTorch, though a scale factor such as 1.1 may have left the size as it was.
    if (filter === "linear" && output === input) return [term(place, 1)];
    if (filter === "nearest" || filter === "nearest-exact") {
      // Rounded as in PyTorch, since at a boundary between two pixels the last bit decides.
      const position = Math.fround((filter === "nearest" ? place : place + 0.5) * Math.fround(step));
      return [term(Math.floor(position), 1)];
    }
    const position = alignCorners ? (place * (input - 1)) / Math.max(output - 1, 1) : (place + 0.5) * step - 0.5;
    const [radius, kernel] = filter === "linear" ? [1, triangle] : [2, cubic];
    const below = Math.floor(position);
    const neighbours = dimsFrom(below + 1 - radius, below + 1 + radius);
    return neighbours.map((index) => term(index, kernel(Math.abs(index - position))));
  });
}

function triangle(distance: number): number {
  return 1 - distance;
}

function cubic(distance: number): number {
  if (distance <= 1) return ((SHARPNESS + 2) * distance - (SHARPNESS + 3)) * distance ** 2 + 1;
  return SHARPNESS * (distance - 1) * (distance - 2) ** 2;
}
