import { Tensor } from "@kindling/tensor";
import { type GoldenTensor, isGoldenTensor } from "./decode.ts";
import type { Tolerance } from "./topic.ts";

const EXACT: Tolerance = { rtol: 0, atol: 0 };

/**
 * Throws at the first difference between `actual` and `expected`, through lists and objects, saying where it is
 * from `label` on. Tensors may be expected as golden ones or real ones; a number may come as a 0-dim tensor.
 */
export async function assertMatches(
  label: string,
  actual: unknown,
  expected: unknown,
  tolerance: Tolerance,
): Promise<void> {
  if (expected instanceof Tensor) {
    const { dtype, shape } = expected;
    return assertTensor(label, actual, { dtype, shape: [...shape], data: [...(await expected.data())] }, tolerance);
  }
  if (isGoldenTensor(expected)) return assertTensor(label, actual, expected, tolerance);
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) throw mismatch(label, actual, expected);
    for (const [i, item] of expected.entries()) await assertMatches(`${label}[${i}]`, actual[i], item, tolerance);
  } else if (typeof expected === "object" && expected !== null) {
    if (typeof actual !== "object" || actual === null) throw mismatch(label, actual, expected);
    const keysOf = (value: object): string => `{${Object.keys(value).sort().join(", ")}}`;
    if (keysOf(actual) !== keysOf(expected)) throw mismatch(`the keys of ${label}`, keysOf(actual), keysOf(expected));
    for (const [key, item] of Object.entries(expected)) {
      await assertMatches(`${label}.${key}`, Reflect.get(actual, key), item, tolerance);
    }
  } else if (typeof expected === "number") {
    const value = actual instanceof Tensor && actual.ndim === 0 ? await actual.item() : actual;
    if (typeof value !== "number" || !isClose(value, expected, tolerance)) throw mismatch(label, value, expected);
  } else if (actual !== expected) throw mismatch(label, actual, expected);
}

export function isClose(actual: number, expected: number, { rtol, atol }: Tolerance): boolean {
  if (!Number.isFinite(expected)) return Object.is(actual, expected);
  return Math.abs(actual - expected) <= atol + rtol * Math.abs(expected);
}

async function assertTensor(label: string, actual: unknown, expected: GoldenTensor, allowed: Tolerance): Promise<void> {
  if (!(actual instanceof Tensor) || describe(actual) !== describe(expected)) throw mismatch(label, actual, expected);
  const tolerance = expected.dtype.includes("float") ? allowed : EXACT;
  // A decimal stands for the float32 nearest to it, which matters when nothing else is allowed for.
  const rounded = expected.dtype.includes("float") && allowed.rtol === 0 && allowed.atol === 0;
  const wanted = rounded ? expected.data.map(Math.fround) : expected.data;
  const data = await actual.data();
  const wrong = wanted.flatMap((value, i) => (isClose(data[i], value, tolerance) ? [] : [i]));
  if (wrong.length === 0) return;
  const [first] = wrong;
  const count = `${wrong.length} of ${wanted.length} differ`;
  throw new Error(`${label}: element ${first} is ${data[first]}, expected ${wanted[first]} (${count})`);
}

function mismatch(label: string, actual: unknown, expected: unknown): Error {
  return new Error(`${label}: got ${describe(actual)}, expected ${describe(expected)}`);
}

function describe(value: unknown): string {
  if (value instanceof Tensor || isGoldenTensor(value)) return `${value.dtype}[${value.shape.join(", ")}]`;
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
