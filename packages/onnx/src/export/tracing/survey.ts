import type { Module } from "@kindling/nn";
import { noGrad, type Tensor, zeros } from "@kindling/tensor";
import { rehearse, sameNumbers, within } from "@kindling/tensor/internal";
import { explore, FEWEST_SIZES } from "./explore.ts";
import { type Sizes, sizesToTry } from "./sizes-to-try.ts";
import { describe, mapLeaves, placeOf, Refusal, refusal, type Slot, type Step, slotsIn } from "./step.ts";
import { Tracer } from "./tracer.ts";

/** A model as a function of named tensors, some of whose axes are dynamic. */
export interface Subject {
  readonly module: Module;
  /** For each dimension of an example, `axes` has the name of its dynamic axis, if it is one. */
  readonly inputs: readonly { name: string; example: Tensor; axes: readonly (string | undefined)[] }[];
  /** The examples' size of each dynamic axis. */
  readonly axes: ReadonlyMap<string, number>;
  call(inputs: readonly Tensor[]): ReadonlyMap<string, Tensor>;
}

/** What a model does at every size. */
export interface Survey {
  /** At the examples' sizes. */
  readonly steps: readonly Step[];
  /** For each step, each number in its arguments and then each size of its results, as they were in each trial. */
  readonly numbers: readonly (readonly number[][])[];
}

/** A step as what must be the same at every size, and what may vary. */
interface Parts {
  readonly form: readonly unknown[];
  readonly numbers: readonly number[];
}

/** Up to this size, what a model keeps is worth computing. */
const LARGEST_COMPUTED = 1024;

/**
 * Sizes are plain numbers, so nothing tells what a model does with them. It is therefore called at many, without
 * running a kernel, and must call the same ops each time.
 */
export function survey(subject: Subject): Survey {
  const [names, example] = [[...subject.axes.keys()], [...subject.axes.values()]];
  // The first call fills any caches.
  rehearsed(subject, example, true);
  const steps = trace(subject, example, true);
  const expected = partsOf(steps);
  const numbers = expected.map((parts) => parts.numbers.map((number) => [number]));
  const again = partsOf(trace(subject, example, false));
  const restless = expected.findIndex(
    (parts, i) => !sameForm(parts, again[i]) || !sameList(parts.numbers, again[i].numbers),
  );
  if (restless >= 0) {
    const { site } = steps[restless];
    const causes = "as with Math.random(), a counter, or a tensor that is kept from the call before";
    throw refusal(`${describe(site)} differs between two calls with the same inputs, ${causes}`, site.trace);
  }
  assertNoMemory(subject, steps);

  const worked: Sizes[] = [example];
  const failed: { sizes: Sizes; error: Error }[] = [];
  const tried = new Map<string, boolean>([[example.join(), true]]);
  const works = (sizes: Sizes): boolean => {
    if (!tried.has(sizes.join())) tried.set(sizes.join(), sizes.every((size) => size > 0) && attempt(sizes));
    return tried.get(sizes.join()) as boolean;
  };
  const attempt = (sizes: Sizes): boolean => {
    let found: Parts[];
    try {
      found = partsOf(trace(subject, sizes, false));
    } catch (error) {
      // Again, for the place.
      if (error instanceof Refusal) trace(subject, sizes, true);
      // Where the model has no answer, the file needs none.
      failed.push({ sizes, error: error as Error });
      return false;
    }
    const at = expected.findIndex((parts, i) => !sameForm(parts, found[i]));
    if (at >= 0) throw difference(subject, sizes, steps[at], trace(subject, sizes, true)[at] ?? steps[at]);
    for (const [i, step] of numbers.entries()) for (const [j, each] of step.entries()) each.push(found[i].numbers[j]);
    worked.push(sizes);
    return true;
  };

  const isOfImage = names.map((name) =>
    subject.inputs.some(({ axes }) => axes.length >= 4 && axes.lastIndexOf(name) >= 2),
  );
  const unexplained = explore({ worked, failed, works, numbers: numbers.flat() }, (axes) =>
    sizesToTry(
      axes.map((axis) => example[axis]),
      axes.map((axis) => isOfImage[axis]),
      subject.module,
      steps.length,
    ),
  );
  for (const [axis, name] of names.entries()) {
    if (new Set(worked.map((sizes) => sizes[axis])).size >= FEWEST_SIZES) continue;
    const { sizes, error } = failed.find(({ sizes }) => sizes[axis] > example[axis]) ?? failed[0];
    const frozen = `the axis "${name}" is frozen${placeOf(error)}`;
    throw refusal(`${frozen}: with ${shown(subject, sizes)}, the model fails. ${error.message}`, error);
  }
  if (unexplained.length > 0) {
    const advice = 'In dynamicAxes, give those that have one size one name, as in { 0: "batch" }';
    throw refusal(`the axes ${unexplained.map((axis) => names[axis]).join(", ")} cannot change alone. ${advice}`, null);
  }
  return { steps, numbers };
}

