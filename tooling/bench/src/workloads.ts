export interface GptSize {
  layers: number;
  width: number;
  heads: number;
  context: number;
  vocab: number;
}

export interface LstmSize {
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

/** The sizes that each kind of workload takes. Those with a batch are one training step with Adam. */
export interface Sizes {
  matmul: { n: number };
  product: ProductSize;
  mlp: { batch: number };
  cnn: { batch: number };
  gpt: GptSize & { batch: number };
  resnet18: { batch: number };
  lstm: LstmSize & { batch: number };
  separable: SeparableSize & { batch: number };
  /** gelu(x * a + b) */
  chain: { n: number };
  softmax: { rows: number; cols: number };
  /** `count` eager additions of `n` numbers. */
  tinyop: { n: number; count: number };
}

export type Kind = keyof Sizes;
export type Workload<K extends Kind = Kind> = { [Each in K]: { kind: Each; sizes: Sizes[Each] } }[K];

export const CLASSES = 10;
export const GPT_TINY: GptSize = { layers: 4, width: 128, heads: 4, context: 64, vocab: 256 };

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

const ONLY_WHEN_NAMED = {
  matmul4096: { kind: "matmul", sizes: { n: 4096 } },
  "gpt-small": { kind: "gpt", sizes: { layers: 6, width: 384, heads: 6, context: 256, vocab: 256, batch: 32 } },
  resnet18: { kind: "resnet18", sizes: { batch: 32 } },
  lstm: { kind: "lstm", sizes: { length: 32, features: 64, hidden: 256, batch: 32 } },
  separable: { kind: "separable", sizes: { channels: 64, side: 32, batch: 32 } },
} satisfies Record<string, Workload>;

export const DEFAULT_NAMES: readonly string[] = Object.keys(DEFAULT);
export const WORKLOADS: ReadonlyMap<string, Workload> = new Map(Object.entries({ ...DEFAULT, ...ONLY_WHEN_NAMED }));

export function isTraining({ sizes }: Workload): boolean {
  return "batch" in sizes;
}

const SMOKE_SIZES = { batch: 2, n: 64, rows: 64, depth: 64, cols: 64, count: 100, length: 4, side: 8 };

/** The same workload at a size that only shows that it runs. */
export function shrink<W extends Workload>(workload: W): W {
  const smaller = Object.entries(SMOKE_SIZES).filter(
    ([name, most]: [string, number]): boolean => Reflect.get(workload.sizes, name) > most,
  );
  return { ...workload, sizes: { ...workload.sizes, ...Object.fromEntries(smaller) } };
}
