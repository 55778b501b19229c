import type { Expr } from "@kindling/graph";

/** `value` where `ok` holds. Elsewhere the run fails with the rule and the value, which travels as its bits. */
export function guardFloat(value: Expr, ok: Expr, rule: string): Expr {
  const message = (bits: number): string => {
    const [float] = new Float32Array(Int32Array.of(bits).buffer);
    return `${rule}, but one is ${Number(float.toPrecision(8))}`;
  };
  return value.bitcast().guard(ok, message).bitcast();
}
