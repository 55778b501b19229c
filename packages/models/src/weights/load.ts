import type { WeightsFile } from "@kindling/io/internal";
import { compile, noGrad, scope, type Tensor } from "@kindling/tensor";
import { isFloat, sameNumbers, show, within } from "@kindling/tensor/internal";
import { inFormat, type WeightFormat } from "./formats.ts";
import { type Place, replace } from "./places.ts";

/** How a file's keys may differ from a model's. */
export interface Naming {
  /** What may or may not come before a key. */
  readonly prefix: string;
  rename?(key: string): string | null;
}

/** The names in a file, by the model's keys. */
export type Matches = ReadonlyMap<string, string>;

/** Builds modules whose parameters take no memory and no time to initialise. Each must then be replaced. */
export function withoutValues<R>(build: () => R): R {
  return compile(() => within("shapesOnly", true, build))();
}

/** For a name in a file: the model's key, null if it is to be skipped, or undefined if the model has no such key. */
export function keyFinder(places: readonly Place[], naming: Naming): (name: string) => string | null | undefined {
  const keys = new Set(places.map(({ key }) => key));
  return (name) => {
    const key = naming.rename ? naming.rename(name) : name;
    return key && [key, `${naming.prefix}.${key}`, withoutPrefix(key, naming)].find((each) => keys.has(each));
  };
}

export function withoutPrefix(key: string, { prefix }: Naming): string {
  return key.startsWith(`${prefix}.`) ? key.slice(prefix.length + 1) : key;
}

/** How a file's tensor does not fit a place, if it does not. */
export function misfit({ key, tensor }: Place, file: WeightsFile, matches: Matches): string | null {
  const entry = file.entries.get(matches.get(key) as string);
  if (!entry || (sameNumbers(entry.shape, tensor.shape) && entry.dtype === kindOf(tensor))) return null;
  return `${key} is ${entry.dtype} ${show(entry.shape)}, where the model has ${kindOf(tensor)} ${show(tensor.shape)}`;
}

/** Floats of any size are read as float32. */
function kindOf({ dtype }: Tensor): string {
  return isFloat(dtype) ? "float32" : dtype;
}

/** Throws if there are any problems, with the first few of each kind. */
export function assertNone(opening: string, problems: Readonly<Record<string, readonly string[]>>): void {
  const lines = Object.entries(problems).flatMap(([kind, items]) => {
    const more = items.length > 8 ? [`and ${items.length - 8} more`] : [];
    return items.length > 0 ? [`\n  ${kind}: ${[...items.slice(0, 8), ...more].join("; ")}`] : [];
  });
  if (lines.length > 0) throw new Error(opening + lines.join(""));
}

/**
 * Fills the places of one tensor, of which the file has at least one, and gives their new tensors. They stay tied
 * unless the file has different values for them, whatever the config says.
 */
export async function loadTied(
  group: readonly Place[],
  file: WeightsFile,
  matches: Matches,
  format: WeightFormat = "float32",
): Promise<Tensor[]> {
  const dtype = format === "float32" ? "float32" : "auto";
  const versions: { value: Tensor; places: Place[] }[] = [];
  try {
    for (const place of group.filter(({ key }) => matches.has(key))) {
      const value = await file.load(matches.get(place.key) as string, { device: place.tensor.device, dtype });
      versions.push({ value, places: [] });
      const first = versions.length > 1 && (await areEqual(versions[0].value, value)) ? 0 : versions.length - 1;
      versions[first].places.push(place);
    }
    versions[0].places.push(...group.filter(({ key }) => !matches.has(key)));
    const used = versions.filter(({ places }) => places.length > 0);
    return used.map(({ value, places }) => scope(() => replace(places, inFormat(value, format))));
  } finally {
    for (const { value } of versions) value.dispose();
  }
}

async function areEqual(a: Tensor, b: Tensor): Promise<boolean> {
  const equal = compile(() => noGrad(() => a.eq(b).all()))();
  return Boolean(await equal.item().finally(() => equal.dispose()));
}
