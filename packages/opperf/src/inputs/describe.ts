import { type DType, Tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";
import { type InputSet, mapTensors, type TensorSpec } from "./input-set.ts";
import type { OpEntry } from "./ops.ts";

const SHOWN_ITEMS = 8;

class Label {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Such as `input: float32(64, 64), dim: 1`. With the op's name, it is how a case is found in another report. */
export function describeInputs(op: OpEntry, inputs: InputSet, dtype: DType): string {
  const labelled = mapTensors(op, inputs, (source) => new Label(describeTensor(source, dtype)));
  const order = [...op.signature.args.map(({ name }) => name), ...op.signature.options.keys()];
  return order.flatMap((name) => (labelled[name] === undefined ? [] : `${name}: ${show(labelled[name])}`)).join(", ");
}

function describeTensor(source: TensorSpec | Tensor, defaultDtype: DType): string {
  const { dtype = defaultDtype, shape } = source;
  if (source instanceof Tensor) return `${dtype}(${shape?.join(", ")})`;
  return `${dtype}(${shape?.join(", ") ?? show(source.data)})${source.transposed ? " transposed" : ""}`;
}

function show(value: unknown): string {
  if (value instanceof Label) return value.text;
  if (Array.isArray(value) || value instanceof Object.getPrototypeOf(Int32Array)) {
    const items = value as unknown[];
    const shown = Array.from(items.slice(0, SHOWN_ITEMS), show);
    return `[${shown.join(", ")}${items.length > SHOWN_ITEMS ? `, … ${items.length} in all` : ""}]`;
  }
  if (!isPlainObject(value)) return String(value);
  const fields = Object.entries(value).map(([key, item]) => `${key}: ${show(item)}`);
  return `{${fields.join(", ")}}`;
}
