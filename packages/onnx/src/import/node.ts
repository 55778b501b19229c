import { quote } from "@kindling/io/internal";
import type { Device, Tensor } from "@kindling/tensor";
import { ATTRIBUTE_TYPES, type Proto } from "../format/schema.ts";
import type { GraphNode } from "./graph.ts";
import { Known, type Value } from "./known.ts";

/** What all the nodes of a model share. */
export interface Setting {
  readonly opset: number;
  /** Whether the file has a node in training mode. Then the others stay as they are in `train()`. */
  wasTraining: boolean;
  /** These two hold for the call that is running. */
  training: boolean;
  device: Device | undefined;
}

type Field = keyof typeof ATTRIBUTE_TYPES;

/** One node, as its operator sees it. It notes which attributes were read, so that none is ever ignored. */
export class Node {
  readonly opset: number;
  /** Which inputs are given, and which outputs are used. */
  readonly inputs: readonly boolean[];
  readonly outputs: readonly boolean[];
  /** Whether the host needs the result, as it does a shape. That is settled after the operator has been built. */
  isRead = false;
  /** The numbers of inputs and outputs of its body, if it has one. */
  readonly body?: { readonly inputs: number; readonly outputs: number };
  readonly #setting: Setting;
  readonly #unread: Map<string, Proto<"Attribute">>;

  constructor({ inputs, outputs, attributes, body }: GraphNode, setting: Setting) {
    this.opset = setting.opset;
    this.inputs = inputs.map(Boolean);
    this.outputs = outputs.map(Boolean);
    this.body = body && { inputs: body.inputs.length, outputs: body.outputs.length };
    this.#setting = setting;
    this.#unread = new Map(attributes.map((attribute) => [attribute.name, attribute]));
  }

  get device(): Device | undefined {
    return this.#setting.device;
  }

  tensor(value: Value): Tensor {
    return value instanceof Known ? value.upload(this.device) : value;
  }

  /** Whether a Dropout or a BatchNormalization now acts as in training, given what the file says of it. */
  trains(inFile: boolean): boolean {
    return this.#setting.training && (inFile || !this.#setting.wasTraining);
  }

  noteTraining(): void {
    this.#setting.wasTraining = true;
  }

  /** Without a default, an attribute is required. */
  int<Default extends number | null = number>(name: string, byDefault?: Default): number | Default {
    return this.#read(name, "i", Number, byDefault);
  }

  float<Default extends number | null = number>(name: string, byDefault?: Default): number | Default {
    return this.#read(name, "f", Number, byDefault);
  }

  ints<Default extends number[] | null = number[]>(name: string, byDefault?: Default): number[] | Default {
    return this.#read(name, "ints", (list) => list.map(Number), byDefault);
  }

  floats(name: string, byDefault?: number[]): number[] {
    return this.#read(name, "floats", (list) => list, byDefault);
  }

  text(name: string, byDefault?: string): string {
    return this.#read(name, "s", decode, byDefault);
  }

  texts(name: string, byDefault?: string[]): string[] {
    return this.#read(name, "strings", (list) => list.map(decode), byDefault);
  }

  constant(name: string): Proto<"Tensor"> | null {
    return this.#read(name, "t", (tensor) => tensor ?? null, null);
  }

  flag(name: string, byDefault = false): boolean {
    return (byDefault ? this.choice(name, 1, 0) : this.choice(name, 0, 1)) === 1;
  }

  /** One of the values that are implemented, of which the first is the default. */
  choice<const Choices extends string[] | number[]>(name: string, ...choices: Choices): Choices[number] {
    const [first] = choices;
    const value = typeof first === "string" ? this.text(name, first) : this.int(name, first);
    if (!choices.includes(value as never)) throw new Error(`with ${name} = ${quote(value)}`);
    return value;
  }

  assertAllRead(): void {
    for (const name of this.#unread.keys()) throw new Error(`with the attribute ${quote(name)}`);
  }

  #read<F extends Field, Result, Default>(
    name: string,
    field: F,
    convert: (value: Proto<"Attribute">[F]) => Result,
    byDefault: Default | undefined,
  ): Result | Default {
    const attribute = this.#unread.get(name);
    this.#unread.delete(name);
    if (attribute?.type === ATTRIBUTE_TYPES[field]) return convert(attribute[field]);
    if (attribute || byDefault === undefined) throw new Error(`without a valid attribute ${quote(name)}`);
    return byDefault;
  }
}

function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}
