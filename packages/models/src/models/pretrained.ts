import { storage } from "@kindling/io";
import { Sequential } from "@kindling/nn";
import { onesLike, type Tensor } from "@kindling/tensor";
import { blankCopy, check, is, isPlainObject } from "@kindling/tensor/internal";
import type { Backbone, Head } from "../architectures/architecture.ts";
import { anyTensor, type ModelInputs } from "../blocks/inputs.ts";
import { Named } from "../blocks/named.ts";
import type { ModelConfig } from "../config/read.ts";
import { saveConfig } from "../config/write.ts";
import { generationKeysOf } from "../generation/options.ts";
import { adaptersIn } from "../lora/adapter.ts";
import { hosts } from "../lora/host.ts";
import { ADAPTER_CONFIG, assertLacks, save as saveAdapter } from "../lora/save.ts";
import type { SentenceEmbedder } from "../sentence/embedder.ts";
import { MODULES_FILE } from "../sentence/load.ts";
import { lastToken } from "../sentence/pooling.ts";
import { byTensor, placesOf } from "../weights/places.ts";
import { saveWeights } from "../weights/save.ts";

/** What `fromPretrained` builds a model from. */
export interface Parts {
  readonly config: ModelConfig;
  readonly generationConfig: Record<string, unknown> | null;
  /** What the backbone's keys begin with. */
  readonly prefix: string;
  readonly base: Backbone;
  readonly head: Head | null;
  readonly sentence: SentenceEmbedder | null;
}

/** What a model with a head takes. */
export interface InputsWithLabels extends ModelInputs {
  /** With them, `forward` also gives the loss. A label of -100 does not count. */
  readonly labels?: Tensor;
}

/** What a model with a head gives. It has a `loss` if it was given `labels`. */
export type ModelOutput<Inputs = InputsWithLabels> = Inputs extends { readonly labels: Tensor }
  ? { logits: Tensor; loss: Tensor }
  : { logits: Tensor; loss?: Tensor };

/** A published model: an ordinary module, whose state dict has the keys of its files. */
export abstract class PreTrainedModel extends Named {
  /** The model without its head. */
  readonly base: Backbone;
  /** @internal Before the head, as a tensor is known by the first of its keys. */
  readonly aliases: Record<string, Tensor>;
  /** The layers after the base. */
  readonly head: Sequential | null;
  /** @internal */
  readonly sentence: SentenceEmbedder | null;
  readonly #config: ModelConfig;
  readonly #generationConfig: Record<string, unknown> | null;
  readonly #prefix: string;
  readonly #token: Head["token"];

  /** @internal */
  constructor({ config, generationConfig, prefix, base, head, sentence }: Parts) {
    super({ base: prefix, aliases: "", head: "" });
    this.base = base;
    this.aliases = { ...head?.aliases };
    this.head = head && new Sequential(head.layers);
    this.sentence = sentence;
    this.#config = config;
    this.#generationConfig = generationConfig;
    this.#prefix = prefix;
    this.#token = head?.token;
  }

  /** Its `config.json`, with the defaults filled in. */
  get config(): ModelConfig {
    return this.#config;
  }

  /** @internal */
  get storedGenerationConfig(): Record<string, unknown> | null {
    return this.#generationConfig;
  }

  /**
   * Writes a folder that `fromPretrained` and Python load, in float32. While the model has a LoRA adapter, the folder
   * holds only that, and names the base.
   */
  async savePretrained(folder: string): Promise<void> {
    check("savePretrained", "the folder", folder, is.text);
    if (adaptersIn(this).length > 0) await saveAdapter(this, folder);
    else await this.#saveWhole(folder);
    // What an earlier model left there would change this one's answers.
    const [generation, path] = [this.#generationConfig, `${folder}/generation_config.json`];
    await (generation ? saveConfig(path, generation) : storage.remove(path));
    await (this.sentence ? this.sentence.save(folder) : storage.remove(`${folder}/${MODULES_FILE}`));
  }

  async #saveWhole(folder: string): Promise<void> {
    await assertLacks(folder, ADAPTER_CONFIG, "an adapter");
    const apart = new Set(this.sentence?.parameters());
    const groups = byTensor(placesOf(this).filter(({ tensor }) => !apart.has(tensor)));
    // A tied matrix is written once. A tied bias is written twice, as Python unties it along with the matrix.
    const places = groups.flatMap((group) => (group[0].tensor.ndim > 1 ? group[0] : group));
    await saveWeights(
      `${folder}/model.safetensors`,
      places.map(({ key, tensor }) => [key, tensor]),
    );
    // transformers refuses to save a config that has settings for generating, other than its tokens.
    const moved = Object.keys(generationKeysOf(this.#config)).filter(
      (key) => !/^(bos|eos|pad|decoder_start)_token/.test(key),
    );
    const config = Object.entries({
      ...this.#config,
      ...this.configChanges(),
      dtype: "float32",
      torch_dtype: "float32",
    });
    await saveConfig(`${folder}/config.json`, Object.fromEntries(config.filter(([key]) => !moved.includes(key))));
  }

  /** @internal */
  override [blankCopy](): object {
    const [config, generationConfig] = structuredClone([this.#config, this.#generationConfig]);
    const head = { layers: {}, token: this.#token };
    const copy = Reflect.construct(
      PreTrainedModel,
      [{ config, generationConfig, prefix: this.#prefix, head }],
      this.constructor,
    );
    const host = hosts.get(this);
    if (host) hosts.set(copy, host);
    return copy;
  }

  /** @internal What has changed since the model was loaded. */
  protected configChanges(): Record<string, unknown> {
    return {};
  }

  /** @internal The part of the last hidden state that the head reads. */
  protected headInput(hidden: Tensor, { inputIds, attentionMask }: ModelInputs): Tensor {
    if (this.#token !== "last") return this.#token === "first" ? hidden.select(1, 0) : hidden;
    const padding = this.#config.pad_token_id ?? -1;
    const isToken = (inputIds as Tensor).ne(padding).logicalAnd(attentionMask ?? onesLike(inputIds as Tensor));
    return lastToken(hidden, isToken.to("float32").unsqueeze(2));
  }
}

/** Parts the labels from what the backbone takes. */
export function splitInputs(inputs: InputsWithLabels): [inputs: ModelInputs, labels: Tensor | undefined] {
  const expected = is.that("an object, such as { inputIds, attentionMask } or { pixelValues }", isPlainObject);
  const { labels, ...rest } = check("forward", "the input", inputs, expected);
  return [rest, labels && check("forward", "labels", labels, anyTensor)];
}
