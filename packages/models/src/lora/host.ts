import type { Module } from "@kindling/nn";
import type { WeightFormat } from "../weights/formats.ts";
import type { Naming } from "../weights/load.ts";

/** What adapters need to know about a model that `fromPretrained` made. Paths are from that model. */
export interface Host {
  readonly naming: Naming;
  /** A path or a key as PEFT has it, if that differs. */
  readonly spell: ((path: string) => string) | undefined;
  readonly defaultTargets: readonly string[] | undefined;
  /** The layers of its head, which "all-linear" passes over. */
  readonly headLayers: readonly string[];
  /** The layers that are trained whole: a classifier, and any that are new. */
  readonly trainedLayers: readonly string[];
  /** What `adapter_config.json` says of the base. */
  readonly description: Readonly<Record<string, unknown>>;
  /** The model's config. It has the labels, for which PEFT's format has no place. */
  readonly config: object;
  /** How the base is stored. An adapter's answers depend on that rounding. */
  readonly weights: WeightFormat;
}

export const hosts = new WeakMap<Module, Host>();

export function joined(...parts: string[]): string {
  return parts.filter(Boolean).join(".");
}

/** As PEFT matches a module: by its whole path, or by how that ends. */
export function endsWith(path: string, name: string): boolean {
  return `.${path}`.endsWith(`.${name}`);
}

/** Whether a key or a path is in a module that has one of the names. */
export function isWithin(path: string, names: readonly string[]): boolean {
  return names.some((name) => `.${path}.`.includes(`.${name}.`));
}
