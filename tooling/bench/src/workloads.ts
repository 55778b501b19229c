export interface TransformerSize {
  layers: number;
  width: number;
  heads: number;
  context: number;
  vocab: number;
  /** For Kindling alone: steps take turns among this many lengths, of which the longest is the context. */
  lengths?: number;
}

export interface RecurrentSize {
  length: number;
  features: number;
  hidden: number;
}

export interface SeparableSize {
  channels: number;
  side: number;
}

/** `matrices` products of `[rows, depth]` and `[depth, cols]`. An operand may be stored transposed. */
export interface ProductSize {
  matrices: number;
  rows: number;
  depth: number;
  cols: number;
  layout: `${"n" | "t"}${"n" | "t"}`;
}

/** The sizes that each kind of workload takes. Those with a batch are models: a training step with Adam, or inference. */
export interface Sizes {
  matmul: { n: number };
  product: ProductSize;
  mlp: { batch: number };
  cnn: { batch: number };
  gpt: TransformerSize & { batch: number };
  resnet18: { batch: number };
  lstm: RecurrentSize & { batch: number };
  gru: RecurrentSize & { batch: number };
  encoder: TransformerSize & { batch: number; inference?: boolean };
  imagenet: { model: "resnet18" | "mnasnet"; pixels: number; batch: number; inference?: boolean };
  separable: SeparableSize & { batch: number };
  /** Causal, forward and backward. */
  attention: { heads: number; context: number; features: number };
  /** One token's attention in each layer, to a cache that holds `context` tokens. */
  decode: { layers: number; heads: number; keyHeads: number; context: number; features: number };
  /** The loss of `rows` tokens of `depth` features over `cols` classes, and both gradients. */
  vocabulary: { rows: number; depth: number; cols: number };
  /** Of `rows` complex signals, or real ones. */
  fft: { rows: number; n: number; real?: boolean };
  /** One system of `n` equations, with `cols` sides. */
  solve: { n: number; cols: number };
  /** Forward and backward through a small CNN, for the batch's gradients or for those of each sample. */
  gradients: { rows: number; each?: boolean };
  /** gelu(x * a + b) */
  chain: { n: number };
  softmax: { rows: number; cols: number };
  /** `count` eager additions of `n` numbers. */
  tinyop: { n: number; count: number };
}

export type Kind = keyof Sizes;
export type Workload<K extends Kind = Kind> = { [Each in K]: { kind: Each; sizes: Sizes[Each] } }[K];

export const CLASSES = 10;
export const IMAGENET_CLASSES = 1000;
const MINI_LM: TransformerSize = { layers: 6, width: 384, heads: 12, context: 128, vocab: 30_522 };
export const GPT_TINY: TransformerSize = { layers: 4, width: 128, heads: 4, context: 64, vocab: 256 };

const DEFAULT = {
  matmul256: { kind: "matmul", sizes: { n: 256 } },
  matmul1024: { kind: "matmul", sizes: { n: 1024 } },
  mlp: { kind: "mlp", sizes: { batch: 128 } },
  cnn: { kind: "cnn", sizes: { batch: 64 } },
  "gpt-tiny": { kind: "gpt", sizes: { ...GPT_TINY, batch: 16 } },
  chain: { kind: "chain", sizes: { n: 4_194_304 } },
  softmax: { kind: "softmax", sizes: { rows: 4096, cols: 1024 } },
  tinyop: { kind: "tinyop", sizes: { n: 16, count: 10_000 } },
} satisfies Record<string, Workload>;

const MORE_MODELS = {
  lstm: { kind: "lstm", sizes: { length: 32, features: 64, hidden: 256, batch: 32 } },
  gru: { kind: "gru", sizes: { length: 64, features: 128, hidden: 256, batch: 32 } },
  separable: { kind: "separable", sizes: { channels: 64, side: 32, batch: 32 } },
  minilm: { kind: "encoder", sizes: { ...MINI_LM, batch: 8 } },
  "minilm-infer": { kind: "encoder", sizes: { ...MINI_LM, batch: 8, inference: true } },
  "gpt-long": { kind: "gpt", sizes: { layers: 1, width: 384, heads: 6, context: 1536, vocab: 256, batch: 1 } },
  "resnet18-224": { kind: "imagenet", sizes: { model: "resnet18", pixels: 224, batch: 8 } },
  "resnet18-infer": { kind: "imagenet", sizes: { model: "resnet18", pixels: 224, batch: 1, inference: true } },
  mnasnet: { kind: "imagenet", sizes: { model: "mnasnet", pixels: 224, batch: 4 } },
} satisfies Record<string, Workload>;

const FUSED = {
  attention: { kind: "attention", sizes: { heads: 12, context: 2048, features: 64 } },
  decode: { kind: "decode", sizes: { layers: 30, heads: 9, keyHeads: 3, context: 1024, features: 64 } },
  vocabulary: { kind: "vocabulary", sizes: { rows: 2048, depth: 256, cols: 150_000 } },
} satisfies Record<string, Workload>;

const FOR_A_GPU = {
  matmul4096: { kind: "matmul", sizes: { n: 4096 } },
  "gpt-small": { kind: "gpt", sizes: { layers: 6, width: 384, heads: 6, context: 256, vocab: 256, batch: 32 } },
  resnet18: { kind: "resnet18", sizes: { batch: 32 } },
} satisfies Record<string, Workload>;

export const DEFAULT_NAMES: readonly string[] = Object.keys(DEFAULT);
export const WORKLOADS: ReadonlyMap<string, Workload> = new Map(
  Object.entries({ ...DEFAULT, ...MORE_MODELS, ...FUSED, ...FOR_A_GPU }),
);

/** What the name `models` stands for. */
export const MODEL_NAMES: readonly string[] = [...WORKLOADS]
  .filter(([name, workload]: [string, Workload]): boolean => isModel(workload) && !(name in FOR_A_GPU))
  .map(([name]: [string, Workload]): string => name);

export function isModel({ sizes }: Workload): boolean {
  return "batch" in sizes;
}

export function isTraining(workload: Workload): boolean {
  return isModel(workload) && !Reflect.get(workload.sizes, "inference");
}

const SMOKE_SIZES = {
  batch: 2,
  n: 64,
  rows: 64,
  depth: 64,
  cols: 64,
  count: 100,
  length: 4,
  side: 8,
  context: 64,
  pixels: 64,
};

/** The same workload at a size that only shows that it runs. */
export function shrink<W extends Workload>(workload: W): W {
  const smaller = Object.entries(SMOKE_SIZES).filter(
    ([name, most]: [string, number]): boolean => Reflect.get(workload.sizes, name) > most,
  );
  return { ...workload, sizes: { ...workload.sizes, ...Object.fromEntries(smaller) } };
}
