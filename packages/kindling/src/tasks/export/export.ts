import { existsSync, statSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type HostArray, storage } from "@kindling/io";
import { AutoImageProcessor, type AutoModelForCausalLM, AutoTokenizer, type HubOptions, lora } from "@kindling/models";
import * as onnx from "@kindling/onnx";
import { compile, noGrad } from "@kindling/tensor";
import { check, checkOptions, is, sameNumbers } from "@kindling/tensor/internal";
import { start, TASK_OPTIONS, type TaskOptions } from "../options.ts";
import { REPORT_FILE } from "../recipes/recipe.ts";
import { CHECKED, EXAMPLE, type Graph, type Tensors, transformersJsGraphs, wholeGraph } from "./graphs.ts";
import { type Opened, openModel, readJson } from "./open.ts";

/** The options of `exportOnnx` and `exportTransformersJs`. */
export type ExportOptions = Pick<TaskOptions, "device" | "quiet" | "signal">;

/** What an export wrote. */
export interface ExportReport {
  readonly files: readonly string[];
  /** The largest difference from the original's outputs, at other sizes than those it was exported with. */
  readonly difference: number;
}

/** What an export writes, and where. */
interface Layout {
  /** The folder that the files go in. */
  readonly folder: string;
  /** Throws if something is in the way. */
  assertFree(): Promise<void>;
  /** By their paths in the folder. */
  graphs(opened: Opened): Record<string, Graph>;
  writeOthers?(draft: string, opened: Opened, hub: HubOptions): Promise<void>;
}

type Answers = Map<string, HostArray>[];

const OPTIONS = { device: TASK_OPTIONS.device, quiet: TASK_OPTIONS.quiet, signal: TASK_OPTIONS.signal };
/** Of an output's largest value, or of 1. */
const TOLERANCE = 1e-4;

/**
 * Writes a saved model as a new ONNX file, with any adapter merged. Its inputs and outputs have transformers' names,
 * and any batch size and length. The file is run and compared with the original before it is put in place.
 */
export async function exportOnnx(model: string, path: string, options: ExportOptions = {}): Promise<ExportReport> {
  check(
    "exportOnnx",
    "the path",
    path,
    is.that("a file's path", (value) => typeof value === "string" && /[^\\/]$/.test(value)),
  );
  return exportAs("exportOnnx", model, options, {
    folder: dirname(path),
    async assertFree(): Promise<void> {
      const taken = [path, `${path}_data`].find((each) => existsSync(each));
      if (taken) throw new Error(`${taken} exists. Choose another path, or remove it.`);
    },
    graphs: (opened) => ({ [basename(path)]: wholeGraph(opened) }),
  });
}

/** The same, as a new folder that transformers.js loads, with the config and the tokenizer or image processor. */
export async function exportTransformersJs(
  model: string,
  folder: string,
  options: ExportOptions = {},
): Promise<ExportReport> {
  check("exportTransformersJs", "the folder", folder, is.text);
  return exportAs("exportTransformersJs", model, options, {
    folder,
    async assertFree(): Promise<void> {
      if (statSync(folder, { throwIfNoEntry: false })?.isFile()) throw new Error(`${folder} is a file, and no folder`);
      const held = existsSync(folder) && (await readdir(folder)).find((name) => !name.startsWith("."));
      if (held) throw new Error(`${folder} is not empty: it holds ${held}. Choose another folder, or remove that one.`);
    },
    graphs: (opened) =>
      Object.fromEntries(
        Object.entries(transformersJsGraphs(opened)).map(([name, graph]) => [`onnx/${name}.onnx`, graph]),
      ),
    writeOthers: (draft, opened, hub) => writeSettings(model, draft, opened, hub),
  });
}