/** A rehearsal undoes what a call keeps in a module's fields, so only two calls in one show whether the second uses it. */
function assertNoMemory(subject: Subject, once: readonly Step[]): void {
  const twice = rehearsed(subject, [...subject.axes.values()], true, 2).neededSteps();
  const count = subject.inputs.length;
  const start = twice.findIndex(({ kind }, at) => kind === "input" && at >= count);
  const readerOf = (earlier: readonly Step[], readers: readonly Step[]): Step | undefined => {
    const sources = new Set(earlier.filter(({ kind }) => kind !== "weight"));
    return readers.find(({ args }) => slotsIn(args).some(({ step }) => sources.has(step)));
  };
  // A cache is computed from no input, and in the first call instead of the second.
  if (twice.length - count <= once.length && !readerOf(twice.slice(0, count), twice)) return;
  const { site } = readerOf(twice.slice(0, start), twice.slice(start)) ?? twice[start];
  const problem =
    "uses what the call before kept, which an ONNX file cannot. Take the state as an input, and return it";
  throw refusal(`${describe(site)} ${problem}`, site.trace);
}

function rehearsed({ inputs, axes, call }: Subject, sizes: Sizes, wantsPlaces: boolean, calls = 1): Tracer {
  const [tracer, names] = [new Tracer(wantsPlaces), [...axes.keys()]];
  const isExample = sameNumbers(sizes, [...axes.values()]);
  const callOnce = (): ReadonlyMap<string, Tensor> => {
    const tensors = inputs.map(({ name, example, axes: own }) => {
      const { dtype, device } = example;
      const shape = example.shape.map((size, dim) => sizes[names.indexOf(own[dim] as string)] ?? size);
      const tensor = within("watcher", null, () => (isExample ? example.clone() : zeros(shape, { dtype, device })));
      tracer.input(name, tensor);
      return tensor;
    });
    return call(tensors);
  };
  const run = (): void => tracer.output(Array.from({ length: calls }, callOnce)[calls - 1]);
  try {
    rehearse(tracer, () => noGrad(run), isExample || Math.max(...sizes) <= LARGEST_COMPUTED);
  } finally {
    tracer.assertNoRefusal();
  }
  return tracer;
}

function trace(subject: Subject, sizes: Sizes, wantsPlaces: boolean): Step[] {
  return rehearsed(subject, sizes, wantsPlaces).neededSteps();
}

function partsOf(steps: readonly Step[]): Parts[] {
  const names = new Map<Slot, string>();
  return steps.map(({ kind, site, args, results }) => {
    const [form, numbers]: [unknown[], number[]] = [[kind, kind === "op" && site.op], []];
    const note = (leaf: unknown): void => {
      if (typeof leaf === "number") numbers.push(leaf);
      form.push(typeof leaf === "number" ? Number : (names.get(leaf as Slot) ?? leaf));
    };
    mapLeaves(args, note, note);
    for (const slot of results) {
      names.set(slot, `#${names.size}`);
      form.push(slot.dtype, slot.shape.length);
      numbers.push(...slot.shape);
    }
    return { form, numbers };
  });
}

function sameForm(a: Parts, b: Parts | undefined): boolean {
  return b !== undefined && sameList(a.form, b.form);
}

function sameList(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    const [x, y] = [a[i], b[i]];
    if (!Object.is(x, y) && !(x instanceof Float64Array && y instanceof Float64Array && sameList(x, y))) return false;
  }
  return true;
}

/** The error for the first step at which a trial parts from the example. */
function difference(subject: Subject, sizes: Sizes, expected: Step, found: Step): Refusal {
  const [before, after] = [expected, found].map(({ site }) => describe(site));
  const [usual, other] = [[...subject.axes.values()], sizes].map((each) => shown(subject, each));
  const results = ({ results }: Step): string =>
    results.length > 3
      ? `${results.length} tensors`
      : results.map(({ dtype, shape }) => `${dtype} [${shape.join(", ")}]`).join(" and ");
  const kinds = ({ results }: Step): string => results.map(({ dtype, shape }) => dtype + shape.length).join();
  let problem = `it comes to ${before} with ${usual}, but to ${after} with ${other}. ONNX takes no branch or loop on a size`;
  if (before === after && expected.kind === found.kind) {
    if (found.kind === "upload") {
      problem = `${after} uploads other values with ${other} than with ${usual}. Compute them in ops, as from arange()`;
    } else if (kinds(expected) !== kinds(found)) {
      problem = `${after} gives ${results(expected)} with ${usual}, but ${results(found)} with ${other}`;
    } else problem = `${after} is given other tensors or options with ${other} than with ${usual}`;
  }
  const trace = found.site.trace ?? expected.site.trace;
  return refusal(`a dynamic axis is frozen in the model: ${problem}. Change that, or leave the axis fixed.`, trace);
}

function shown({ axes }: Subject, sizes: Sizes): string {
  return [...axes.keys()].map((name, axis) => `${name} = ${sizes[axis]}`).join(", ");
}
