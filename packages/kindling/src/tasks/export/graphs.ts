// A published model as the functions that ONNX files hold, under the names that transformers gives their tensors.
import { GenerationCache, type ModelInputs } from "@kindling/models";
import { type CachedAttentionOptions, type KVCache, Module } from "@kindling/nn";
import { arange, cat, compile, noGrad, pad, scaledDotProductAttention, type Tensor } from "@kindling/tensor";
import { sizeOf } from "@kindling/tensor/internal";
import type { Model, Opened } from "./open.ts";

export type Tensors = Record<string, Tensor>;
type Shape = readonly (string | number)[];
type Sizes = Readonly<Record<string, number>>;

const [BATCH, LENGTH, PAST, TOTAL] = ["batch_size", "sequence_length", "past_sequence_length", "total_sequence_length"];
const SOURCE = "encoder_sequence_length";
const TOKENS = [BATCH, LENGTH];

/** The sizes of the example, and the others at which the file is checked. */
export const EXAMPLE: Sizes = { [BATCH]: 2, [LENGTH]: 3, [PAST]: 2, [TOTAL]: 5, [SOURCE]: 4, height: 32, width: 32 };
export const CHECKED: readonly Sizes[] = [
  { [BATCH]: 3, [LENGTH]: 7, [PAST]: 0, [TOTAL]: 7, [SOURCE]: 5, height: 47, width: 64 },
  { [BATCH]: 1, [LENGTH]: 1, [PAST]: 4, [TOTAL]: 5, [SOURCE]: 9, height: 40, width: 33 },
];

/** What one file computes. */
export class Graph extends Module {
  static override readonly stateNames = { model: "" };

  readonly model: Model;
  readonly #shapes: Readonly<Record<string, Shape>>;
  readonly #run: (inputs: Tensors) => Tensors;

  /** In `shapes`, a dynamic axis has its name. */
  constructor(model: Model, shapes: Readonly<Record<string, Shape>>, run: (inputs: Tensors) => Tensors) {
    super();
    this.model = model;
    this.#shapes = shapes;
    this.#run = run;
  }

