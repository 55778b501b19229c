import { Dropout, type HookHandle, Linear, type Module } from "@kindling/nn";
import { compile, noGrad, parameter, type Tensor } from "@kindling/tensor";
import { pureHooks } from "@kindling/tensor/internal";
import { Conv1D, isProjection, type Projection } from "../blocks/conv1d.ts";
import { markSteady } from "../generation/steady.ts";
import { withoutValues } from "../weights/load.ts";

export interface AdapterSettings {
  readonly alpha: number;
  readonly dropout: number;
  readonly useRslora: boolean;
}

const adapters = new WeakMap<Module, Adapter>();

/**
 * Adds `scale * B(A(dropout(x)))` to a layer's output. The layer stays where it is, under its own keys, and gets the
 * fields that PEFT names.
 */
export class Adapter {
  readonly layer: Projection;
  readonly a: Linear;
  readonly b: Linear;
  readonly settings: AdapterSettings;
  readonly #scale: number;
  readonly #hook: HookHandle;

  /** `a` is `[r, in]` and `b` is `[out, r]`. */
  constructor(layer: Projection, a: Tensor, b: Tensor, settings: AdapterSettings) {
    this.layer = layer;
    this.a = linearOf(a);
    this.b = linearOf(b);
    this.settings = settings;
    this.#scale = settings.alpha / (settings.useRslora ? Math.sqrt(this.rank) : this.rank);
    const dropout = settings.dropout > 0 ? new Dropout({ p: settings.dropout }).train(layer.training) : null;
    Object.assign(layer, { lora_dropout: dropout, lora_A: this.a, lora_B: this.b });
    // The scale goes on the narrow middle, where it costs least.
    const hook = (_: unknown, [input]: [Tensor], output: Tensor): Tensor =>
      output.add(this.b.forward(this.a.forward(dropout?.forward(input) ?? input).mul(this.#scale)));
    pureHooks.add(hook);
    markSteady([this.a, this.b, ...(dropout ? [dropout] : [])]);
    this.#hook = (layer as Linear).registerForwardHook(hook);
    adapters.set(layer, this);
  }

  get rank(): number {
    return this.a.outFeatures;
  }

  /** The weight with which the layer alone would give the same output. */
  mergedWeight(): Tensor {
    const { layer, a, b } = this;
    const merged = (): Tensor => {
      const change = b.weight.mul(this.#scale).matmul(a.weight);
      return layer.weight.to("float32").add(layer instanceof Conv1D ? change.t() : change);
    };
    return compile(() => noGrad(merged))();
  }

  remove(): void {
    this.#hook.remove();
    for (const field of ["lora_dropout", "lora_A", "lora_B"]) Reflect.deleteProperty(this.layer, field);
    this.a.dispose();
    this.b.dispose();
    adapters.delete(this.layer);
  }
}

function linearOf(weight: Tensor): Linear {
  const layer = withoutValues(() => new Linear(weight.size(1), weight.size(0), { bias: false }));
  layer.weight.dispose();
  layer.weight = parameter(weight);
  return layer;
}

export function hasAdapter(layer: Module): boolean {
  return adapters.has(layer);
}

/** The adapters in a model, with the paths of their layers. */
export function adaptersIn(model: Module): [path: string, adapter: Adapter][] {
  return projectionsIn(model).flatMap(([path, layer]): [string, Adapter][] => {
    const adapter = adapters.get(layer);
    return adapter ? [[path, adapter]] : [];
  });
}

export function projectionsIn(model: Module): [path: string, layer: Projection][] {
  return model.namedModules().filter((entry): entry is [string, Projection] => isProjection(entry[1]));
}
