import { storage } from "@kindling/io";
import type { Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { check, is, sourceOf } from "@kindling/tensor/internal";
import { Conv1D } from "../blocks/conv1d.ts";
import { saveJson } from "../hub/files.ts";
import { type Place, placesOf } from "../weights/places.ts";
import { saveWeights } from "../weights/save.ts";
import { type Adapter, hasAdapter } from "./adapter.ts";
import { adaptersOrFail } from "./apply.ts";
import { endsWith, hosts, joined } from "./host.ts";

export const ADAPTER_CONFIG = "adapter_config.json";
export const KEY_PREFIX = "base_model.model";

/** Writes a model's adapter as PEFT does, with every other tensor that is trained or differs from the base. */
export async function save(model: Module, folder: string): Promise<void> {
  const host = hosts.get(model);
  const spell = host?.spell ?? String;
  const adapters = adaptersOrFail("lora.save", model).map(([path, adapter]): [string, Adapter] => [
    spell(path),
    adapter,
  ]);
  await assertLacks(check("lora.save", "the folder", folder, is.text), "config.json", "a whole model");
  const factors = adapters.flatMap(([path, { a, b }]): [string, Tensor][] => [
    [joined(path, "lora_A.weight"), a.weight],
    [joined(path, "lora_B.weight"), b.weight],
  ]);
  const own = new Set(factors.map(([, tensor]) => tensor));
  const places = placesOf(model).map((place) => ({ ...place, key: spell(place.key) }));
  const others = places.filter(
    ({ tensor }) => !own.has(tensor) && (sourceOf(tensor) !== "base" || tensor.requiresGrad),
  );
  // PEFT puts an adapted layer inside one of its own.
  const keyOf = ({ key, owner }: Place): string => (hasAdapter(owner) ? key.replace(/\w+$/, "base_layer.$&") : key);
  const entries = [...factors, ...others.map((place) => [keyOf(place), place.tensor] as const)];
  await saveWeights(
    `${folder}/adapter_model.safetensors`,
    entries.map(([key, tensor]) => [joined(KEY_PREFIX, key), tensor]),
    host ? { config: JSON.stringify(host.config), weights: host.weights } : {},
  );
  const modules = model.namedModules().map(([path]) => spell(path));
  await saveJson(`${folder}/${ADAPTER_CONFIG}`, {
    peft_type: "LORA",
    ...host?.description,
    ...settingsOf(adapters),
    target_modules: targetNames(modules, adapters),
    modules_to_save: wholeModules(places, others),
    bias: "none",
    inference_mode: true,
  });
}

/** An adapter and a whole model in one folder would be loaded one on top of the other. */
export async function assertLacks(folder: string, file: string, what: string): Promise<void> {
  if (!(await storage.list(folder)).some(({ name }) => name === file)) return;
  throw new Error(`cannot save to ${folder}: it holds ${what} (${file}). Choose another folder.`);
}

function settingsOf(adapters: readonly [string, Adapter][]): Record<string, unknown> {
  const [[, first]] = adapters;
  // PEFT scales all layers by one rule, so an alpha that was meant for the other is converted.
  const alphaOf = ({ rank, settings: { alpha, useRslora } }: Adapter): number =>
    alpha * Math.sqrt(rank) ** (Number(useRslora) - Number(first.settings.useRslora));
  const exceptions = (setting: (adapter: Adapter) => number): Record<string, number> =>
    Object.fromEntries(
      adapters.flatMap(([path, each]) => (setting(each) === setting(first) ? [] : [[`^${path}`, setting(each)]])),
    );
  return {
    r: first.rank,
    lora_alpha: first.settings.alpha,
    lora_dropout: first.settings.dropout,
    use_rslora: first.settings.useRslora,
    rank_pattern: exceptions(({ rank }) => rank),
    alpha_pattern: exceptions(alphaOf),
    fan_in_fan_out: first.layer instanceof Conv1D,
  };
}

/** The last parts of the paths, if they match nothing else. */
function targetNames(modules: readonly string[], adapters: readonly [string, Adapter][]): string[] {
  const paths = adapters.map(([path]) => path);
  const short = [...new Set(paths.map((path) => path.replace(/.*\./, "")))];
  const matched = modules.filter((path) => short.some((name) => endsWith(path, name)));
  return matched.length === paths.length ? short : paths;
}

/** The outermost modules whose tensors are all among `saved`. */
function wholeModules(places: readonly Place[], saved: readonly Place[]): string[] | null {
  const modulesAround = ({ key }: Place): string[] => [...key.matchAll(/\./g)].map(({ index }) => key.slice(0, index));
  const isSaved = new Set(saved);
  const partial = new Set(places.filter((place) => !isSaved.has(place)).flatMap(modulesAround));
  const whole = new Set(saved.flatMap((place) => modulesAround(place).find((path) => !partial.has(path)) ?? []));
  return whole.size > 0 ? [...whole] : null;
}
