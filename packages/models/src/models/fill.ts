import type { WeightsFile } from "@kindling/io/internal";
import { full, randn, scope, type Tensor } from "@kindling/tensor";
import { setSource } from "@kindling/tensor/internal";
import { formatOf, type WeightFormat } from "../weights/formats.ts";
import { assertNone, keyFinder, loadTied, misfit, type Naming, withoutPrefix } from "../weights/load.ts";
import { byTensor, type Place, placesOf, replace } from "../weights/places.ts";
import type { PreTrainedModel } from "./pretrained.ts";

export interface FillOptions {
  readonly name: string;
  readonly naming: Naming;
  readonly weights: WeightFormat;
  /** Of a new head's weights. */
  readonly std: number;
  readonly mayLackHead: boolean;
  /** Whether the head's last layer may be of another size than the file's. */
  readonly mayResizeHead: boolean;
  /** Whether the file may have more of the backbone than the model does. */
  readonly mayLeaveWeights: boolean;
}

/** Checks that a file fits a model that has no values yet, and then fills it. Gives the tensors that are new. */
export async function fill(model: PreTrainedModel, file: WeightsFile, options: FillOptions): Promise<Place[]> {
  const { naming } = options;
  const loaded = new Set(model.sentence?.parameters());
  const places = placesOf(model).filter(({ tensor }) => !loaded.has(tensor));
  const find = keyFinder(places, naming);
  const found = [...file.entries.keys()].map((name) => [find(name), name] as const);
  const matches = new Map(found.filter((pair): pair is [string, string] => typeof pair[0] === "string"));

  const inBase = placesOf(model.base);
  const ofBase = new Set(inBase.map(({ tensor }) => tensor));
  const groups = byTensor(places);
  const isAbsent = (group: Place[]): boolean => !group.some(({ key }) => matches.has(key));
  const layers = [...(model.head ?? [])];
  const created = layers.flatMap((layer) => {
    const own = groups.filter(([{ tensor }]) => !ofBase.has(tensor) && layer.parameters().includes(tensor));
    const resized =
      options.mayResizeHead && layer === layers.at(-1) && own.flat().some((place) => misfit(place, file, matches));
    return resized || (options.mayLackHead && own.every(isAbsent)) ? own : [];
  });
  const kept = groups.filter((group) => !created.includes(group));

  // Another head's weights are left in peace, but more layers than the config tells of mean that it is wrong.
  const rootOf = (key: string): string => withoutPrefix(key, naming).split(".")[0];
  const roots = new Set(options.mayLeaveWeights ? [] : inBase.map(({ key }) => rootOf(key)));
  assertNone(`the weights of ${options.name} do not fit its config.json.`, {
    missing: kept.filter(isAbsent).map(([{ key }]) => key),
    "of another shape": kept.flat().flatMap((place) => misfit(place, file, matches) ?? []),
    "not in the model": found.flatMap(([key, name]) => (key === undefined && roots.has(rootOf(name)) ? name : [])),
  });

  for (const group of kept) {
    const format = formatOf(group[0], options.weights, model.config.vocab_size, ofBase.has(group[0].tensor));
    for (const tensor of await loadTied(group, file, matches, format)) setSource(tensor, "file");
  }
  const made = created.map((group) => ({
    ...group[0],
    tensor: scope(() => replace(group, initial(group[0], options.std))),
  }));
  for (const { tensor } of places) tensor.dispose();
  return made;
}

/** As in transformers: small random matrices, norms that change nothing, and no bias. */
function initial({ key, tensor: { shape } }: Place, std: number): Tensor {
  return shape.length > 1 ? randn(shape).mul(std) : full(shape, key.endsWith("bias") ? 0 : 1);
}
