import type { WeightsFile } from "@kindling/io/internal";
import { check, checkOptions, is, isPlainObject } from "@kindling/tensor/internal";
import type { Architecture, Head, Task } from "../architectures/architecture.ts";
import { architectureOf, isBuiltIn } from "../architectures/table.ts";
import { labelCount, labelNames, withLabels } from "../config/labels.ts";
import { type ModelConfig, only, readConfig } from "../config/read.ts";
import { generationKeysOf } from "../generation/options.ts";
import { markSteady } from "../generation/steady.ts";
import { findWeights, HUB_OPTIONS, type HubOptions, type ModelFiles, modelFiles, openWeights } from "../hub/files.ts";
import { endsWith, type Host, hosts, isWithin } from "../lora/host.ts";
import { attach, openAdapter, type StoredAdapter } from "../lora/load.ts";
import { KEY_PREFIX } from "../lora/save.ts";
import type { SentenceEmbedder } from "../sentence/embedder.ts";
import { loadEmbedder, MODULES_FILE, poolingName } from "../sentence/load.ts";
import type { Pooling } from "../sentence/pooling.ts";
import { type WeightFormat, weightFormat } from "../weights/formats.ts";
import { withoutValues } from "../weights/load.ts";
import type { Place } from "../weights/places.ts";
import { fill } from "./fill.ts";
import type { Parts, PreTrainedModel } from "./pretrained.ts";

/** The options of every model's `fromPretrained`. */
export interface PretrainedOptions extends HubOptions {
  /** How the large matrices are stored; float32 by default. In 8 or 4 bits they are frozen, for LoRA or inference. */
  readonly weights?: WeightFormat;
  /** Values to use in place of those in `config.json`, under its keys: `{ hidden_dropout_prob: 0 }`. */
  readonly config?: Readonly<Record<string, unknown>>;
  /** Gets the keys of a head that the files lack, and which is therefore random. By default a warning names them. */
  readonly onNewHead?: (keys: string[]) => void;
}

/** A classifier's options. A head of another size than they ask for is replaced by a new one. */
export interface ClassifierOptions extends PretrainedOptions {
  readonly numLabels?: number;
  /** The labels' names, in order or by index. */
  readonly id2label?: readonly string[] | Readonly<Record<number, string>>;
}

/** The options of `AutoModel.fromPretrained`. */
export interface AutoModelOptions extends PretrainedOptions {
  /** Makes an embedding model of one that has no pooling of its own. */
  readonly pooling?: Pooling;
}

const COMMON = {
  ...HUB_OPTIONS,
  weights: is.optional(weightFormat),
  config: is.optional(is.that("an object", isPlainObject)),
  onNewHead: is.optional(is.func),
};
const LABELS = { numLabels: is.optional(is.whole(1)), id2label: is.optional(labelNames) };
const POOLING = { pooling: is.optional(poolingName) };

/** What would change the answer of any architecture. */
const CONFIG_RULES = {
  model_type: is.text,
  id2label: is.optional(is.nullable(is.that("an object", isPlainObject))),
  problem_type: only(null, "regression", "single_label_classification", "multi_label_classification"),
  quantization_config: only(null),
  pruned_heads: only(null, {}),
  per_layer_config: only(null, {}),
  add_cross_attention: only(false),
};

/** PEFT's names. */
const TASK_TYPES: Partial<Record<Task | "pooler", string>> = {
  pooler: "FEATURE_EXTRACTION",
  SequenceClassification: "SEQ_CLS",
  TokenClassification: "TOKEN_CLS",
  CausalLM: "CAUSAL_LM",
  Seq2SeqLM: "SEQ_2_SEQ_LM",
};

type Options = ClassifierOptions & AutoModelOptions;

/** What is being loaded, and from where. */
interface Job<M> {
  readonly type: new (parts: Parts) => M;
  readonly task: Task | null;
  readonly options: Options;
  /** What the caller named, which may be an adapter, and the whole model. */
  readonly named: ModelFiles;
  readonly files: ModelFiles;
  readonly adapter: StoredAdapter | null;
}

