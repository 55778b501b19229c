import { Module } from "@kindling/nn";
import { Tensor } from "@kindling/tensor";
import { check, is, isPlainObject, show } from "@kindling/tensor/internal";
import { mapLeaves, Refusal } from "./tracing/step.ts";
import type { Subject } from "./tracing/survey.ts";

/** A tensor or an object of tensors for a `forward` with one argument, or else the list of its arguments. */
export type ExampleInputs = Tensor | readonly unknown[] | object;

/** How a model meets the outside. Tensors in arrays and objects count in order. */
export interface ExportOptions {
  /** By default their keys, or `input`, or `input_0`, `input_1` and so on. */
  readonly inputNames?: readonly string[];
  /** By default their keys, or `output`, or `output_0`, `output_1` and so on. */
  readonly outputNames?: readonly string[];
  /**
   * The dimensions that may have any size, by the input's name: `{ ids: { 0: "batch", 1: "sequence" } }`, or without
   * names `{ ids: [0, 1] }`. Those of one name have one size. The outputs' are found, and need only be listed to name them.
   */
  readonly dynamicAxes?: Readonly<Record<string, Readonly<Record<number, string>> | readonly number[]>>;
}

const WHERE = "onnx.export";
const names = is.optional(is.listOf(is.text));

export const EXPORT_OPTIONS = {
  inputNames: names,
  outputNames: names,
  dynamicAxes: is.optional(is.that("an object with the dynamic axes of each input", isPlainObject)),
};

/** Checks what the user gave, and names the inputs, the outputs and the axes. */
export function subjectOf(module: Module, exampleInputs: ExampleInputs, options: ExportOptions): Subject {
  const isModel = (value: unknown): boolean => value instanceof Module && typeof Object(value).forward === "function";
  check(WHERE, "the model", module, is.that("a module with a forward method", isModel));
  const args: readonly unknown[] = Array.isArray(exampleInputs) ? exampleInputs : [exampleInputs];
  const examples = named("input", tensorsIn(args), options.inputNames);
  const axes = new Map<string, number>();
  const inputs = [...examples].map(([name, example]) => {
    const own = axesOf(options, name, example.ndim);
    for (const [dim, axis] of own.entries()) {
      if (axis === undefined) continue;
      const size = example.size(dim);
      if (size === 0 || size !== (axes.get(axis) ?? size)) {
        const other = size === 0 ? "but needs an element" : `and also ${axes.get(axis)}`;
        throw new RangeError(`${WHERE}: in the examples, the axis "${axis}" has size ${size} in ${name}, ${other}`);
      }
      axes.set(axis, size);
    }
    return { name, example, axes: own };
  });

  const call = (tensors: readonly Tensor[]): Map<string, Tensor> => {
    let next = 0;
    const given = mapLeaves(args, (leaf) => (leaf instanceof Tensor ? tensors[next++] : leaf)) as unknown[];
    const result: unknown = Object(module).forward(...given);
    mapLeaves(result, (leaf) => {
      if (leaf instanceof Tensor || leaf === null || leaf === undefined) return;
      throw new Refusal(
        `${WHERE}: forward must return tensors, alone or in arrays and plain objects, not ${show(leaf)}`,
      );
    });
    const outputs = named("output", tensorsIn(result), options.outputNames);
    const shared = [...outputs.keys()].find((name) => examples.has(name));
    if (shared)
      throw new Refusal(`${WHERE}: an input and an output are both named "${shared}". Give other outputNames.`);
    const known = [...examples.keys(), ...outputs.keys()];
    const stray = Object.keys(options.dynamicAxes ?? {}).find((name) => !known.includes(name));
    if (stray !== undefined)
      throw new Refusal(`${WHERE}: dynamicAxes has "${stray}", but the names are ${known.join(", ")}`);
    return outputs;
  };
  return { module, inputs, axes, call };
}

/** For each dimension of an input or an output, the name of its dynamic axis, if it is one. */
export function axesOf({ dynamicAxes = {} }: ExportOptions, name: string, rank: number): (string | undefined)[] {
  const given = Object.hasOwn(dynamicAxes, name) ? dynamicAxes[name] : [];
  const where = `dynamicAxes.${name}`;
  check(
    WHERE,
    where,
    given,
    is.either(is.listOf(is.integer), is.that('an object such as { 0: "batch" }', isPlainObject)),
  );
  const axes = new Array<string | undefined>(rank).fill(undefined);
  const entries = Array.isArray(given)
    ? given.map((dim) => [dim, `${name}_${(dim + rank) % rank}`])
    : Object.entries(given);
  for (const [key, axis] of entries) {
    const dim = check(WHERE, `a dimension in ${where}`, Number(key), is.whole(-rank, rank - 1));
    axes[(dim + rank) % rank] = check(WHERE, `${where}[${key}]`, axis, is.text);
  }
  return axes;
}

/** Each tensor, with the keys on the way to it from the first object, if there is one. */
function tensorsIn(value: unknown, path = ""): [path: string, tensor: Tensor][] {
  if (value instanceof Tensor) return [[path, value]];
  if (Array.isArray(value)) return value.flatMap((item, i) => tensorsIn(item, path && `${path}.${i}`));
  if (!isPlainObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => tensorsIn(item, path ? `${path}.${key}` : key));
}

function named(kind: "input" | "output", found: [string, Tensor][], given?: readonly string[]): Map<string, Tensor> {
  if (found.length === 0) throw new Refusal(`${WHERE}: the model has no tensor as an ${kind}`);
  const names = given ?? found.map(([path], i) => path || (found.length === 1 ? kind : `${kind}_${i}`));
  if (names.length !== found.length || new Set(names).size !== names.length) {
    throw new Refusal(
      `${WHERE}: ${kind}Names must be ${found.length} different names, one for each tensor, not ${show(names)}`,
    );
  }
  return new Map(found.map(([, tensor], i) => [names[i], tensor]));
}
