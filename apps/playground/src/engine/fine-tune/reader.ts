import { io } from "kindling";
import { REPORT_FILE, type Reading, runOver, Tokens } from "kindling/internal";
import { AutoModelForSequenceClassification, AutoTokenizer } from "kindling/models";
import type { Kept } from "./shelf.ts";

export type Odds = (readonly [label: string, probability: number])[];

/** Classifies by the kept files, as `kindling predict` does: what a visitor tries is what they download. */
export class Reader {
  readonly savedAt: number;
  readonly #model: AutoModelForSequenceClassification;
  readonly #tokens: Tokens;

  constructor(savedAt: number, model: AutoModelForSequenceClassification, tokens: Tokens) {
    this.savedAt = savedAt;
    this.#model = model;
    this.#tokens = tokens;
  }

  static async load({ slot, savedAt }: Kept): Promise<Reader> {
    const { maxLength }: Reading = JSON.parse(
      new TextDecoder().decode(await io.storage.read(`${slot}/${REPORT_FILE}`)),
    );
    const tokens = new Tokens(await AutoTokenizer.fromPretrained(slot), undefined, maxLength, Infinity);
    return new Reader(savedAt, await AutoModelForSequenceClassification.fromPretrained(slot), tokens);
  }

  /** The likeliest label first. */
  async classify(text: string): Promise<Odds> {
    const ids = this.#tokens.encode(text.trim().normalize());
    const row = { sizes: [ids.length], sample: () => this.#tokens.inputs(ids) };
    const [scores] = await runOver(row, {}, (inputs) => this.#model.forward(inputs).logits.softmax(1));
    const labels = Object.values<string>(Object(this.#model.config.id2label));
    return labels.map((label, i) => [label, scores[i]] as const).sort((a, b) => b[1] - a[1]);
  }

  dispose(): void {
    this.#model.dispose();
  }
}
