import { quote, UnsupportedArray } from "../errors.ts";
import { MAX_PICKLE_DEPTH, MAX_PICKLE_ITEMS, MAX_PICKLE_OBJECTS } from "../limits.ts";
import { Call, isGlobal } from "./pickle.ts";
import { type View, viewOf } from "./tensors.ts";

/** Where a value belongs in the result. */
export interface Place {
  readonly holder: object;
  readonly key: string | number;
  /** The keys that lead to it. */
  readonly path: string;
  readonly depth: number;
}

/** A pickle's value as plain objects and arrays, whose tensors are yet to be put in their places. */
export interface Contents {
  readonly result: { value?: unknown };
  readonly tensors: (readonly [Place, View])[];
  /** What cannot be read, and why. */
  readonly refused: (readonly [Place, string])[];
}

type Items = unknown[] | Map<unknown, unknown>;

const DICT = /^collections\.(OrderedDict|defaultdict|Counter)$|lightning.*\.AttributeDict$/;
const LIST = /^(__builtin__|builtins)\.(set|frozenset)$|^torch\.Size$/;

export function contentsOf(root: unknown, rootPath = ""): Contents {
  const contents: Contents = { result: {}, tensors: [], refused: [] };
  // A pickle may refer to one value many times. So does the result, which therefore cannot outgrow the file.
  const finished = new Map<unknown, object>();
  let count = 0;

  const visit = (value: unknown, place: Place): void => {
    if (place.depth > MAX_PICKLE_DEPTH) throw new Error(`it holds itself, or is nested over ${MAX_PICKLE_DEPTH} deep`);
    // Even a tensor takes its place now, so that the keys keep their order.
    put(place, isScalar(value) ? value : finished.get(value));
    if (isScalar(value) || finished.has(value)) return;
    count += countOf(value);
    if (count > MAX_PICKLE_ITEMS) throw new RangeError(`the limit is ${MAX_PICKLE_ITEMS} values in a file`);
    const items = itemsOf(value);
    if (items) finished.set(value, visitItems(items, place));
    else visitLeaf(value, place);
  };

  const visitItems = (items: Items, place: Place): object => {
    const holder = Array.isArray(items) ? [] : {};
    put(place, holder);
    for (const [key, item] of items.entries()) {
      const name = typeof key === "number" ? key : String(key);
      if (Object.hasOwn(holder, name)) throw new Error(`two keys of one dict are both ${quote(name)} as text`);
      const path = `${place.path}${place.path && "."}${String(key).slice(0, 200)}`;
      visit(item, { holder, key: name, path, depth: place.depth + 1 });
    }
    return holder;
  };

  const visitLeaf = (value: unknown, place: Place): void => {
    if (contents.tensors.length + contents.refused.length >= MAX_PICKLE_OBJECTS) {
      throw new RangeError(`the limit is ${MAX_PICKLE_OBJECTS} tensors and other objects in a file`);
    }
    try {
      const view = value instanceof Call ? viewOf(value) : null;
      if (view) contents.tensors.push([place, view]);
      else contents.refused.push([place, `it is ${describe(value)}, which is not read, as no Python code is run`]);
    } catch (error) {
      if (!(error instanceof UnsupportedArray)) throw new Error(`${where(place)}: ${(error as Error).message}`);
      contents.refused.push([place, error.message]);
    }
  };

  visit(root, { holder: contents.result, key: "value", path: rootPath, depth: 0 });
  return contents;
}

/** The items of a dict or a list, or of a class that is only one of those. */
export function itemsOf(value: unknown): Items | null {
  if (Array.isArray(value)) return value;
  if (!(value instanceof Map)) return null;
  let items: unknown = value;
  if (value instanceof Call) {
    const [first] = value.args;
    if (LIST.test(value.path)) return Array.isArray(first) ? first : null;
    if (value.path === "argparse.Namespace") items = value.state;
    else if (!DICT.test(value.path)) return null;
    // Python 2's OrderedDict is made from a list of pairs, and a Counter from a dict.
    else if (Array.isArray(first) && first.every(Array.isArray)) items = new Map(first as [unknown, unknown][]);
    else if (first instanceof Map) items = first;
  }
  return items instanceof Map && [...items.keys()].every(isScalar) ? items : null;
}

/** How many items `itemsOf` may look at. */
function countOf(value: unknown): number {
  const parts = value instanceof Call ? [value, value.args[0], value.state] : [value];
  return parts.reduce(
    (sum: number, part) => sum + (part instanceof Map ? part.size : Array.isArray(part) ? part.length : 0),
    0,
  );
}

/** By definition rather than assignment, so that `__proto__` is a key like any other. */
export function put({ holder, key }: Place, value: unknown): void {
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}

export function where({ path }: Place): string {
  return path ? quote(path) : "what was saved";
}

function isScalar(value: unknown): boolean {
  return value === null || ["string", "number", "bigint", "boolean"].includes(typeof value);
}

function describe(value: unknown): string {
  if (value instanceof Call || isGlobal(value)) return quote(value.path);
  return value instanceof Map ? "a dict with objects as keys" : value instanceof Uint8Array ? "bytes" : "damaged";
}
