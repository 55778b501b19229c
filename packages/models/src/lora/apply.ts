import type { Module } from "@kindling/nn";
import { rand, scope, type Tensor, zeros } from "@kindling/tensor";
import { check, checkOptions, is, replacements, setSource, show, sourceOf } from "@kindling/tensor/internal";
import type { Projection } from "../blocks/conv1d.ts";
import { byTensor, type Place, placesOf, replace } from "../weights/places.ts";
import { Adapter, adaptersIn, projectionsIn } from "./adapter.ts";
import { endsWith, type Host, hosts, isWithin, joined } from "./host.ts";

/** The options of `lora.apply`. */
export interface LoraOptions {
  /** The rank; 8 by default. */
  readonly r?: number;
  /** An adapter's output is scaled by `alpha / r`; 8 by default. */
  readonly alpha?: number;
  /** On an adapter's input; 0 by default. */
  readonly dropout?: number;
  /** Scales by `alpha / sqrt(r)` instead. */
  readonly useRslora?: boolean;
  /**
   * The linear layers to adapt: by how their paths end, by a pattern, or all but a head's. By default those that are
   * usual for the architecture, and in a module of your own all.
   */
  readonly targetModules?: readonly string[] | RegExp | "all-linear";
  /** Modules to train whole, and save with the adapter. A classifier's head always is. */
  readonly modulesToSave?: readonly string[];
}

const names = is.listOf(is.text);
const isPattern = is.that<RegExp>("a RegExp", (value) => value instanceof RegExp);

const OPTIONS = {
  r: is.whole(1).default(8),
  alpha: is.positive.default(8),
  dropout: is.fraction.default(0),
  useRslora: is.boolean.default(false),
  targetModules: is.optional(is.either(names, isPattern, is.oneOf("all-linear"))),
  modulesToSave: names.default([]),
};

/**
 * Freezes a model and gives some of its linear layers low-rank adapters, which start out changing nothing. Call it
 * before making the optimizer. Checkpoints then leave out the frozen base.
 */
export function apply<M extends Module>(model: M, options?: LoraOptions): M {
  const { r, targetModules, modulesToSave, ...settings } = checkOptions("lora.apply", options, OPTIONS);
  assertPlain("lora.apply", model);
  const keys = placesOf(model).map(({ key }) => key);
  const stray = modulesToSave.find((name) => !keys.some((key) => isWithin(key, [name])));
  if (stray) throw new Error(`lora.apply: modulesToSave has "${stray}", but no module with weights is called that`);
  const trained = [...modulesToSave, ...layersOfHosts(model, "trainedLayers")];
  const targets = chooseTargets(model, targetModules, trained);
  freezeBase(model, trained);
  for (const layer of targets) {
    const { inFeatures, outFeatures, weight } = layer;
    const { device } = weight;
    scope(() => {
      const a = rand([r, inFeatures], { device })
        .sub(0.5)
        .mul(2 / Math.sqrt(inFeatures));
      new Adapter(layer, a, zeros([outFeatures, r], { device }), settings);
    });
  }
  return model;
}

/** Adds each adapter into its layer's weight, which becomes float32, and removes it. What was frozen stays so. */
export function merge<M extends Module>(model: M): M {
  const adapters = adaptersOrFail("lora.merge", model);
  const groups = byTensor(placesOf(model));
  for (const [, adapter] of adapters) {
    const { layer } = adapter;
    const old = layer.weight;
    const places = groups.find(([{ tensor }]) => tensor === old) ?? [];
    scope(() => replace([{ key: "", tensor: old, owner: layer }], adapter.mergedWeight()));
    adapter.remove();
    // An output layer may have shared it with the embeddings, which the adapter did not touch.
    if (places.every(({ owner }) => owner === layer)) old.dispose();
  }
  for (const { tensor } of placesOf(model)) if (sourceOf(tensor) === "base") setSource(tensor, "file");
  return model;
}

const aModule = is.having<Module>("a module", "namedModules");

export function assertPlain(caller: string, model: Module): void {
  if (adaptersIn(check(caller, "the model", model, aModule)).length === 0) return;
  throw new Error(`${caller}: the model has an adapter already. Train that one, or call lora.merge(model) first.`);
}

export function adaptersOrFail(caller: string, model: Module): [path: string, adapter: Adapter][] {
  const adapters = adaptersIn(check(caller, "the model", model, aModule));
  if (adapters.length === 0) throw new Error(`${caller}: the model has no adapter`);
  return adapters;
}

/** Freezes all but the `trained` modules, and marks as the base what can be had again without the adapter. */
export function freezeBase(model: Module, trained: readonly string[]): void {
  for (const group of byTensor(placesOf(model))) {
    const trains = group.some(({ key }) => isWithin(key, trained));
    const tensor = trains ? unquantized(group) : group[0].tensor;
    if (tensor.role === "parameter") tensor.requiresGrad = trains;
    // A weight that was loaded and has since changed, or that was merged, is in no file.
    if (!trains && (sourceOf(tensor) || !replacements.has(tensor))) setSource(tensor, "base");
  }
}

function unquantized(group: readonly Place[]): Tensor {
  const [{ tensor }] = group;
  if (!tensor.quantization) return tensor;
  const plain = scope(() => replace(group, tensor.mul(1)));
  tensor.dispose();
  return plain;
}

function hostsIn(model: Module): [path: string, about: Host][] {
  return model.namedModules().flatMap(([path, module]): [string, Host][] => {
    const about = hosts.get(module);
    return about ? [[path, about]] : [];
  });
}

export function layersOfHosts(model: Module, kind: "headLayers" | "trainedLayers"): string[] {
  return hostsIn(model).flatMap(([path, about]) => about[kind].map((layer) => joined(path, layer)));
}

function chooseTargets(model: Module, given: LoraOptions["targetModules"], trained: readonly string[]): Projection[] {
  const layers = projectionsIn(model).filter(([path]) => !isWithin(path, trained));
  const usual = hostsIn(model).flatMap(([, { defaultTargets = [] }]) => defaultTargets);
  const wanted = given ?? (usual.length > 0 ? usual : "all-linear");
  const heads = layersOfHosts(model, "headLayers");
  const matches = (name: string | RegExp, path: string): boolean => {
    if (wanted === "all-linear") return !heads.includes(path);
    return name instanceof RegExp ? path.search(name) >= 0 : endsWith(path, name);
  };
  const list = [wanted].flat();
  const stray = list.length > 0 ? list.find((name) => !layers.some(([path]) => matches(name, path))) : "an empty list";
  if (stray === undefined)
    return layers.flatMap(([path, layer]) => (list.some((name) => matches(name, path)) ? [layer] : []));
  const known = [...new Set(layers.map(([path]) => path.replace(/.*\./, "")))];
  throw new Error(
    `lora.apply: no linear layer that can be adapted matches ${stray instanceof RegExp ? stray : show(stray)}. ` +
      (known.length > 0 ? `Their paths end in ${known.join(", ")}.` : "The model has none."),
  );
}