export async function fromPretrained<M extends PreTrainedModel>(
  type: new (parts: Parts) => M,
  task: Task | null,
  name: string,
  given: Options | undefined,
): Promise<M> {
  const rules = { ...COMMON, ...(task ? classifies(task) && LABELS : POOLING) };
  const options = checkOptions(`${type.name}.fromPretrained`, given as object, rules) as Options;
  const { weights, config, onNewHead, numLabels, id2label, pooling, ...hub } = options;
  const count = id2label && Object.keys(id2label).length;
  if (count && count !== (numLabels ?? count)) {
    throw new RangeError(`${type.name}.fromPretrained: id2label has ${count} labels, but numLabels is ${numLabels}`);
  }
  const named = await modelFiles(name, hub);
  const adapter = await openAdapter(named);
  try {
    const files = adapter ? await baseOf(named, adapter, hub) : named;
    return await load({ type, task, options, named, files, adapter });
  } finally {
    await adapter?.file.close();
  }
}

function classifies(task: Task | null): boolean {
  return task?.endsWith("Classification") ?? false;
}

/** The model that an adapter was trained on: the one beside it, or else the one that it names. */
async function baseOf(named: ModelFiles, { config }: StoredAdapter, hub: HubOptions): Promise<ModelFiles> {
  if (await findWeights(named)) return named;
  const { base_model_name_or_path: base, revision } = config;
  if (base) return modelFiles(base, { ...hub, revision: revision ?? undefined });
  throw new Error(`the adapter ${named.name} does not name its base. Load that, and then call lora.load(model, name).`);
}

async function load<M extends PreTrainedModel>(job: Job<M>): Promise<M> {
  const { type, task, options, files, adapter } = job;
  const stored = await files.json<ModelConfig>("config.json");
  if (!stored) throw files.missing("config.json");
  const merged = { ...stored, ...JSON.parse(adapter?.file.metadata.config ?? "{}"), ...options.config };
  const given: ModelConfig = readConfig("config.json", merged, CONFIG_RULES);
  const architecture = architectureOf(given);
  if (task && !architecture.heads?.[task]) {
    const classes = Object.keys(architecture.heads ?? {}).flatMap((each) =>
      each === "pooler" ? [] : `AutoModelFor${each}`,
    );
    throw new Error(
      `${type.name} cannot load ${files.name}: for ${given.model_type} there is only ${["AutoModel", ...classes].join(", ")}`,
    );
  }
  const configured = architecture.configure?.(given) ?? given;
  const generationConfig =
    task === "CausalLM" || task === "Seq2SeqLM" ? await readGenerationConfig(job, configured) : null;
  const sentence = task ? null : await readEmbedder(job, configured);

  const file = await openWeights(files);
  let model: M | undefined;
  try {
    const parts = withoutValues(() => assemble(job, architecture, configured, file));
    const { config } = parts;
    model = new type({ ...parts, generationConfig, sentence });
    const created = await fill(model, file, {
      name: files.name,
      naming: architecture,
      weights: formatFor(job),
      std: Number(config.initializer_range ?? 0.02),
      // Files that were written by the same class must have its head.
      mayLackHead: labelsAskedFor(job) !== undefined || ![stored.architectures].flat().includes(parts.className),
      mayResizeHead: classifies(task) && labelCount(config) !== labelCount(stored),
      mayLeaveWeights: Object.keys(stored).some(
        (key) => /layers?$|^depths$/.test(key) && `${stored[key]}` !== `${merged[key]}`,
      ),
    });
    if (isBuiltIn(architecture)) markSteady(model.modules());
    hosts.set(model, describeToAdapters(job, architecture, parts, created));
    const resizable = labelsAskedFor(job) === undefined ? undefined : [...(model.head ?? [])].at(-1);
    if (adapter) await attach(model, adapter, resizable);
    // An adapter may have brought the head.
    const keys = created.flatMap(({ key, tensor }) => (tensor.isDisposed ? [] : key));
    const warn = (): void =>
      console.warn(`kindling: ${files.name} has no ${keys.join(", ")}. They start at random: train them before use.`);
    if (keys.length > 0) (options.onNewHead ?? warn)(keys);
    return model.eval();
  } catch (error) {
    model?.dispose();
    throw error;
  } finally {
    await file.close();
  }
}

