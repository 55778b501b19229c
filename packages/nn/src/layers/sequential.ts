import type { Tensor } from "@kindling/tensor";
import { blankCopy, isPlainObject, onRollback, show } from "@kindling/tensor/internal";
import { Module, type UnaryModule } from "../module/module.ts";
import { refusal } from "../module/watched.ts";
import { Layer } from "./layer.ts";

/** Runs its layers in turn. They are named by position, or by their keys when given in one object. */
export class Sequential extends Layer {
  static override readonly stateNames: Readonly<Record<string, string>> = { layers: "" };
  private readonly layers = Object.preventExtensions(new Map<string, UnaryModule>());

  constructor(...layers: UnaryModule[]);
  constructor(layers: Readonly<Record<string, UnaryModule>>);
  constructor(...given: unknown[]) {
    super();
    const layers = given.length === 1 && isPlainObject(given[0]) ? Object(given[0]) : given;
    for (const [name, layer] of Object.entries(layers)) this.#add(name, layer);
  }

  get length(): number {
    return this.layers.size;
  }

  /** The layer with this name, or at this position; a negative one counts from the end. */
  at<Layer extends UnaryModule = UnaryModule>(key: number | string): Layer {
    const layer = typeof key === "string" ? this.layers.get(key) : [...this].at(key);
    if (layer) return layer as Layer;
    throw new RangeError(`Sequential: there is no layer ${show(key)} among ${show([...this.layers.keys()])}`);
  }

  /** Replaces the layer with this name, or at this position. */
  set(key: number | string, layer: UnaryModule): this {
    this.at(key);
    return this.#add(typeof key === "string" ? key : ([...this.layers.keys()].at(key) as string), layer);
  }

  append(layer: UnaryModule): this {
    let position = this.length;
    while (this.layers.has(String(position))) position++;
    return this.#add(String(position), layer);
  }

  [Symbol.iterator](): IterableIterator<UnaryModule> {
    return this.layers.values();
  }

  forward(input: Tensor): Tensor {
    let output = input;
    for (const layer of this.layers.values()) output = layer.forward(output);
    return output;
  }

  /** @internal */
  override [refusal](key: string, value: unknown): string | undefined {
    const isPosition = /^-?\d+$/.test(key);
    if (isPosition || this.layers.has(key))
      return `Call set(${isPosition ? key : show(key)}, layer), or append(layer).`;
    if (value instanceof Module && this.constructor === Sequential) return "It would never run. Call append(layer).";
    return super[refusal](key, value);
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(Sequential, [], this.constructor);
  }

  #add(name: string, layer: unknown): this {
    if (!(layer instanceof Module && "forward" in layer)) {
      const hint = Array.isArray(layer) ? ". Spread the list: new Sequential(...layers)" : "";
      throw new TypeError(`Sequential: layer ${name} must be a module with a forward(), not ${show(layer)}${hint}`);
    }
    const old = this.layers.get(name);
    this.layers.set(name, layer as UnaryModule);
    onRollback(() => this.layers.get(name) === layer && (old ? this.layers.set(name, old) : this.layers.delete(name)));
    return this;
  }
}
