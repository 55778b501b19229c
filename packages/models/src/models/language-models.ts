import type { Linear, Sequential } from "@kindling/nn";
import { compile, pad, scope, type Tensor } from "@kindling/tensor";
import { checkInputs, ids, type ModelInputs, optionalIds, optionalMask, paddingMask } from "../blocks/inputs.ts";
import { tokenLoss } from "../blocks/output-layer.ts";
import { evaluating, generate, promptsOf, type Step } from "../generation/generate.ts";
import { type GenerateOptions, generationSettings } from "../generation/options.ts";
import { classes } from "./classifiers.ts";
import { type InputsWithLabels, type ModelOutput, PreTrainedModel, splitInputs } from "./pretrained.ts";

const IGNORED = -100;

/** A model that gives `[batch, length, vocabulary]` logits. */
export abstract class LanguageModel extends PreTrainedModel {
  /** The loss is computed without the logits, so a compiled step that does not use them never makes them. */
  forward<Inputs extends InputsWithLabels>(inputs: Inputs): ModelOutput<Inputs> {
    const [rest, labels] = splitInputs(inputs);
    const logits = (this.head as Sequential).forward(this.base.forward(labels ? this.withLabels(rest, labels) : rest));
    if (!labels) return { logits } as ModelOutput<Inputs>;
    const targets = this.targetsOf(classes(labels, logits.shape.slice(0, 2)), rest);
    return { logits, loss: tokenLoss(logits, targets) } as ModelOutput<Inputs>;
  }

  /** @internal The backbone's inputs, where they follow from the labels. */
  protected withLabels(inputs: ModelInputs, _labels: Tensor): ModelInputs {
    return inputs;
  }

  /** @internal What each position is to predict. */
  protected targetsOf(labels: Tensor, _inputs: ModelInputs): Tensor {
    return labels;
  }

  /** @internal */
  protected override configChanges(): Record<string, unknown> {
    return { tie_word_embeddings: this.base.parameters().includes((this.head as Sequential).at<Linear>(-1).weight) };
  }
}

/** A language model that writes text. */
export abstract class TextGenerator extends LanguageModel {
  /** Its `generation_config.json`, from which `generate` takes its defaults. */
  get generationConfig(): Record<string, unknown> {
    return this.storedGenerationConfig as Record<string, unknown>;
  }

  /**
   * For each row, the tokens that follow its prompt, up to and including a stop token. Rows may be padded on either
   * side. Dropout is off, whatever the mode.
   */
  abstract generate(
    inputs: { readonly inputIds: Tensor; readonly attentionMask?: Tensor },
    options?: GenerateOptions,
  ): Promise<number[][]>;

  /** @internal */
  protected lastLogits(inputs: ModelInputs): Tensor {
    return (this.head as Sequential).forward(this.base.forward(inputs).slice(1, -1));
  }
}

function checkPrompts(inputs: ModelInputs): { inputIds: Tensor; attentionMask?: Tensor } {
  const rules = { inputIds: ids, attentionMask: optionalMask, tokenTypeIds: optionalIds };
  const { inputIds, attentionMask } = checkInputs(splitInputs(inputs)[0], rules);
  scope(() => void paddingMask(attentionMask, inputIds));
  return { inputIds, attentionMask };
}

export abstract class CausalLM extends TextGenerator {
  /** @internal */
  protected override targetsOf(labels: Tensor, { segmentIds }: ModelInputs): Tensor {
    const next = (x: Tensor): Tensor => pad(x, [-1, 1], { value: IGNORED });
    return segmentIds ? next(labels).maskedFill(next(segmentIds).ne(segmentIds), IGNORED) : next(labels);
  }

  override async generate(inputs: ModelInputs, options?: GenerateOptions): Promise<number[][]> {
    const { inputIds, attentionMask } = checkPrompts(inputs);
    const { device } = inputIds;
    const prompts = await promptsOf(inputIds, attentionMask);
    const length = Math.max(...prompts.map((prompt) => prompt.length));
    const settings = generationSettings(this.generationConfig, options, length);
    const { maxLength = Infinity } = this.base;
    // The last new token is never fed back.
    if (length + settings.maxNewTokens - 1 > maxLength) {
      throw new RangeError(
        `generate: the model has ${maxLength} positions, too few for a prompt of ${length} tokens and ` +
          `${settings.maxNewTokens} new ones. Lower maxNewTokens, or cut the prompt.`,
      );
    }
    const next = ({ tokens, mask, ...rest }: Step): Tensor =>
      this.lastLogits({ inputIds: tokens, attentionMask: mask, ...rest });
    return generate({ model: this, device, next }, prompts, settings);
  }
}

export abstract class Seq2SeqLM extends TextGenerator {
  /** @internal */
  protected override withLabels(inputs: ModelInputs, labels: Tensor): ModelInputs {
    if (inputs.decoderInputIds) return inputs;
    const shifted = pad(classes(labels, labels.shape.slice(0, 2)), [1, -1], { value: this.startToken });
    return { ...inputs, decoderInputIds: shifted.maskedFill(shifted.eq(IGNORED), this.config.pad_token_id ?? 0) };
  }

  override async generate(inputs: ModelInputs, options?: GenerateOptions): Promise<number[][]> {
    const given = checkPrompts(inputs);
    const settings = generationSettings(this.generationConfig, options, 1);
    const prompts = Array.from({ length: given.inputIds.size(0) }, () => [this.startToken]);
    // Handles of its own, as the caller's scope may end while it waits.
    const [inputIds, attentionMask, encoderOutput] = compile(() =>
      evaluating(this.modules(), () => [
        given.inputIds.clone(),
        given.attentionMask?.clone(),
        this.base.encode?.(given),
      ]),
    )().map((each) => each?.keep());
    const next = ({ tokens, positionIds, cache }: Step): Tensor =>
      this.lastLogits({ inputIds, attentionMask, encoderOutput, decoderInputIds: tokens, positionIds, cache });
    return generate({ model: this, device: given.inputIds.device, next }, prompts, settings).finally(() => {
      for (const each of [inputIds, attentionMask, encoderOutput]) each?.dispose();
    });
  }

  private get startToken(): number {
    const token = this.config.decoder_start_token_id ?? this.generationConfig.decoder_start_token_id;
    if (Number.isInteger(token)) return token as number;
    throw new Error("config.json has no decoder_start_token_id. Give one with the option config of fromPretrained.");
  }
}
