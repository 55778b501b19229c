/** A folder of golden data. Paths are relative to it, with forward slashes. */
export interface Golden {
  /** The names in a sub-folder, or in the folder itself for `"."`; none if it does not exist. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<Uint8Array>;
}

export const MODES = ["eager", "compiled"] as const;
export type Mode = (typeof MODES)[number];

export interface Tolerance {
  readonly rtol: number;
  readonly atol: number;
}

/** What the cases of every topic have. */
export interface Case {
  readonly name: string;
  readonly tolerance?: Partial<Tolerance>;
}

/** What a topic's `check(testCase, context)` is given. It throws if the case fails. */
export interface Context {
  readonly golden: Golden;
  readonly mode: Mode;
  /** The case's own tolerance, or else its topic's. */
  readonly tolerance: Tolerance;
  /** Runs the synchronous `fn`: as it is in eager mode, and as one compiled function otherwise. */
  step<R>(fn: () => R): R;
}

export interface Topic {
  readonly folder: string;
  /** The file in `folder` that holds the cases. Without one, every JSON file there does. */
  readonly file?: string;
  readonly tolerance: Tolerance;
}

const USUAL = { rtol: 1e-4, atol: 1e-5 };

/** Each is checked by the function `check` of `topics/NAME.ts`. */
export const TOPICS: Readonly<Record<string, Topic>> = {
  ops: { folder: "ops", tolerance: USUAL },
  distributions: { folder: ".", file: "distributions.json", tolerance: USUAL },
  modules: { folder: ".", file: "modules.json", tolerance: { rtol: 1e-4, atol: 2e-5 } },
  optimizers: { folder: ".", file: "optimizers.json", tolerance: { rtol: 1e-5, atol: 5e-6 } },
  schedulers: { folder: ".", file: "schedulers.json", tolerance: { rtol: 1e-6, atol: 1e-12 } },
  metrics: { folder: "metrics", tolerance: USUAL },
  trainer: { folder: ".", file: "trainer.json", tolerance: USUAL },
  models: { folder: "models", file: "models.json", tolerance: { rtol: 1e-3, atol: 1e-4 } },
  files: { folder: "files", file: "files.json", tolerance: { rtol: 0, atol: 0 } },
};

/** The function or class that a case names, among a package's exports. */
export function exported<T>(exports: object, name: string): T {
  const found = name.split(".").reduce<unknown>((owner, key) => Reflect.get(Object(owner), key), exports);
  if (typeof found !== "function") throw new Error(`${name} is not implemented`);
  return found as T;
}