async function exportAs(caller: string, source: string, options: ExportOptions, layout: Layout): Promise<ExportReport> {
  const given = checkOptions(caller, options, OPTIONS);
  check(caller, "the model", source, is.text);
  await layout.assertFree();
  const { hub } = await start(given);
  const opened = await openModel(source, hub);
  let draft: string | undefined;
  try {
    const graphs = Object.entries(layout.graphs(opened));
    const expected: Answers[] = [];
    for (const [, graph] of graphs) expected.push(await answersOf(graph, graph));
    if (opened.hasAdapter) lora.merge(opened.model);
    await mkdir(layout.folder, { recursive: true });
    draft = await mkdtemp(join(layout.folder, ".kindling-export-"));
    for (const [file, graph] of graphs) {
      given.signal?.throwIfAborted();
      const example = graph.inputsAt(EXAMPLE);
      await onnx.save(join(draft, file), graph, example, { dynamicAxes: graph.dynamicAxes });
      for (const tensor of Object.values(example)) tensor.dispose();
    }
    await layout.writeOthers?.(draft, opened, hub);
    // So that the weights are in memory only once.
    opened.model.dispose();
    let difference = 0;
    for (const [i, [file, graph]] of graphs.entries()) {
      const loaded = await onnx.load(join(draft, file));
      const found = await answersOf(loaded.eval(), graph).finally(() => loaded.dispose());
      difference = Math.max(difference, compare(found, expected[i]));
    }
    given.signal?.throwIfAborted();
    await layout.assertFree();
    // What makes a folder a model arrives last.
    const isLast = (name: string): number => Number(name === "config.json" || graphs.some(([file]) => file === name));
    const names = (await readdir(draft)).sort((a, b) => isLast(a) - isLast(b));
    for (const name of names) await rename(join(draft, name), join(layout.folder, name));
    return { files: names.map((name) => join(layout.folder, name)), difference };
  } finally {
    opened.model.dispose();
    if (draft) await rm(draft, { recursive: true, force: true });
  }
}

async function answersOf(model: { forward(inputs: Tensors): Tensors }, graph: Graph): Promise<Answers> {
  const answers: Answers = [];
  for (const sizes of CHECKED) {
    const outputs = compile(() => noGrad(() => model.forward(graph.inputsAt(sizes))))();
    const arrays = new Map<string, HostArray>();
    for (const [name, tensor] of Object.entries(outputs)) {
      arrays.set(name, { dtype: tensor.dtype, shape: tensor.shape, data: await tensor.data() });
    }
    for (const tensor of Object.values(outputs)) tensor.dispose();
    answers.push(arrays);
  }
  return answers;
}

/** The largest difference, if it is small enough. */
function compare(found: Answers, expected: Answers): number {
  const differences = expected.flatMap((arrays, trial) =>
    [...arrays].map(([name, { shape, data }]) => {
      const other = found[trial].get(name) as HostArray;
      let [difference, largest] = [sameNumbers(other.shape, shape) ? 0 : Infinity, 1];
      for (const [i, value] of data.entries()) {
        difference = Math.max(difference, Math.abs(value - other.data[i]));
        largest = Math.max(largest, Math.abs(value));
      }
      if (difference <= TOLERANCE * largest) return difference;
      const problem = Number.isFinite(largest)
        ? `differs from the original's by ${difference}`
        : "is not finite, even in the original";
      throw new Error(`the exported model's ${name} ${problem}, so nothing was written`);
    }),
  );
  return Math.max(...differences);
}

async function writeSettings(source: string, draft: string, { model, kind }: Opened, hub: HubOptions): Promise<void> {
  const writeJson = (file: string, value: object): Promise<void> =>
    storage.write(join(draft, file), new TextEncoder().encode(`${JSON.stringify(value, null, 2)}\n`));
  const dataFiles = (await readdir(join(draft, "onnx"))).filter((name) => name.endsWith("_data"));
  await writeJson("config.json", {
    ...model.config,
    // In a browser, it would otherwise look for a quantised file.
    "transformers.js_config": {
      dtype: "fp32",
      use_external_data_format: Object.fromEntries(dataFiles.map((name) => [name.replace(/_data$/, ""), 1])),
    },
  });
  const preprocessor = kind === "images" ? AutoImageProcessor : AutoTokenizer;
  await (await preprocessor.fromPretrained(source, hub)).savePretrained(draft);
  if (kind === "causal" || kind === "seq2seq") {
    await writeJson("generation_config.json", (model as AutoModelForCausalLM).generationConfig);
  } else if (kind === "images") {
    // It reads a bare number otherwise than transformers does.
    const { size, ...config } = await readJson(draft, "preprocessor_config.json");
    const sides = config.crop_pct ? { shortest_edge: size } : { height: size, width: size };
    await writeJson("preprocessor_config.json", { ...config, size: typeof size === "number" ? sides : size });
  } else {
    // Long texts are cut where they were in training.
    const config = await readJson(draft, "tokenizer_config.json");
    const trained = (await readJson(source, REPORT_FILE)).maxLength;
    const limits = [Object(model).maxSeqLength, model.base.maxLength, config.model_max_length];
    const longest = trained ?? Math.min(...limits.map((limit) => limit ?? Infinity));
    if (longest !== Infinity) await writeJson("tokenizer_config.json", { ...config, model_max_length: longest });
  }
}