  get dynamicAxes(): Record<string, Record<number, string>> {
    const axesOf = (shape: Shape): object =>
      Object.fromEntries([...shape.entries()].filter(([, size]) => typeof size === "string"));
    return Object.fromEntries(Object.entries(this.#shapes).map(([name, shape]) => [name, axesOf(shape)])) as never;
  }

  forward(inputs: Tensors): Tensors {
    return this.#run(inputs);
  }

  /** Varied inputs, with some padding. */
  inputsAt(sizes: Sizes): Tensors {
    const sample = (name: string, shape: number[]): Tensor => {
      const places = arange(sizeOf(shape)).reshape(shape);
      if (name.endsWith("mask")) return places.ne(shape[0] > 1 ? sizeOf(shape) - 1 : -1).to("int32");
      if (name === "position_ids") return arange(shape[1]).add(sizes[PAST]).expand(shape);
      if (!name.endsWith("ids")) return places.sin();
      return places
        .mul(7919)
        .add(5)
        .remainder(name === "token_type_ids" ? 2 : Number(this.model.config.vocab_size));
    };
    const entries = Object.entries(this.#shapes);
    return compile(() =>
      Object.fromEntries(
        entries.map(([name, shape]) => [
          name,
          sample(
            name,
            shape.map((size) => sizes[size] ?? size),
          ),
        ]),
      ),
    )();
  }
}

/** The model's own `forward`. */
export function wholeGraph({ model, kind, hasDecoder }: Opened): Graph {
  const { num_channels, image_size, patch_size, type_vocab_size } = model.config;
  const sides = patch_size ? ([image_size, image_size].flat().slice(0, 2) as number[]) : ["height", "width"];
  const source = hasDecoder ? [BATCH, SOURCE] : TOKENS;
  const shapes: Record<string, Shape> =
    kind === "images"
      ? { pixel_values: [BATCH, Number(num_channels), ...sides] }
      : {
          input_ids: source,
          attention_mask: source,
          ...(Number(type_vocab_size) > 1 && { token_type_ids: source }),
          ...(hasDecoder && { decoder_input_ids: TOKENS }),
        };
  const toCamelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  const toSnakeCase = (name: string): string => name.replace(/[A-Z]/g, "_$&").toLowerCase();
  return new Graph(model, shapes, (inputs) => renamed(model.forward(renamed(inputs, toCamelCase)), toSnakeCase));
}

/** The files that transformers.js loads. To generate, it hands each step the keys and values of the step before. */
export function transformersJsGraphs(opened: Opened): Record<string, Graph> {
  const { model, kind } = opened;
  if (kind === "causal") {
    const shapes = { input_ids: TOKENS, attention_mask: [BATCH, TOTAL], position_ids: TOKENS };
    const inputsOf = ({ input_ids, attention_mask, position_ids }: Tensors, past: number): ModelInputs => {
      // The mask is that long already, but an export tries each axis at sizes of its own.
      const total = past + input_ids.size(1);
      return {
        inputIds: input_ids,
        attentionMask: pad(attention_mask, [0, total]).narrow(1, 0, total),
        positionIds: position_ids,
      };
    };
    return { model: decoderGraph(model, "", shapes, inputsOf) };
  }
  if (!model.base.encode) return { model: wholeGraph(opened) };
  if (kind !== "seq2seq")
    throw new Error("transformers.js runs an encoder and decoder only to write text. Use the onnx option.");
  const source = [BATCH, SOURCE];
  const encoder = new Graph(model, { input_ids: source, attention_mask: source }, ({ input_ids, attention_mask }) => ({
    last_hidden_state: model.base.encode?.({ inputIds: input_ids, attentionMask: attention_mask }) as Tensor,
  }));
  const width = shapesOf(encoder).last_hidden_state[2];
  const shapes = { input_ids: TOKENS, encoder_hidden_states: [...source, width], encoder_attention_mask: source };
  const inputsOf = (
    { input_ids, encoder_hidden_states, encoder_attention_mask }: Tensors,
    past: number,
  ): ModelInputs => ({
    // Beside the encoder's output, only their shape counts.
    inputIds: encoder_attention_mask,
    attentionMask: encoder_attention_mask,
    encoderOutput: encoder_hidden_states,
    decoderInputIds: input_ids,
    positionIds: arange(input_ids.size(1)).add(past).unsqueeze(0),
  });
  return { encoder_model: encoder, decoder_model_merged: decoderGraph(model, "decoder.", shapes, inputsOf) };
}

function decoderGraph(
  model: Model,
  part: string,
  shapes: Record<string, Shape>,
  inputsOf: (inputs: Tensors, past: number) => ModelInputs,
): Graph {
  const step = (inputs: Tensors): Tensors => {
    const cache = new HandedCache(inputs, part);
    const { logits } = model.forward({
      ...inputsOf(inputs, cache.maxLength - inputs.input_ids.size(1)),
      cache,
    }) as Tensors;
    return { logits, ...cache.present };
  };
  // A step without a past shows what the next one is handed.
  const { logits, ...present } = shapesOf(new Graph(model, shapes, step));
  const past = Object.entries(present).map(([name, [, heads, , size]]) => [
    name.replace("present", "past_key_values"),
    [BATCH, heads, PAST, size],
  ]);
  return new Graph(model, { ...shapes, ...Object.fromEntries(past) }, step);
}

/** A cache that takes what it holds from a step's inputs, and adds it to the outputs. */
class HandedCache extends GenerationCache {
  readonly present: Tensors = {};
  readonly #inputs: Tensors;
  readonly #part: string;

  constructor(inputs: Tensors, part: string) {
    super((inputs[`past_key_values.0.${part}key`]?.size(2) ?? 0) + inputs.input_ids.size(1));
    this.#inputs = inputs;
    this.#part = part;
  }

  /** Each layer asks once, in order. */
  override of(): KVCache {
    const layer = `${Object.keys(this.present).length / 2}.${this.#part}`;
    const extended = (name: string, added: Tensor): Tensor => {
      const past = this.#inputs[`past_key_values.${layer}${name}`];
      this.present[`present.${layer}${name}`] = past ? cat([past, added], 2) : added;
      return this.present[`present.${layer}${name}`];
    };
    const attend = (
      query: Tensor,
      key: Tensor,
      value: Tensor,
      mask?: Tensor | null,
      options?: CachedAttentionOptions,
    ): Tensor =>
      scaledDotProductAttention(query, extended("key", key), extended("value", value), mask, {
        ...options,
        isCausal: true,
        queryOffset: this.maxLength - query.size(2),
      });
    return { attend } as KVCache;
  }

  override once(_: object, compute: () => Tensor[]): Tensor[] {
    return compute();
  }
}

function shapesOf(graph: Graph): Record<string, readonly number[]> {
  const outputs = (): Tensors => noGrad(() => graph.forward(graph.inputsAt(CHECKED[0])));
  return compile(() => Object.fromEntries(Object.entries(outputs()).map(([name, { shape }]) => [name, shape])))();
}

function renamed(tensors: object, rename: (name: string) => string): Tensors {
  return Object.fromEntries(Object.entries(tensors).map(([name, tensor]) => [rename(name), tensor]));
}
