/** Whether `value` beats `other` by more than `margin`. NaN beats nothing. */
export function isBetter(mode: "min" | "max", value: number, other: number, margin = 0): boolean {
  return mode === "min" ? value + margin < other : value - margin > other;
}

export function worstScore(mode: "min" | "max"): number {
  return mode === "min" ? Infinity : -Infinity;
}
