import { scope, Tensor } from "@kindling/tensor";
import { checkOptions, is, isFloat, isPlainObject, sameNumbers, show, sourceOf } from "@kindling/tensor/internal";

/** Parameters and buffers by their paths, as PyTorch spells them. */
export type StateDict = Record<string, Tensor>;

export interface LoadOptions {
  /** Whether missing and unexpected keys are errors; true by default. A tensor that does not fit always is. */
  readonly strict?: boolean;
}

/** The keys that the module has and the state dict lacks, and the reverse. */
export interface LoadResult {
  readonly missingKeys: string[];
  readonly unexpectedKeys: string[];
}

/** The most entries of one kind that an error lists. */
const SHOWN = 20;

/** Checks everything, and only then assigns the tensors of `dict` to the `targets` of the same name. */
export function loadState(
  targets: ReadonlyMap<string, Tensor>,
  dict: Readonly<StateDict> | ReadonlyMap<string, Tensor>,
  options?: LoadOptions,
): LoadResult {
  const { strict } = checkOptions("loadStateDict", options, { strict: is.boolean.default(true) });
  if (!(dict instanceof Map || isPlainObject(dict))) {
    throw new TypeError(`loadStateDict: expected an object or a Map of tensors, not ${show(dict)}`);
  }
  const sources = new Map<string, Tensor>(dict instanceof Map ? dict : Object.entries(dict));
  // A tied tensor has several names, and a file may hold it under only one.
  const loaded = new Set([...sources.keys()].map((key) => targets.get(key)));
  // Checkpoints leave out the base of an adapter.
  const missingKeys = [...targets].flatMap(([key, each]) => (loaded.has(each) || sourceOf(each) === "base" ? [] : key));
  const unexpectedKeys = [...sources.keys()].filter((key) => !targets.has(key));
  const pairs = [...sources].flatMap(([key, source]) => {
    const target = targets.get(key);
    return target ? [{ key, source, target }] : [];
  });

  const problems = [
    ...(strict ? [listed("missing keys", missingKeys), listed("unexpected keys", unexpectedKeys)] : []),
    listed(
      "tensors that do not fit",
      pairs.flatMap(({ key, source, target }) => misfit(key, source, target) ?? []),
    ),
  ].join("");
  if (problems)
    throw new Error(`loadStateDict: the state does not match the module, so nothing was loaded.${problems}`);

  scope(() => {
    // A source may be one of the targets, so all are read before any is written.
    const values = pairs.map(({ source }) => source.detach());
    for (const [i, { target }] of pairs.entries()) scope(() => void target.assign(values[i].to(target.dtype)));
  });
  return { missingKeys, unexpectedKeys };
}

function misfit(key: string, source: unknown, target: Tensor): string | null {
  if (!(source instanceof Tensor)) return `${key} is ${show(source)}, not a tensor`;
  if (source.isDisposed) return `${key} was freed (call keep() on a tensor that must outlive its scope)`;
  const [given, needed] = [source, target].map(({ dtype, shape }) => `${dtype} [${shape.join(", ")}]`);
  // Floats are converted, as in PyTorch.
  const fits = isFloat(source.dtype) && isFloat(target.dtype) && sameNumbers(source.shape, target.shape);
  if (!fits && given !== needed) return `${key} is ${given}, but the module has ${needed}`;
  if (source.device === target.device) return null;
  return `${key} is on ${source.device}, but the module is on ${target.device} (move either with to())`;
}

function listed(title: string, items: readonly string[]): string {
  if (items.length === 0) return "";
  const more = items.length > SHOWN ? [`and ${items.length - SHOWN} more`] : [];
  return `\n  ${title}: ${[...items.slice(0, SHOWN), ...more].join("; ")}`;
}
