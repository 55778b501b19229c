import { data } from "kindling";
import type { IMAGES } from "../protocol.ts";

type Split = keyof typeof IMAGES;

/** Downloads each split when it is first needed. */
export class Mnist {
  readonly #pageUrl: string;
  readonly #loaded: Partial<Record<Split, data.IdxDataset>> = {};

  constructor(pageUrl: string) {
    this.#pageUrl = pageUrl;
  }

  async load(split: Split): Promise<data.IdxDataset> {
    const url = (content: string): string => new URL(`mnist/${split}-${content}.bin`, this.#pageUrl).href;
    this.#loaded[split] ??= await data.loadIdx(url("images"), url("labels"));
    return this.#loaded[split];
  }
}
