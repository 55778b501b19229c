import type { Role } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import { ROLE_NOTES } from "../format/role-notes.ts";
import { elementType } from "./element-types.ts";
import type { Graph } from "./graph.ts";
import type { Step } from "./steps.ts";

/** A constant of up to this many elements stays on the host, where shapes may be made of it. */
const SMALL = 8;
/** The operators whose further inputs are weights at any size. */
const LAYER = /^(Conv|ConvTranspose|Gemm|MatMul|PRelu|\w+Normalization)$/;

/** What each constant becomes. Those that are missing stay on the host. */
export function rolesOf(graph: Graph, steps: readonly Step[], read: ReadonlySet<string>): Map<string, Role> {
  const statistics = new Set(
    steps.flatMap(({ opType, inputs }) => (opType === "BatchNormalization" ? inputs.slice(3) : [])),
  );
  const [weights, frequencies] = [weightsIn(steps), frequenciesIn(graph, steps)];
  const roles = new Map<string, Role>();
  for (const [name, { tensor, isInitializer }] of graph.constants) {
    if (read.has(name)) continue;
    const size = sizeOf(tensor.dims.map(Number));
    const isFloat = elementType(tensor.dataType).dtype === "float32";
    // Exporters store the numbers in a formula, such as an exponent or a scale, as initialisers too.
    const isNumber = size <= 1 && !(tensor.dims.length > 0 && weights.has(name));
    if (statistics.has(name) || (isFloat && tensor.docString === ROLE_NOTES.buffer)) roles.set(name, "buffer");
    else if (isFloat && tensor.docString === ROLE_NOTES.parameter) roles.set(name, "parameter");
    else if (isInitializer && isFloat && !isNumber && !frequencies.has(name)) roles.set(name, "parameter");
    else if (size > SMALL) roles.set(name, "buffer");
  }
  return roles;
}

/** Whether elements are those of an attention mask, which an exporter has folded into an initialiser. */
export function isMask(elements: Iterable<number>): boolean {
  const values = new Set<number>();
  for (const value of elements) if (value !== 0 && values.add(value).size > 1) return false;
  return [...values][0] <= -1e4;
}

/** What a layer takes after its input, and what is added to a layer's result. */
function weightsIn(steps: readonly Step[]): Set<string> {
  const layers = steps.filter(({ opType }) => LAYER.test(opType));
  const results = new Set(layers.map(({ outputs }) => outputs[0]));
  const sums = steps.filter(({ opType, inputs }) => opType === "Add" && inputs.some((name) => results.has(name)));
  return new Set([...layers.flatMap(({ inputs }) => inputs.slice(1)), ...sums.flatMap(({ inputs }) => inputs)]);
}

/** The vectors that alone turn positions into the angles of a sine, as those of rotary embeddings do. */
function frequenciesIn({ inputs, constants }: Graph, steps: readonly Step[]): Set<string> {
  const isFloat = (code = 0): boolean => elementType(code).dtype === "float32";
  // For each value, up to two of the float inputs and initialisers that it is computed from.
  const origins = new Map<string, string[]>();
  for (const { name, type } of inputs) if (isFloat(type?.tensorType?.elemType)) origins.set(name, [name]);
  for (const [name, { tensor, isInitializer }] of constants) {
    if (isInitializer && isFloat(tensor.dataType) && tensor.dims.some((size) => size > 1)) origins.set(name, [name]);
  }
  const frequencies = new Set<string>();
  for (const { opType, inputs, outputs, kinds } of steps) {
    const from = new Set(inputs.flatMap((name, i) => (kinds[i] === "outline" ? [] : (origins.get(name) ?? []))));
    for (const name of outputs) if (name) origins.set(name, [...from].slice(0, 2));
    if (/^(Sin|Cos)$/.test(opType) && from.size === 1) frequencies.add([...from][0]);
  }
  const tables = new Set(steps.flatMap(({ opType, inputs }) => (opType === "Gather" ? inputs[0] : [])));
  const isVector = (name: string): boolean => constants.get(name)?.tensor.dims.filter((size) => size > 1).length === 1;
  return new Set([...frequencies].filter((name) => isVector(name) && !tables.has(name)));
}
