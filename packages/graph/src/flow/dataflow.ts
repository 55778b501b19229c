import { codeBytes, FORMATS, type Format } from "../ir/formats.ts";
import type { Access, Affine } from "../ir/kernel.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import { broadcastStrides, type Layout } from "../record/layout.ts";
import type { Operand, Operation } from "../record/operation.ts";
import type { Storage } from "../record/storage.ts";
import { hasMovableRegions, replacedInput, shiftOf, type Tape } from "../record/tape.ts";

import { areSame, asOffset, fixed, product } from "./size-facts.ts";

/** A storage as the compiler sees it. Until memory is planned, kernels use its `id` as their buffer. */
export interface Value {
  readonly id: number;
  readonly type: ScalarType;
  readonly format: Format;
  readonly length: number;
  /** Its position among the tape's inputs, or -1. */
  readonly input: number;
  /** The node that makes it, or -1. */
  readonly node: number;
  /** Whether anything refers to it after the run. An input that does not survive may be overwritten. */
  readonly survives: boolean;
  /** The input whose allocation it should take. */
  readonly replaces: Value | null;
  /** For an input that a rollback needs: the node whose result may overwrite it, once no check can fail. */
  readonly heir: { readonly node: number } | null;
}

/** A layout whose offset may be moved by the run's number at `shift`. */
export interface Region extends Layout {
  readonly shift?: number;
}

export interface Read extends Region {
  readonly kind: "read";
  readonly value: Value;
}

export type Argument =
  | Read
  | ({ readonly kind: "positions" } & Layout)
  | { readonly kind: "number"; readonly slot: number; readonly type: ScalarType };

/** A node without its storages. */
export interface Op {
  readonly node: number;
  readonly operation: Operation;
  readonly args: readonly Argument[];
  /** Those of an `assemble`. */
  readonly regions: readonly Region[];
  readonly output: Value;
  readonly layout: Layout;
  readonly phase: number;
}

/** Everything about a tape that its key fixes, and so all that a plan may depend on. */
export class Dataflow {
  readonly values: Value[] = [];
  ops: Op[];

  constructor({ inputs, nodes }: Tape) {
    const valueFor = ({ allocation, position }: Storage): Value =>
      this.values[allocation ? position : inputs.length + position];
    inputs.forEach(({ type, format, length, references, heir }, input) => {
      const survives = references > 0 && !heir;
      this.addValue({ type, format, length, input, survives, heir: heir && { node: heir.position } });
    });
    this.ops = nodes.map(({ operation, operands, output, phase, firstNumber }, node): Op => {
      // The tape hands out numbers in this same order.
      let slot = firstNumber;
      const regionOf = (layout: Layout, moved: number): Region => ({
        shape: layout.shape,
        strides: stridesOf(layout),
        offset: layout.offset - moved,
        shift: moved === 0 ? undefined : slot++,
      });
      const toArgument = (operand: Operand): Argument => {
        if (operand.storage) {
          const { storage } = operand;
          const moved = storage.allocation ? shiftOf(operand.offset, storage.format) : 0;
          return readOf(valueFor(storage), regionOf(operand, moved));
        }
        if (operand.value === undefined) return { kind: "positions", ...regionOf(operand, 0) };
        return { kind: "number", slot: slot++, type: operand.type };
      };
      const args = operands.map(toArgument);
      const given = operation.kind === "assemble" ? operation.regions : [];
      const areMovable = hasMovableRegions(operands, given);
      const regions = given.map((region) => regionOf(region, areMovable ? shiftOf(region.offset) : 0));
      const { type, format, references } = output.storage;
      const length = product(output.shape);
      const survives = references > 0;
      const replaced = survives ? replacedInput(output.storage) : null;
      const value = this.addValue({ type, format, length, node, survives, replaces: replaced && valueFor(replaced) });
      const layout = { shape: output.shape, strides: stridesOf(output), offset: 0 };
      return { node, operation, args, regions, output: value, layout, phase };
    });
  }

  /** By default, a temporary. */
  addValue(fields: Pick<Value, "type" | "length"> & Partial<Omit<Value, "id">>): Value {
    const {
      type,
      format = type,
      length,
      input = -1,
      node = -1,
      survives = false,
      replaces = null,
      heir = null,
    } = fields;
    const value = { id: this.values.length, type, format, length, input, node, survives, replaces, heir };
    this.values.push(value);
    return value;
  }
}

/** Where a kernel reaches a value. */
export function accessTo({ id, format, length }: Value, { offset, strides, shift }: Omit<Region, "shape">): Access {
  const { bits, scaled } = FORMATS[format];
  const scales = scaled && fixed(codeBytes(format, fixed(length)));
  return { buffer: id, offset, strides, shift, format: bits === 32 ? undefined : format, scales };
}

/** As a tape's key has them: along a dimension of size 1 there is no stride. */
function stridesOf({ shape, strides }: Layout): readonly number[] {
  return shape.includes(1) ? strides.map((stride, dim) => (shape[dim] === 1 ? 0 : stride)) : strides;
}

function readOf(value: Value, { shape, strides, offset, shift }: Region): Read {
  return { kind: "read", value, shape, strides, offset, shift };
}

export function readsOf({ args }: Op): Read[] {
  return args.filter((arg) => arg.kind === "read");
}

/** The op with each value that it reads replaced. */
export function withReads(op: Op, replace: (value: Value) => Value): Op {
  const args = op.args.map((arg) => {
    const value = arg.kind === "read" && replace(arg.value);
    return !value || value === arg.value ? arg : readOf(value, arg);
  });
  return args.every((arg, i) => arg === op.args[i]) ? op : { ...op, args };
}

/** Whether a map repeats an operand along some dimension, which makes that small beside its result. */
export function isBroadcast(read: Read, { operation, args, layout: { shape } }: Op): boolean {
  if (operation.kind === "map" && operation.fn.gathered[args.indexOf(read)]) return false;
  return broadcastStrides(read, shape).some((stride, dim) => stride === 0 && shape[dim] !== 1);
}

export function hasGuard({ operation }: Op): boolean {
  return operation.kind === "map" && operation.fn.hasGuard;
}

/** Whether two arguments are sure to be the same. Data numbers never are, whatever their values. */
export function sameArgument(a: Argument, b: Argument): boolean {
  if (a.kind === "number" || b.kind === "number") return a === b;
  if ((a as Read).value !== (b as Read).value || (a as Read).shift !== (b as Read).shift) return false;
  return areSame([asOffset(a.offset), a.shape, a.strides], [asOffset(b.offset), b.shape, b.strides]);
}

/** Whether two accesses, or two indices, are the same at every point. */
export function sameAccess(a: Affine & Partial<Access>, b: Affine & Partial<Access>): boolean {
  if (a.buffer !== b.buffer || a.shift !== b.shift || a.format !== b.format) return false;
  return areSame([asOffset(a.offset), a.strides], [asOffset(b.offset), b.strides]);
}
