import type { DataNumber } from "./operation.ts";

/** A growing list of 32-bit words that is reused from run to run. */
export class WordList {
  words: Int32Array = new Int32Array(256);
  length = 0;
  #floats = new Float32Array(this.words.buffer);

  push(word: number): void {
    if (this.length === this.words.length) this.#grow();
    this.words[this.length++] = word;
  }

  /** Adds words for the caller to fill in, and gives the position of the first. It may replace `words`. */
  extend(count: number): number {
    while (this.length + count > this.words.length) this.#grow();
    this.length += count;
    return this.length - count;
  }

  append(words: Int32Array): void {
    const at = this.extend(words.length);
    this.words.set(words, at);
  }

  /** Makes a word hold the bits of a number. */
  set(at: number, { value, type }: DataNumber): void {
    if (type === "f32") this.#floats[at] = value;
    else this.words[at] = value;
  }

  /** Small enough for V8 to keep unboxed. */
  hash(): number {
    const { words, length } = this;
    let hash = length;
    for (let i = 0; i < length; i++) hash = Math.imul(hash ^ words[i], 0x9e3779b1) ^ (hash >>> 15);
    return hash >> 2;
  }

  equals(other: Int32Array): boolean {
    const { words, length } = this;
    if (other.length !== length) return false;
    for (let i = 0; i < length; i++) if (words[i] !== other[i]) return false;
    return true;
  }

  copy(): Int32Array {
    return this.words.slice(0, this.length);
  }

  #grow(): void {
    const words = new Int32Array(2 * this.words.length);
    words.set(this.words);
    this.words = words;
    this.#floats = new Float32Array(words.buffer);
  }
}
