import { quote } from "@kindling/io/internal";
import { scope, Tensor } from "@kindling/tensor";
import { context, isFloat, show, within } from "@kindling/tensor/internal";
import type { Proto } from "../format/schema.ts";
import { elementType } from "./element-types.ts";
import type { Body, Graph } from "./graph.ts";
import { Known, type Value } from "./known.ts";
import type { Setting } from "./node.ts";
import type { RunBody } from "./operators/scan.ts";
import type { Step } from "./steps.ts";

type Tensors = Readonly<Record<string, Tensor>>;

/** All of a loaded model but its state. It keeps nothing of the file's weights. */
export class Program {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly #inputs: readonly Proto<"ValueInfo">[];
  readonly #steps: readonly Step[];
  readonly #known: ReadonlyMap<string, Known>;
  readonly #setting: Setting;

  constructor({ inputs, outputs }: Graph, steps: readonly Step[], known: ReadonlyMap<string, Known>, setting: Setting) {
    this.inputNames = inputs.map(({ name }) => name);
    this.outputNames = outputs;
    this.#inputs = inputs;
    this.#steps = steps;
    this.#known = known;
    this.#setting = setting;
  }

  run(inputs: Tensors, state: ReadonlyMap<string, Tensor>, training: boolean): Record<string, Tensor> {
    return scope(() => {
      const values = new Map<string, Value>([...this.#known, ...state]);
      const weight = Object.keys(inputs ?? {}).find((name) => values.has(name));
      if (weight) throw new Error(`OnnxModel: ${quote(weight)} is part of the model, and cannot be given to forward`);
      for (const declared of this.#inputs) values.set(declared.name, checkedInput(declared, inputs, this.inputNames));
      const { device } = state.values().next().value ?? inputs?.[this.inputNames[0]] ?? {};
      Object.assign(this.#setting, { training, device });
      const given = new Set(values.values());
      runSteps(this.#steps, values);
      const resultOf = (value: Value): Tensor =>
        value instanceof Known ? value.upload(device) : given.has(value) ? value.clone() : value;
      return Object.fromEntries(this.outputNames.map((name) => [name, resultOf(values.get(name) as Value)]));
    });
  }

  /** The copies of a model share it. */
  clone(): this {
    return this;
  }
}

function checkedInput(
  { name, type }: Proto<"ValueInfo">,
  inputs: Readonly<Record<string, Tensor>>,
  names: readonly string[],
): Tensor {
  const input: unknown = inputs?.[name];
  if (!(input instanceof Tensor)) {
    const expected = `an object with a tensor for each of ${show(names)}`;
    throw new TypeError(`OnnxModel: forward takes ${expected}, but ${quote(name)} is ${show(input)}`);
  }
  const { elemType, shape } = type?.tensorType ?? { elemType: 0 };
  const { dtype } = elementType(elemType);
  const sizes = shape?.dim.map(({ dimValue, dimParam }) => (dimValue > 0 ? Number(dimValue) : dimParam || "?"));
  const fitsSize = (size: number | string, dim: number): boolean =>
    typeof size === "string" || size === input.size(dim);
  const fitsType = isFloat(input.dtype) ? dtype === "float32" : dtype === "int32" || dtype === input.dtype;
  if (fitsType && (!sizes || (sizes.length === input.ndim && sizes.every(fitsSize)))) {
    return dtype === "int32" && input.dtype !== dtype ? input.to(dtype) : input;
  }
  const expected = `${dtype}${sizes ? ` [${sizes.join(", ")}]` : ""}`;
  throw new Error(`OnnxModel: the file has ${quote(name)} as ${expected}, not ${input.dtype} ${show(input.shape)}`);
}

/** Runs the steps, adding their results to `values`. Call it in a scope, which frees what is left. */
function runSteps(steps: readonly Step[], values: Map<string, Value>): void {
  // How many names each tensor has that was made here. An operator may give back its own input.
  const names = new Map<Value, number>();
  for (const step of steps) {
    const { inputs, outputs, guard, frees, body } = step;
    // In a body, they are left from its last run.
    for (const name of outputs) values.delete(name);
    const condition = guard && values.get(guard[0]);
    if (!guard || (condition && Boolean(Known.of(condition).data[0]) === guard[1])) {
      const given = inputs.map((name) => values.get(name));
      const results = runStep(step, given, body && ((each) => runBody(body, each, values)));
      for (const [i, name] of outputs.entries()) {
        const result = results[i];
        if (!name || !result) continue;
        values.set(name, result);
        if (names.has(result) || !given.includes(result)) names.set(result, (names.get(result) ?? 0) + 1);
      }
    }
    for (const name of frees) {
      const value = values.get(name);
      if (!(value instanceof Tensor) || !names.has(value)) continue;
      names.set(value, (names.get(value) as number) - 1);
      if (names.get(value) === 0) value.dispose();
    }
  }
}

function runBody({ inputs, outputs, nodes }: Body<Step>, given: readonly Value[], values: Map<string, Value>): Value[] {
  for (const [i, name] of inputs.entries()) values.set(name, given[i]);
  return scope(() => {
    runSteps(nodes, values);
    return outputs.map((name) => values.get(name) as Value);
  });
}

/** Errors and profiles name the node as they would a layer. */
function runStep(
  { opType, name, node, kinds, run }: Step,
  given: readonly (Value | undefined)[],
  body?: RunBody,
): (Value | undefined)[] {
  const label = `${opType} ${name}`;
  const outer = context.layer;
  const layer = { path: (): string => (outer ? `${outer.path()}, ${label}` : label) };
  const convert = (value: Value | undefined, i: number): unknown => {
    if (!value || kinds[i] === "value" || kinds[i] === "outline") return value;
    if (kinds[i] === "tensor") return node.tensor(value);
    return kinds[i] === "known" ? Known.of(value) : Known.of(value).data;
  };
  try {
    return within("layer", layer, () => scope(() => [run(...(body ? [body] : []), ...given.map(convert))].flat()));
  } catch (error) {
    if (error instanceof Error && !error.message.includes(label)) error.message = `${label}: ${error.message}`;
    throw error;
  }
}
