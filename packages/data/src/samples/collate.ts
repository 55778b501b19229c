import { type Device, scope, Tensor, tensor } from "@kindling/tensor";
import { formula, isPlainObject } from "@kindling/tensor/internal";
import { asField, type Field } from "./field.ts";
import type { ShapedArray } from "./sample.ts";
import { Stacked, stack } from "./stack.ts";

/** A batch that waits in ordinary memory. */
export interface HostBatch {
  /** Tuples and objects of `Stacked` and of text. */
  readonly fields: unknown;
  /** Whether its one sample is a whole batch already, so that the batch dimension is dropped. */
  readonly isWhole: boolean;
}

export interface DeviceBatch {
  readonly batch: unknown;
  readonly tensors: readonly Tensor[];
}

class Texts {
  readonly values: string[];

  constructor(values: string[]) {
    this.values = values;
  }
}

/** Joins each field of the samples into one array. Only the outermost list of a sample is always a tuple. */
export async function collateOnHost(samples: readonly unknown[], path = ""): Promise<unknown> {
  const [first] = samples;
  if (path !== "" || !Array.isArray(first)) {
    const values = samples.some((sample) => sample instanceof Tensor) ? await Promise.all(samples.map(read)) : samples;
    const stacked = stackIfFields(values, path);
    if (stacked) return stacked;
  }
  const layout = layoutOf(first);
  for (const sample of samples) {
    if (layoutOf(sample) !== layout) throw failure(path, `one sample has ${layout} and another ${layoutOf(sample)}`);
  }
  if (typeof first === "string") return new Texts(samples as string[]);
  if (!Array.isArray(first) && !isPlainObject(first)) {
    throw failure(path, `expected numbers, arrays, images, tensors or text, in tuples or objects, not ${layout}`);
  }
  const parts: [string, unknown][] = [];
  for (const key of Object.keys(first)) {
    const column = samples.map((sample) => (sample as Record<string, unknown>)[key]);
    parts.push([key, await collateOnHost(column, Array.isArray(first) ? `${path}[${key}]` : `${path}.${key}`)]);
  }
  return Array.isArray(first) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}

/** Makes one tensor for each field. The scope frees the earlier ones if a later one does not fit. */
export function upload({ fields, isWhole }: HostBatch, device: Device | undefined): DeviceBatch {
  const tensors: Tensor[] = [];
  const visit = (part: unknown): unknown => {
    if (part instanceof Texts) return isWhole ? part.values[0] : part.values;
    if (part instanceof Stacked) {
      const { data, shape, dtype } = part;
      const options = { shape: isWhole ? shape.slice(1) : shape, device };
      tensors.push(
        data instanceof Uint8Array ? intensities(tensor(data, options), 255) : tensor(data, { ...options, dtype }),
      );
      part.release();
      return tensors.at(-1);
    }
    if (Array.isArray(part)) return part.map(visit);
    return Object.fromEntries(Object.entries(part as object).map(([key, child]) => [key, visit(child)]));
  };
  return { batch: scope(() => visit(fields)), tensors };
}

/** A GPU may round a division upwards, and white must not exceed 1. */
const intensities = /* @__PURE__ */ formula("DataLoader", (byte, white) => byte.div(white).min(1));

export async function readTensor(value: Tensor): Promise<ShapedArray> {
  return { dtype: value.dtype, shape: value.shape, data: await value.data() };
}

function read(value: unknown): unknown {
  return value instanceof Tensor ? readTensor(value) : value;
}

function stackIfFields(values: readonly unknown[], path: string): Stacked | null {
  try {
    const fields = values.map(asField);
    return fields.includes(null) ? null : stack(fields as Field[]);
  } catch (error) {
    throw failure(path, (error as Error).message);
  }
}

/** Equal for values whose parts can be paired. */
function layoutOf(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isPlainObject(value)) return `{ ${Object.keys(value).sort().join(", ")} }`;
  if (value === null || value === undefined) return String(value);
  return `a ${typeof value === "object" ? value.constructor?.name : typeof value}`;
}

function failure(path: string, problem: string): Error {
  return new Error(`DataLoader: cannot collate sample${path}: ${problem}`);
}
