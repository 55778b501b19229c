import type { WeightsFile } from "@kindling/io/internal";
import type { Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { type Checked, checkOptions, is, isPlainObject, sameNumbers, show } from "@kindling/tensor/internal";
import { isProjection, type Projection } from "../blocks/conv1d.ts";
import { only, readConfig } from "../config/read.ts";
import { HUB_OPTIONS, type HubOptions, type ModelFiles, modelFiles, openWeights } from "../hub/files.ts";
import { assertNone, keyFinder, loadTied, misfit, type Naming } from "../weights/load.ts";
import { byTensor, type Place, placesOf } from "../weights/places.ts";
import { Adapter, hasAdapter, projectionsIn } from "./adapter.ts";
import { assertPlain, freezeBase, layersOfHosts } from "./apply.ts";
import { endsWith, hosts, isWithin } from "./host.ts";
import { ADAPTER_CONFIG, KEY_PREFIX } from "./save.ts";

const numbersByName = is.that<Record<string, number>>(
  "an object of numbers",
  (value) => isPlainObject(value) && Object.values(value as object).every(Number.isFinite),
);

// Which layers have adapters, and of what rank, is read from the tensors. That honours every key that chooses them.
const RULES = {
  peft_type: only("LORA"),
  base_model_name_or_path: is.nullable(is.string).default(null),
  revision: is.nullable(is.text).default(null),
  target_modules: is.anything.default(null),
  layers_to_transform: is.anything.default(null),
  exclude_modules: is.anything.default(null),
  lora_alpha: is.finite.default(8),
  alpha_pattern: is.nullable(numbersByName).default(null),
  lora_dropout: is.fraction.default(0),
  use_rslora: is.boolean.default(false),
  bias: is.oneOf("none", "all", "lora_only").default("none"),
  modules_to_save: is.nullable(is.listOf(is.text)).default(null),
  // The other ways change the base.
  init_lora_weights: only(true, false, "gaussian", "eva", "orthogonal"),
  use_dora: only(false),
  use_qalora: only(false),
  lora_bias: only(false),
  target_parameters: only(null, []),
  trainable_token_indices: only(null),
  layer_replication: only(null),
  alora_invocation_tokens: only(null),
  use_bdlora: only(null, false),
  arrow_config: only(null),
  kasa_config: only(null),
  monteclora_config: only(null),
};

/** An adapter's config and its open file, which the caller closes. */
export interface StoredAdapter {
  readonly name: string;
  readonly config: Checked<typeof RULES>;
  readonly file: WeightsFile;
}

/** A file's two factors for one layer, by their names there. */
interface Factors {
  readonly path: string;
  A?: string;
  B?: string;
}

/** Null if the files hold no adapter. */
export async function openAdapter(files: ModelFiles): Promise<StoredAdapter | null> {
  const given = await files.json(ADAPTER_CONFIG);
  if (!given) return null;
  const config = readConfig(`${ADAPTER_CONFIG} of ${files.name}`, given, RULES);
  return { name: files.name, config, file: await openWeights(files, "adapter_model") };
}

/** Gives a model the adapter that `lora.save` or PEFT wrote, ready to run or to train further. */
export async function load<M extends Module>(model: M, nameOrFolder: string, options?: HubOptions): Promise<M> {
  assertPlain("lora.load", model);
  const files = await modelFiles(nameOrFolder, checkOptions("lora.load", options, HUB_OPTIONS));
  const stored = await openAdapter(files);
  if (!stored) throw files.missing(ADAPTER_CONFIG);
  await attach(model, stored).finally(() => stored.file.close());
  return model;
}

/** Sorts a file's tensors into factors by layer, other tensors by key, and those for which the model has no place. */
function sortEntries(
  file: WeightsFile,
  places: readonly Place[],
  naming: Naming,
): { factors: Map<Projection, Factors>; matches: Map<string, string>; unknown: string[] } {
  const find = keyFinder(places, naming);
  const owners = new Map(places.map(({ key, owner }) => [key, owner]));
  const [factors, matches, unknown] = [new Map<Projection, Factors>(), new Map<string, string>(), [] as string[]];
  for (const name of file.entries.keys()) {
    const plain = name.replace(`${KEY_PREFIX}.`, "").replace(/(?<=^|\.)base_layer\./, "");
    const [, path, factor] = /^(.*\.|)lora_([AB])\.weight$/.exec(plain) ?? [];
    const key = find(factor ? `${path}weight` : plain);
    const layer = key && owners.get(key);
    if (factor && isProjection(layer))
      factors.set(layer, { path: path.slice(0, -1), ...factors.get(layer), [factor]: name });
    else if (key && !factor) matches.set(key, name);
    else if (key !== null) unknown.push(name);
  }
  return { factors, matches, unknown };
}

/** It changes nothing unless every tensor fits. A `resizable` layer of another size is left as it is. */
export async function attach(model: Module, { name, config, file }: StoredAdapter, resizable?: Module): Promise<void> {
  const all = placesOf(model);
  const { factors, matches, unknown } = sortEntries(file, all, hosts.get(model)?.naming ?? { prefix: "" });
  const places = all.filter((place) => place.owner !== resizable || !misfit(place, file, matches));
  const whole = config.modules_to_save ?? [];
  assertNone(`the adapter ${name} does not fit the model.`, {
    "tensors that it has no place for": unknown,
    "tensors that do not fit": [
      ...places.flatMap((place) => misfit(place, file, matches) ?? []),
      ...[...factors].flatMap(([layer, each]) => misfitFactors(layer, each, file) ?? []),
    ],
    missing: [
      ...(factors.size === 0 ? ["any lora_A and lora_B"] : []),
      ...targetsOf(model, config).flatMap(([path, layer]) => (factors.has(layer) ? [] : `${path}.lora_A and lora_B`)),
      ...places.flatMap(({ key }) => (isWithin(key, whole) && !matches.has(key) ? [key] : [])),
    ],
  });

  for (const group of byTensor(places)) {
    const present = group.filter(({ key }) => matches.has(key));
    if (present.length === 0) continue;
    // PEFT trains a copy of a module that it saves, so what was tied to the module keeps the base's values.
    const changed = present.every(({ key }) => isWithin(key, whole)) ? present : group;
    await loadTied(changed, file, matches);
    if (changed.length === group.length) group[0].tensor.dispose();
  }
  freezeBase(model, [...whole, ...layersOfHosts(model, "trainedLayers")]);
  for (const [layer, { path, A, B }] of factors) {
    const read = (factor?: string): Promise<Tensor> => file.load(factor as string, { device: layer.weight.device });
    const [a, b] = [await read(A), await read(B)];
    const special = Object.entries(config.alpha_pattern ?? {}).find(([key]) => RegExp(`^(.*\\.)?(${key})$`).test(path));
    new Adapter(layer, a, b, {
      alpha: special?.[1] ?? config.lora_alpha,
      dropout: config.lora_dropout,
      useRslora: config.use_rslora,
    });
    for (const factor of [a, b]) factor.dispose();
  }
  for (const { key, tensor, owner } of placesOf(model)) {
    const trains = config.bias === "all" || (config.bias === "lora_only" && hasAdapter(owner));
    if (trains && key.endsWith("bias")) tensor.requiresGrad = true;
  }
}

/** The layers of a published backbone that must have factors, where the config simply lists them. */
function targetsOf(model: Module, config: StoredAdapter["config"]): [path: string, layer: Projection][] {
  const { target_modules: names, layers_to_transform, exclude_modules, modules_to_save } = config;
  const host = hosts.get(model);
  if (!host || !Array.isArray(names) || (layers_to_transform ?? exclude_modules) !== null) return [];
  const spell = host.spell ?? String;
  const others = [...host.headLayers, ...(modules_to_save ?? [])];
  return projectionsIn(model).filter(
    ([path]) => !isWithin(spell(path), others) && names.some((name) => endsWith(spell(path), name)),
  );
}

function misfitFactors(layer: Projection, { path, A, B }: Factors, file: WeightsFile): string | null {
  if (!A || !B) return `${path} has no lora_${A ? "B" : "A"}`;
  const [a, b] = [A, B].map((name) => file.entries.get(name)?.shape ?? []);
  if (a[0] > 0 && sameNumbers(a, [a[0], layer.inFeatures]) && sameNumbers(b, [layer.outFeatures, a[0]])) return null;
  return `${path} takes ${layer.inFeatures} features to ${layer.outFeatures}, but its factors are ${show(a)} and ${show(b)}`;
}
