import { compile, getRandomState, setRandomState, Tensor } from "@kindling/tensor";
import { checkOptions, is, isPlainObject, show } from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import { evaluating } from "./evaluating.ts";
import type { Module } from "./module.ts";

export interface SummaryOptions {
  /** How many levels of sub-modules to list; all by default. */
  readonly maxDepth?: number;
  /** Arguments for `forward`, which then runs once, in eval mode, to show each layer's output shape. */
  readonly inputs?: readonly unknown[] | null;
}

/** A module's settings: its fields that hold numbers, booleans or text, and those of its field `options`. */
export function settingsOf(module: Module): string {
  const isSetting = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.length > 0 && value.length <= 8 && value.every((item) => typeof item === "number")
      : ["number", "boolean", "string"].includes(typeof value);
  return Object.entries(module)
    .flatMap(([name, value]) => (name === "options" && isPlainObject(value) ? Object.entries(value) : [[name, value]]))
    .filter(([, value]) => isSetting(value))
    .map(([name, value]) => `${name}=${show(value)}`)
    .join(", ");
}

export function formatTree(module: Module, ancestors: readonly Module[] = []): string {
  if (ancestors.includes(module)) return `${nameOf(module)}(...)`;
  const children = module
    .namedChildren()
    .map(([name, child]) => `(${name}): ${formatTree(child, [...ancestors, module])}`);
  const settings = module.extraRepr();
  if (children.length === 0) return `${nameOf(module)}(${settings})`;
  const lines = [...(settings ? [settings] : []), ...children].join("\n");
  return `${nameOf(module)}(\n${lines.replace(/^/gm, "  ")}\n)`;
}

/** A table of a model's layers, with their parameter counts and the shapes of their outputs for these inputs. It changes nothing. */
export function summary<Inputs extends unknown[]>(
  model: Module & { forward(...inputs: Inputs): unknown },
  ...inputs: Inputs | []
): string {
  return formatSummary(model, { inputs: inputs.length > 0 ? inputs : null });
}

export function formatSummary(module: Module, options?: SummaryOptions): string {
  const { maxDepth, inputs } = checkOptions("summary", options, {
    maxDepth: is.number.default(Infinity),
    inputs: is.nullable(is.that("a list of arguments", Array.isArray)).default(null),
  });
  const shapes = inputs ? outputShapes(module, inputs) : null;
  const listed = descendants(module, maxDepth, "", new Set([module]));
  const rows = [
    ["Name", "Type", ...(shapes ? ["Output"] : []), "Parameters"],
    ...listed.map(([path, layer]) => [
      path,
      nameOf(layer),
      ...(shapes ? [shapes.get(layer) ?? ""] : []),
      count(layer.parameters()),
    ]),
  ];
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const pad = (cell: string, column: number): string =>
    column === widths.length - 1 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  const [header, ...lines] = rows.map((row) => row.map(pad).join("  "));
  const rule = "-".repeat(header.length);
  const parameters = module.parameters();
  const trainable = parameters.filter((parameter) => parameter.requiresGrad);
  return [header, rule, ...lines, rule, `${count(parameters)} parameters, ${count(trainable)} trainable`].join("\n");
}

function descendants(module: Module, depth: number, prefix: string, seen: Set<Module>): [string, Module][] {
  if (depth < 1) return [];
  return module.namedChildren().flatMap(([name, child]): [string, Module][] => {
    if (seen.has(child)) return [];
    seen.add(child);
    return [[prefix + name, child], ...descendants(child, depth - 1, `${prefix}${name}.`, seen)];
  });
}

function count(parameters: readonly Tensor[]): string {
  return parameters.reduce((sum, parameter) => sum + parameter.numel(), 0).toLocaleString("en-US");
}

/** Leaves the state, the modes and the random stream as it found them. */
function outputShapes(module: Module, inputs: readonly unknown[]): Map<Module, string> {
  const hasForward = (layer: Module): layer is Module & { forward(...inputs: unknown[]): unknown } =>
    "forward" in layer;
  if (!hasForward(module)) throw new TypeError(`summary: ${nameOf(module)} has no forward() to run on the inputs`);
  const shapes = new Map<Module, string>();
  const layers = module.modules();
  const randomState = getRandomState();
  const handles = layers
    .filter(hasForward)
    .map((layer) => layer.registerForwardHook((_, __, output) => void shapes.set(layer, shapeOf(output))));
  // A step that throws is undone, and most of its kernels never run.
  const rehearse = compile((): never => {
    module.forward(...inputs);
    throw shapes;
  });
  try {
    return evaluating(layers, rehearse);
  } catch (thrown) {
    if (thrown !== shapes) throw thrown;
    return shapes;
  } finally {
    for (const handle of handles) handle.remove();
    setRandomState(randomState);
  }
}

function shapeOf(output: unknown): string {
  if (output instanceof Tensor) return show(output.shape);
  return Array.isArray(output) || isPlainObject(output)
    ? Object.values(output).map(shapeOf).filter(Boolean).join(", ")
    : "";
}
