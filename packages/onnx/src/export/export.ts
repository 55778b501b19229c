import { storage, type Write } from "@kindling/io";
import type { Module } from "@kindling/nn";
import { check, checkOptions, context, is, withSettings } from "@kindling/tensor/internal";
import { ROLE_NOTES } from "../format/role-notes.ts";
import { type Draft, EXTERNAL, encodeModel } from "../format/schema.ts";
import { bytesPerElement, codeOf, writeElements } from "../format/tensors.ts";
import type { Outline, Weight } from "./graph/to-proto.ts";
import { axesOf, EXPORT_OPTIONS, type ExampleInputs, type ExportOptions, subjectOf } from "./subject.ts";
import { translate } from "./translate.ts";

/** The options of `save`. */
export interface SaveOptions extends ExportOptions {
  /** Whether the weights go in a second file, named as the first with `_data` added. By default, above 2 GB. */
  readonly externalData?: boolean;
}

/** Protobuf's limit. */
const MOST_BYTES = 2 ** 31 - 1;
/** More than a weight's name and shape take. */
const WEIGHT_OVERHEAD = 1024;
/** Smaller weights stay in the model, where tools read those that hold shapes. */
const SMALLEST_EXTERNAL = 1024;
/** So that a runtime can map each weight into memory. */
const ALIGNMENT = 4096;
const PIECE_ELEMENTS = 2 ** 22;

/**
 * The bytes of an ONNX file that does what `module.forward` does in eval mode. Whole numbers are int64 in it. If it
 * could not be right at every size of its dynamic axes, the error names the place that freezes one.
 */
export async function exportModel(
  module: Module,
  exampleInputs: ExampleInputs,
  options?: ExportOptions,
): Promise<Uint8Array> {
  const given = checkOptions("onnx.export", options, EXPORT_OPTIONS);
  return withOutline(module, exampleInputs, given, (model) => {
    if (fitsOneFile(model)) return encode(model, new Map());
    throw new RangeError(
      "onnx.export: the model is above the 2 GB that one file holds. Use onnx.save, with external data.",
    );
  });
}

/** Like `export`, and writes the file. It gives the paths that it wrote: above 2 GB, the weights have their own. */
export async function save(
  path: string,
  module: Module,
  exampleInputs: ExampleInputs,
  options?: SaveOptions,
): Promise<string[]> {
  check("onnx.save", "the path", path, is.text);
  const given = checkOptions("onnx.save", options, { ...EXPORT_OPTIONS, externalData: is.optional(is.boolean) });
  return withOutline(module, exampleInputs, given, async (model) => {
    const fits = fitsOneFile(model);
    if (!fits && given.externalData === false)
      throw new RangeError("onnx.save: above 2 GB, a model needs externalData");
    const [dataPath, external] = [`${path}_data`, new Map<Weight, Record<string, unknown>>()];
    let end = 0;
    for (const weight of (given.externalData ?? !fits) ? model.weights : []) {
      const [offset, length] = [Math.ceil(end / ALIGNMENT) * ALIGNMENT, bytesOf(weight)];
      if (length < SMALLEST_EXTERNAL) continue;
      external.set(weight, { location: dataPath.replace(/.*[\\/]/, ""), offset, length });
      end = offset + length;
    }
    const bytes = await encode(model, external);
    if (external.size > 0) {
      await storage.write(dataPath, async (write) => {
        for (const [weight, { offset }] of external) await writeWeight(weight, offset as number, write);
        // An earlier model must not outlive its weights, and run on these.
        await storage.remove(path);
      });
    }
    await storage.write(path, bytes);
    return external.size > 0 ? [path, dataPath] : [path];
  });
}

/** The weights that `use` gets are those of this moment, even if the model goes on training meanwhile. */
async function withOutline<R>(
  module: Module,
  exampleInputs: ExampleInputs,
  options: ExportOptions,
  use: (model: Outline) => Promise<R>,
): Promise<R> {
  if (context.buffering) throw new Error("onnx.export: it cannot be part of a compiled function or a training step");
  const subject = subjectOf(module, exampleInputs, options);
  const modes = module.modules().map((each) => [each, each.training] as const);
  const restore = (): void => {
    for (const [each, training] of modes) if (each.training !== training) each.training = training;
  };
  const { graph, weights } = withSettings(
    () => module.eval(),
    restore,
    () => translate(subject, (name, rank) => axesOf(options, name, rank)),
  );
  const held = weights.map((weight) => ({ ...weight, tensor: weight.tensor.detach().keep() }));
  try {
    return await use({ graph, weights: held });
  } finally {
    for (const { tensor } of held) tensor.dispose();
  }
}

function bytesOf({ tensor, type }: Weight): number {
  return tensor.numel() * bytesPerElement(type);
}

function fitsOneFile({ graph, weights }: Outline): boolean {
  return (
    weights.reduce((sum, weight) => sum + bytesOf(weight) + WEIGHT_OVERHEAD, encodeModel({ graph }).length) <=
    MOST_BYTES
  );
}

async function encode({ graph, weights }: Outline, external: ReadonlyMap<Weight, object>): Promise<Uint8Array> {
  const initializer: Draft<"Tensor">[] = [];
  for (const weight of weights) {
    const { name, type, tensor } = weight;
    const externalData = Object.entries(external.get(weight) ?? {}).map(([key, value]) => ({ key, value: `${value}` }));
    const elements = external.has(weight)
      ? { dataLocation: EXTERNAL, externalData }
      : { rawData: writeElements(await tensor.data(), type) };
    const docString = ROLE_NOTES[weight.role];
    initializer.push({ name, docString, dims: tensor.shape.map(BigInt), dataType: codeOf(type), ...elements });
  }
  // Of the operators in use, only this one needs more than opset 18, which more runtimes take.
  const [opset, irVersion] = graph.node?.some((node) => node?.opType === "GridSample") ? [20n, 9n] : [18n, 8n];
  return encodeModel({
    irVersion,
    producerName: "Kindling",
    opsetImport: [{ version: opset }],
    graph: { ...graph, initializer },
  });
}

/** A few rows at a time, so that no weight is in memory twice. */
async function writeWeight({ tensor, type }: Weight, offset: number, write: Write): Promise<void> {
  const [rows, width] = [tensor.size(0), tensor.numel() / tensor.size(0)];
  const step = Math.ceil(PIECE_ELEMENTS / width);
  for (let row = 0; row < rows; row += step) {
    const piece = tensor.slice(0, row, row + step);
    const data = await piece.data().finally(() => piece.dispose());
    await write(writeElements(data, type), offset + row * width * bytesPerElement(type));
  }
}
