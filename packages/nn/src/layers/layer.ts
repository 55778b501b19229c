import { type Checked, checkOptions, type Rules, show } from "@kindling/tensor/internal";
import { type Forward, Module, refuseExtra } from "../module/module.ts";
import { layerError } from "../module/running.ts";
import { refusal, refusalToChange } from "../module/watched.ts";

/** For each class of layer, the rules of its constructor's options. */
const rulesByClass = new WeakMap<object, object>();

const SIZE = /^((in|out|num)(Features|Channels)|numEmbeddings|embeddingDim)$/;

/** The checked options of a layer that is being made. `type` is `new.target`. */
export function optionsOf<Given, Table extends Rules<NoInfer<Given & {}>>>(
  type: { readonly name: string },
  given: Given,
  rules: Table,
): Checked<Table, Given & {}> {
  rulesByClass.set(type, { ...rulesByClass.get(type), ...rules });
  return checkOptions(type.name, given, rules);
}

/** A built-in module. It refuses the arguments and settings that it would otherwise ignore. */
export abstract class Layer extends Module {
  /** @internal */
  override [refusal](key: string, value: unknown): string | undefined {
    const isOption = Object.hasOwn(rulesByClass.get(this.constructor) ?? {}, key);
    return isOption ? "It is an option of the constructor: make a new layer." : super[refusal](key, value);
  }

  /** @internal */
  override [refusalToChange](key: string, value: unknown): string | undefined {
    const old: unknown = SIZE.test(key) ? Reflect.get(this, key) : undefined;
    if (old === undefined || old === value || this.parameters().some(({ shape }) => shape.includes(value as number)))
      return;
    return "It only tells the size of the weights. Make a new layer, or replace those first.";
  }

  /** @internal */
  override [refuseExtra](forward: Forward, inputs: unknown[]): void {
    const { length } = forward;
    const extra = inputs.slice(length).find((input) => input !== undefined && input !== null);
    if (extra === undefined || isCalledByMap(inputs) || takesMoreThanItsLength(forward)) return;
    throw layerError(this, `forward takes ${length} argument${length === 1 ? "" : "s"}, and cannot use ${show(extra)}`);
  }
}

/** `inputs.map(layer.forward)` compiles, so it must run too. */
function isCalledByMap([item, index, list]: unknown[]): boolean {
  return Array.isArray(list) && list[index as number] === item;
}

/** A subclass's `forward` may have defaults or a rest parameter, which `length` does not count. */
function takesMoreThanItsLength(forward: Forward): boolean {
  return /^[^)]*(=|\.\.\.)|\barguments\b/.test(String(forward));
}
