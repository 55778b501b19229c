import { compile, synchronize } from "@kindling/tensor";
import { parseCases } from "./decode.ts";
import { type Case, type Context, type Golden, type Mode, TOPICS, type Topic } from "./topic.ts";

export { type Golden, MODES, type Mode, TOPICS } from "./topic.ts";

export interface RunOptions {
  readonly golden: Golden;
  readonly mode: Mode;
  /** Runs only the cases whose names match. */
  readonly match?: RegExp;
}

export interface Outcome {
  readonly name: string;
  /** Why the case failed; null if it passed. */
  readonly failure: Error | null;
}

/** Runs a topic's cases one by one, on the default device. */
export async function* runTopic(name: string, { golden, mode, match }: RunOptions): AsyncGenerator<Outcome> {
  const topic = TOPICS[name];
  const step = <R>(fn: () => R): R => (mode === "compiled" ? compile(fn)() : fn());
  // Loaded on demand, so that a broken package fails only the cases that need it.
  let checker: Promise<{ check(testCase: Case, context: Context): Promise<void> }> | undefined;
  for (const testCase of await readCases(golden, topic)) {
    if (match && !match.test(testCase.name)) continue;
    checker ??= import(`./topics/${name}.ts`);
    const tolerance = { ...topic.tolerance, ...testCase.tolerance };
    const failure = await failureOf(checker.then(({ check }) => check(testCase, { golden, mode, tolerance, step })));
    // A device reports faults late, and they must not be blamed on the next case.
    const lateFailure = await failureOf(synchronize());
    yield { name: testCase.name, failure: failure ?? lateFailure };
  }
}

async function readCases(golden: Golden, { folder, file }: Topic): Promise<Case[]> {
  const names = (await golden.list(folder)).filter((name) => (file ? name === file : name.endsWith(".json")));
  const paths = names.sort().map((name) => `${folder}/${name}`);
  return (await Promise.all(paths.map(async (path) => parseCases(path, await golden.read(path))))).flat();
}

function failureOf(work: Promise<void>): Promise<Error | null> {
  return work.then(
    () => null,
    (error: unknown) => (error instanceof Error ? error : new Error(String(error))),
  );
}
