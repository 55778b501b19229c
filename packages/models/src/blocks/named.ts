import { Module } from "@kindling/nn";
import { blankCopy, stateFields } from "@kindling/tensor/internal";

/** For some fields of a block, the paths that an architecture's files give them. An empty path adds nothing. */
export type Names<Field extends string> = Readonly<Partial<Record<Field, string>>>;

/** A block that architectures share, though each has names of its own for its parts. */
export abstract class Named extends Module {
  readonly #names: Names<string>;

  constructor(names: Names<string>) {
    super();
    this.#names = names;
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(Named, [this.#names], this.constructor);
  }

  override [stateFields](): [name: string, value: unknown][] {
    return super[stateFields]().map(([field, value]) => [this.#names[field] ?? field, value]);
  }
}
