import { codeBytes, FORMATS, type Format } from "../ir/formats.ts";
import type { Access } from "../ir/kernel.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";
import type { Layout } from "../record/layout.ts";
import type { Operand, Operation } from "../record/operation.ts";
import type { Storage } from "../record/storage.ts";
import { hasMovableRegions, replacedInput, shiftOf, type Tape } from "../record/tape.ts";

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
      const movable = ({ shape, strides, offset }: Layout, format?: Format): Region => {
        const moved = shiftOf(offset, format);
        return moved === 0 ? { shape, strides, offset } : { shape, strides, offset: offset - moved, shift: slot++ };
      };
      const toArgument = (operand: Operand): Argument => {
        if (operand.storage) {
          const { storage, shape, strides, offset } = operand;
          const region = storage.allocation ? movable(operand, storage.format) : { shape, strides, offset };
          return { kind: "read", value: valueFor(storage), ...region };
        }
        if (operand.value === undefined) return { kind: "positions", ...operand };
        return { kind: "number", slot: slot++, type: operand.type };
      };
      const args = operands.map(toArgument);
      const fixed = operation.kind === "assemble" ? operation.regions : [];
      const regions = hasMovableRegions(operands, fixed) ? fixed.map((region) => movable(region)) : fixed;
      const { type, format, length, references } = output.storage;
      const survives = references > 0;
      const replaced = survives ? replacedInput(output.storage) : null;
      const value = this.addValue({ type, format, length, node, survives, replaces: replaced && valueFor(replaced) });
      const layout = { shape: output.shape, strides: output.strides, offset: 0 };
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
  const access = { buffer: id, offset, strides, shift };
  return bits === 32 ? access : { ...access, format, scales: scaled && codeBytes(format, length) };
}

export function readsOf({ args }: Op): Read[] {
  return args.filter((arg) => arg.kind === "read");
}

/** The op with each value that it reads replaced. */
export function withReads(op: Op, replace: (value: Value) => Value): Op {
  return { ...op, args: op.args.map((arg) => (arg.kind === "read" ? { ...arg, value: replace(arg.value) } : arg)) };
}

export function hasGuard({ operation }: Op): boolean {
  return operation.kind === "map" && operation.fn.hasGuard;
}

/** Equal for arguments that are sure to be the same. Data numbers never are, whatever their values. */
export function argumentKey(arg: Argument): string {
  if (arg.kind === "number") return `#${arg.slot}`;
  const layout = `${arg.shape}/${arg.strides}+${arg.offset}`;
  return arg.kind === "read" ? `${arg.value.id}@${layout}+${arg.shift}` : layout;
}
