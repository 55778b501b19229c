import {
  type AttentionLoads,
  type AttentionOperation,
  type AttentionStores,
  broadcastStrides,
  type DataNumber,
  denseStrides,
  type ScalarFunction,
  type Shape,
  specialisedKernels,
} from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { dataNumber } from "./map.ts";
import { record } from "./record.ts";

specialisedKernels.wanted = true;

export interface AttentionCall {
  /** The shape that the leading dimensions of all the tensors broadcast to. */
  readonly batch: Shape;
  readonly scale: number;
  /** The lowest and the highest diagonal. */
  readonly band: readonly DataNumber[] | null;
  readonly dropout: { readonly factor: ScalarFunction; readonly numbers: readonly DataNumber[] } | null;
}

/** The last two dimensions of a result, and all its dimensions from outermost to innermost in memory. */
export interface Output {
  readonly matrix: Shape;
  readonly order?: readonly number[];
}

const operations = new Map<string, AttentionOperation>();

/** Records an `AttentionKernel`, whose rules the tensors must keep, on a backend that `fuses` it. */
export function attention<Stores extends AttentionStores<Output>>(
  loads: AttentionLoads<Tensor>,
  stores: Stores,
  { batch, scale, band, dropout }: AttentionCall,
): { [Name in keyof Stores]: Tensor } {
  const present = <T>(named: object): [string, T][] => Object.entries(named).filter(([, each]) => each);
  const [inputs, outputs] = [present<Tensor>(loads), present<Output>(stores)];
  const names = { loads: inputs.map(([name]) => name), stores: outputs.map(([name]) => name) };
  const key = `${names.loads} ${names.stores} ${band !== null} ${dropout?.factor.id}`;
  const operation = operations.get(key) ?? {
    ...(names as Pick<AttentionOperation, "loads" | "stores">),
    kind: "attention",
    id: operations.size,
    hasBand: band !== null,
    dropout: dropout?.factor ?? null,
  };
  operations.set(key, operation);

  const views = inputs.map(([, { view }]) => {
    const shape = [...batch, ...view.shape.slice(-2)];
    return { ...view, shape, strides: broadcastStrides(view, shape) };
  });
  const operands = [...views, dataNumber(scale, "float32"), ...(band ?? []), ...(dropout?.numbers ?? [])];
  let first: Tensor | undefined;
  const results = outputs.map(([name, { matrix, order }], index) => {
    const shape = [...batch, ...matrix];
    const result = { shape, strides: denseStrides(shape, order), dtype: "float32" } as const;
    if (first) return [name, record({ kind: "output", index }, [first.view], result)];
    first = record(operation, operands, result);
    return [name, first];
  });
  return Object.fromEntries(results);
}
