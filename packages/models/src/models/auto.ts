import type { Tensor } from "@kindling/tensor";
import { check, is } from "@kindling/tensor/internal";
import type { ModelInputs } from "../blocks/inputs.ts";
import { Classifier, TokenClassifier } from "./classifiers.ts";
import {
  type AutoModelOptions,
  type ClassifierOptions,
  fromPretrained,
  type PretrainedOptions,
} from "./from-pretrained.ts";
import { CausalLM, LanguageModel, Seq2SeqLM } from "./language-models.ts";
import { PreTrainedModel, splitInputs } from "./pretrained.ts";

/** What `AutoModel` gives. */
export interface AutoModelOutput {
  /** `[batch, length, width]`; from a ResNet, `[batch, channels, height, width]`. */
  lastHiddenState: Tensor;
  /** If the architecture has a pooler, and the files its weights. */
  poolerOutput?: Tensor;
  /** `[batch, width]`, from a sentence-transformers model or with the option `pooling`. */
  sentenceEmbedding?: Tensor;
}

/** A model without a head, or an embedding model. */
export class AutoModel extends PreTrainedModel {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: AutoModelOptions): Promise<AutoModel> {
    return fromPretrained(AutoModel, null, nameOrFolder, options);
  }

  /** How many tokens to cut a text to: sentence-transformers' setting, or the most that the model takes. */
  get maxSeqLength(): number {
    return Math.min(this.sentence?.maxLength ?? Infinity, this.base.maxLength ?? Infinity);
  }

  /** An embedding model is saved with it. */
  set maxSeqLength(length: number) {
    if (!this.sentence) throw new TypeError("maxSeqLength: only an embedding model has this setting");
    this.sentence.maxLength = check("maxSeqLength", "the length", length, is.whole(1, this.base.maxLength));
  }

  forward(inputs: ModelInputs): AutoModelOutput {
    if (splitInputs(inputs)[1]) throw new TypeError("forward: AutoModel has no head, and so no use for labels");
    const { base, head, sentence } = this;
    // An encoder and decoder embeds with its encoder.
    const lastHiddenState = (sentence && base.encode?.(inputs)) || base.forward(inputs);
    return {
      lastHiddenState,
      ...(head?.length ? { poolerOutput: head.forward(this.headInput(lastHiddenState, inputs)) } : {}),
      ...(sentence ? { sentenceEmbedding: sentence.forward(lastHiddenState, inputs.attentionMask) } : {}),
    };
  }
}

/** Classifies or scores a text, or a pair of texts. */
export class AutoModelForSequenceClassification extends Classifier {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(
    nameOrFolder: string,
    options?: ClassifierOptions,
  ): Promise<AutoModelForSequenceClassification> {
    return fromPretrained(AutoModelForSequenceClassification, "SequenceClassification", nameOrFolder, options);
  }
}

/** Classifies each token. `labels` are `[batch, length]`. */
export class AutoModelForTokenClassification extends TokenClassifier {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: ClassifierOptions): Promise<AutoModelForTokenClassification> {
    return fromPretrained(AutoModelForTokenClassification, "TokenClassification", nameOrFolder, options);
  }
}

/** Classifies an image. */
export class AutoModelForImageClassification extends Classifier {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: ClassifierOptions): Promise<AutoModelForImageClassification> {
    return fromPretrained(AutoModelForImageClassification, "ImageClassification", nameOrFolder, options);
  }
}

/** Predicts the tokens that are masked. `labels` hold the right tokens there, and -100 elsewhere. */
export class AutoModelForMaskedLM extends LanguageModel {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: PretrainedOptions): Promise<AutoModelForMaskedLM> {
    return fromPretrained(AutoModelForMaskedLM, "MaskedLM", nameOrFolder, options);
  }
}

/** Predicts each next token. `labels` are the inputs themselves, not shifted, with -100 for those not to learn. */
export class AutoModelForCausalLM extends CausalLM {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: PretrainedOptions): Promise<AutoModelForCausalLM> {
    return fromPretrained(AutoModelForCausalLM, "CausalLM", nameOrFolder, options);
  }
}

/** Turns one text into another, with an encoder and a decoder. `labels` are the other text's tokens. */
export class AutoModelForSeq2SeqLM extends Seq2SeqLM {
  /** Loads a model or an adapter from the hub, a folder or a URL, in eval mode. */
  static fromPretrained(nameOrFolder: string, options?: PretrainedOptions): Promise<AutoModelForSeq2SeqLM> {
    return fromPretrained(AutoModelForSeq2SeqLM, "Seq2SeqLM", nameOrFolder, options);
  }
}
