import type { DType } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";
import type { PerformanceTestOptions } from "../options.ts";
import { defaultInputs } from "./defaults.ts";
import { describeInputs } from "./describe.ts";
import type { InputSet } from "./input-set.ts";
import { findOp, type OpEntry } from "./ops.ts";
import type { Size } from "./sizes.ts";

/** One op on one set of inputs. */
export interface Case {
  readonly op: OpEntry;
  /** Null for an op that was given none and has no defaults. */
  readonly inputs: InputSet | null;
  readonly description: string;
  /** Set for default inputs. */
  readonly size?: Size;
}

type Given = PerformanceTestOptions["inputs"];

/** Throws for a misspelt op, parameter or tensor field, before anything has been timed. */
export function planCases(ops: readonly OpEntry[], given: Given, sizes: readonly Size[], dtype: DType): Case[] {
  const givenFor = lookUpIn(given);
  return ops.flatMap((op) => {
    const caseOf = (inputs: InputSet, size?: Size): Case => ({
      op,
      inputs,
      size,
      description: describeInputs(op, inputs, dtype),
    });
    const cases =
      givenFor(op)?.map((inputs) => caseOf(inputs)) ??
      sizes.flatMap((size) => defaultInputs(op, size, dtype).map((inputs) => caseOf(inputs, size)));
    return cases.length > 0 ? cases : [{ op, inputs: null, description: "" }];
  });
}

function lookUpIn(given: Given): (op: OpEntry) => readonly InputSet[] | undefined {
  if (given === undefined) return () => undefined;
  if (!isPlainObject(given)) return () => checkedSets("inputs", given);
  const byOp = new Map(
    Object.entries(given).map(([name, sets]) => [findOp(name), checkedSets(`the inputs of ${name}`, sets)]),
  );
  return (op) => byOp.get(op);
}

function checkedSets(what: string, sets: unknown): readonly InputSet[] {
  if (Array.isArray(sets) && sets.length > 0 && sets.every(isPlainObject)) return sets;
  throw new TypeError(`${what} must be a list of one or more cases, such as [{ "input": [64, 64] }]`);
}
