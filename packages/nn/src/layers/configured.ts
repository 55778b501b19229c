import { Module } from "../module/module.ts";
import { type Resolved, resolveOptions } from "../options.ts";

/** A layer that hands its options on to an op. */
export abstract class Configured<Options extends object> extends Module {
  readonly options: Resolved<Options>;

  constructor(given: Options | undefined, defaults: Resolved<Options>) {
    super();
    this.options = resolveOptions(this, given, defaults);
  }
}

/** A layer that has no options, and says so when it is given one. */
export abstract class Optionless extends Module {
  constructor(options?: Record<string, never>) {
    super();
    resolveOptions(this, options, {});
  }
}
