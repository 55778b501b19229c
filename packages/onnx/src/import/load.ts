import type { Source } from "@kindling/io";
import { about, decodeSource, quote } from "@kindling/io/internal";
import type { Device } from "@kindling/tensor";
import { checkOptions, is, isPlainObject } from "@kindling/tensor/internal";
import { decodeModel, type Proto } from "../format/schema.ts";
import { ExternalFiles, loadConstants } from "./constants.ts";
import { elementType } from "./element-types.ts";
import { isDefaultDomain, readGraph } from "./graph.ts";
import { OnnxModel } from "./model.ts";
import type { Setting } from "./node.ts";
import { Program } from "./program.ts";
import { rolesOf } from "./roles.ts";
import { markReads, stepsOf, withBodies } from "./steps.ts";

export interface LoadOptions {
  /** By default, the default device. */
  readonly device?: Device;
  /** The values to give in place of the file's outputs, such as the features before a head. The rest is left out. */
  readonly outputs?: readonly string[];
  /** Float constants to train that would not be parameters by themselves, such as a learned scalar. */
  readonly parameters?: readonly string[];
  /** The files of external data, by the names that the model has for them. A path finds those in its own folder. */
  readonly externalData?: Readonly<Record<string, Source>>;
}

const OPTIONS = {
  device: is.optional(is.string),
  outputs: is.optional(is.listOf(is.text)),
  parameters: is.listOf(is.text).default([]),
  externalData: is.that<Readonly<Record<string, Source>>>("an object of files", isPlainObject).default({}),
};

/** Before the first, operators did not broadcast as NumPy does. After the last, any of them may mean something else. */
const OPSETS = { first: 7, last: 29 };

/** Reads an ONNX model as a module that can be trained, compiled and exported. It is in the mode that it was saved in. */
export async function load(source: Source, options: LoadOptions = {}): Promise<OnnxModel> {
  const { device, outputs, parameters, externalData } = checkOptions("onnx.load", options, OPTIONS);
  const { root, opset } = await decodeSource(source, readModel);
  const files = new ExternalFiles(source, externalData);
  const build = async (): Promise<OnnxModel> => {
    const graph = readGraph(root, opset, outputs);
    const setting: Setting = { opset, wasTraining: false, training: false, device };
    const outermost = stepsOf(graph, setting);
    const steps = withBodies(outermost);
    const read = markReads(graph, steps);
    for (const name of parameters) {
      const tensor = graph.constants.get(name)?.tensor;
      if (tensor && elementType(tensor.dataType).dtype === "float32" && !read.has(name)) continue;
      throw new Error(`it has no float constant ${quote(name)} that could be a parameter`);
    }
    const roles = rolesOf(graph, steps, read);
    const { state, known } = await loadConstants(graph.constants, roles, { files, chosen: parameters, device });
    const drops = steps.some(({ opType, inputs }) => opType === "Dropout" && known.get(inputs[2])?.data[0]);
    setting.wasTraining ||= drops;
    return new OnnxModel(new Program(graph, outermost, known, setting), state).train(setting.wasTraining);
  };
  return about(source, build).finally(() => files.close());
}

function readModel(bytes: Uint8Array): { root: Proto<"Graph">; opset: number } {
  const { graph, opsetImport } = decodeOrExplain(bytes);
  if (!graph || opsetImport.length === 0)
    throw new Error("truncated, or not an ONNX model: it has no graph or no opset");
  const opset = Number(opsetImport.find(({ domain }) => isDefaultDomain(domain))?.version ?? OPSETS.first);
  if (opset >= OPSETS.first && opset <= OPSETS.last) return { root: graph, opset };
  throw new Error(`its opset is ${opset}, and only ${OPSETS.first} to ${OPSETS.last} can be read`);
}

function decodeOrExplain(bytes: Uint8Array): Proto<"Model"> {
  const start = new TextDecoder().decode(bytes.subarray(0, 32));
  if (start.startsWith("PK"))
    throw new Error("not an ONNX model, but a zip archive. For a .pt file, use io.loadTorch.");
  if (start.startsWith("version https://git-lfs")) throw new Error("not an ONNX model, but a Git LFS pointer to one");
  try {
    return decodeModel(bytes);
  } catch (cause) {
    throw new Error(`truncated, corrupted or not an ONNX model: ${(cause as Error).message}`, { cause });
  }
}
