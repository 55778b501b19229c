import { Tensor } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import { wholeNumber } from "../checks.ts";
import type { Random } from "../random.ts";
import { readTensor } from "../samples/collate.ts";
import { asField } from "../samples/field.ts";
import { isArrayField, isShapedArray, type NumberArray, type ShapedArray, withShape } from "../samples/sample.ts";
import {
  asDataset,
  asIterableFactory,
  type BuiltInDataset,
  derivedFrom,
  fromFunction,
  type Indexed,
  type IterableDataset,
  type IterableFactory,
  isIndexed,
} from "./dataset.ts";

/** Keys of the streams that are forked from a pass's `random`. */
const [SOURCE, OWN] = [0, 1];

export type Transform<S, T> = (sample: S, random: Random) => T | Promise<T>;

/** Applies `transform` to each sample when it is read. To be reproducible, it draws only from its `random`. */
export function map<S, const T>(source: Indexed<S>, transform: Transform<S, T>): BuiltInDataset<T>;
export function map<S, const T>(source: IterableDataset<S>, transform: Transform<S, T>): IterableFactory<T>;
export function map<S, T>(source: Indexed<S> | IterableDataset<S>, transform: Transform<S, T>): unknown {
  if (isIndexed(source)) {
    const dataset = asDataset(source);
    const mapped = fromFunction(dataset.length, (index, random) => {
      const sample = dataset.get(index, random);
      return sample instanceof Promise ? sample.then((ready) => transform(ready, random)) : transform(sample, random);
    });
    return derivedFrom(mapped, [source]);
  }
  const start = asIterableFactory(source);
  return async function* (random: Random): AsyncGenerator<T> {
    let position = 0;
    for await (const sample of start(random.fork(SOURCE))) yield transform(sample, random.fork(OWN).fork(position++));
  };
}

/** Shuffles a stream as far as a buffer of `bufferSize` samples allows, differently in each epoch. */
export function shuffled<S>(source: IterableDataset<S>, bufferSize: number): IterableFactory<S> {
  wholeNumber("bufferSize", bufferSize, 1);
  const start = asIterableFactory(source);
  return async function* (random: Random): AsyncGenerator<S> {
    const own = random.fork(OWN);
    const buffer: S[] = [];
    for await (const sample of start(random.fork(SOURCE))) {
      if (buffer.length < bufferSize) buffer.push(sample);
      else yield buffer.splice(own.int(bufferSize), 1, sample)[0];
    }
    for (const slot of own.permutation(buffer.length)) yield buffer[slot];
  };
}

export interface Subset<S> extends BuiltInDataset<S> {
  /** Where each sample is in the dataset that it came from. */
  readonly indices: Uint32Array;
}

/** The samples at `indices`, in that order. */
export function subset<S>(source: Indexed<S>, indices: ArrayLike<number>): Subset<S> {
  const dataset = asDataset(source);
  const chosen = Uint32Array.from(indices, (index) => wholeNumber("an index", index, 0, dataset.length - 1));
  const samples = fromFunction(chosen.length, (index, random) => dataset.get(chosen[index], random));
  return derivedFrom({ ...samples, indices: chosen }, [source]);
}

/** Datasets one after another. */
export function concat<S>(sources: readonly Indexed<S>[]): BuiltInDataset<S> {
  const datasets = sources.map(asDataset);
  const total = datasets.reduce((sum, { length }) => sum + length, 0);
  const joined = fromFunction(total, (index, random) => {
    let [part, within] = [0, index];
    while (within >= datasets[part].length) within -= datasets[part++].length;
    return datasets[part].get(within, random);
  });
  return derivedFrom(joined, sources);
}

type Column = NumberArray | ShapedArray | Tensor;
type Row<Columns> = { -readonly [K in keyof Columns]: ShapedArray };

/**
 * Pairs the rows of arrays or tensors, given as a tuple or an object, like PyTorch's `TensorDataset`. Tensors are
 * copied to the host once, and may then be freed.
 */
export function fromArrays<const Columns extends readonly Column[] | Record<string, Column>>(
  columns: Columns,
): BuiltInDataset<Row<Columns>> {
  const names = Object.keys(columns);
  const given = Object.values<Column>(columns as Record<string, Column>).map(checkedColumn);
  const lengths = given.map(({ shape }) => shape[0]);
  if (new Set(lengths).size !== 1 || lengths[0] === undefined) {
    throw new RangeError(`fromArrays: needs arrays with the same number of rows, not [${lengths.join(", ")}]`);
  }
  const shapes = given.map(({ shape }) => shape.slice(1));
  const sizes = shapes.map(sizeOf);
  const rowOf = (arrays: ShapedArray[], index: number): Row<Columns> => {
    const rows = arrays.map(
      ({ data, dtype }, i): ShapedArray => ({
        data: data.subarray(index * sizes[i], (index + 1) * sizes[i]),
        shape: shapes[i],
        dtype,
      }),
    );
    return (
      Array.isArray(columns) ? rows : Object.fromEntries(names.map((name, i) => [name, rows[i]]))
    ) as Row<Columns>;
  };
  let onHost = given.every(isShapedArray) ? given : undefined;
  const copied = Promise.all(given.map((column) => (column instanceof Tensor ? readTensor(column) : column)));
  // A failed read surfaces when a sample is asked for.
  copied.then((arrays) => (onHost = arrays)).catch(() => {});
  return fromFunction(lengths[0], (index) =>
    onHost ? rowOf(onHost, index) : copied.then((arrays) => rowOf(arrays, index)),
  );
}

function checkedColumn(column: Column): ShapedArray | Tensor {
  if (column instanceof Tensor) return column;
  if (isArrayField(column) && asField(column)) return withShape(column);
  throw new TypeError("fromArrays: expected a tuple or an object of typed arrays, { data, shape } or tensors");
}