type Assembled = Omit<Parts, "generationConfig" | "sentence"> & { readonly className: string };

/** By default, an adapter gets the base that it was trained on. */
function formatFor({ options, adapter }: Job<unknown>): WeightFormat {
  const trained = (adapter?.file.metadata.weights ?? "float32") as WeightFormat;
  return options.weights ?? check(`the adapter ${adapter?.name}`, "its base's format", trained, weightFormat);
}

function labelsAskedFor({ options }: Job<unknown>): number | readonly string[] | undefined {
  if (options.id2label) return Object.values(options.id2label);
  return options.numLabels ?? (options.config?.num_labels as number | undefined);
}

function assemble(job: Job<unknown>, architecture: Architecture, given: ModelConfig, file: WeightsFile): Assembled {
  const { task, adapter } = job;
  const base = architecture.backbone(given);
  const headFor = (config: ModelConfig): Head | null =>
    architecture.heads?.[task ?? "pooler"]?.(config, base, labelCount(config)) ?? null;
  let config = given;
  if (classifies(task)) {
    // PEFT does not note how many labels it trained, so only the adapter's head shows it.
    const last = adapter && Object.keys(headFor(given)?.layers ?? {}).at(-1);
    const trained = adapter?.file.entries.get(`${KEY_PREFIX}.${last}.weight`)?.shape[0];
    config = withLabels(given, labelsAskedFor(job) ?? trained ?? labelCount(given));
  }
  const head = headFor(config);
  const className = head?.className ?? architecture.name + (task ? `For${task}` : "Model");
  const isInFile = (layer: string): boolean =>
    [...file.entries.keys()].some((name) => endsWith(name, `${layer}.weight`));
  return {
    className,
    config: { ...config, architectures: [className] },
    prefix: task ? architecture.prefix : "",
    base,
    // A pooler with random weights would be of no use.
    head: task || layersWithWeights(head).every(isInFile) ? head : null,
  };
}

function layersWithWeights(head: Head | null): string[] {
  return Object.entries(head?.layers ?? {}).flatMap(([name, layer]) => (layer.parameters().length > 0 ? name : []));
}

async function readGenerationConfig(
  { named, files }: Job<unknown>,
  config: ModelConfig,
): Promise<Record<string, unknown>> {
  const file = "generation_config.json";
  return (await named.json(file)) ?? (await files.json(file)) ?? generationKeysOf(config);
}

async function readEmbedder(
  { named, files, options }: Job<unknown>,
  config: ModelConfig,
): Promise<SentenceEmbedder | null> {
  const width = config.hidden_size ?? config.dim ?? config.n_embd ?? config.d_model;
  return loadEmbedder((await named.find(MODULES_FILE)) ? named : files, options.pooling, width);
}

function describeToAdapters(
  job: Job<unknown>,
  architecture: Architecture,
  { config, head, className }: Assembled,
  created: readonly Place[],
): Host {
  const { task, files, options, adapter } = job;
  const headLayers = layersWithWeights(head);
  // As in PEFT, BERT's pooler is frozen with the rest of what is under its prefix.
  const classifier = (layer: string): boolean => classifies(task) && !layer.startsWith(`${architecture.prefix}.`);
  const taskType = TASK_TYPES[task ?? "pooler"];
  return {
    naming: architecture,
    spell: architecture.adapterPath,
    defaultTargets: architecture.loraTargets,
    headLayers,
    trainedLayers: headLayers.filter((layer) => classifier(layer) || created.some(({ key }) => isWithin(key, [layer]))),
    config,
    weights: formatFor(job),
    description: {
      base_model_name_or_path: files.name,
      revision: adapter ? adapter.config.revision : (options.revision ?? null),
      task_type: taskType ?? null,
      auto_mapping: taskType ? null : { base_model_class: className, parent_library: "transformers" },
    },
  };
}
