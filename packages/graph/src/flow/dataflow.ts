import type { ScalarType } from "../ir/scalar-ops.ts";
import type { Layout } from "../record/layout.ts";
import type { Operand, Operation } from "../record/operation.ts";
import type { Storage } from "../record/storage.ts";
import { hasMovableRegions, replacedInput, shiftOf, type Tape } from "../record/tape.ts";

/** A storage as the compiler sees it. Until memory is planned, kernels use its `id` as their buffer. */
export interface Value {
  readonly id: number;
  readonly type: ScalarType;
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
    inputs.forEach(({ type, length, references, heir }, input) => {
      this.addValue({ type, length, input, survives: references > 0 && !heir, heir: heir && { node: heir.position } });
    });
    this.ops = nodes.map(({ operation, operands, output, phase, firstNumber }, node): Op => {
      // The tape hands out numbers in this same order.
      let slot = firstNumber;
      const movable = ({ shape, strides, offset }: Layout): Region =>
        shiftOf(offset) === 0
          ? { shape, strides, offset }
          : { shape, strides, offset: offset - shiftOf(offset), shift: slot++ };
      const toArgument = (operand: Operand): Argument => {
        if (operand.storage) {
          const { storage, shape, strides, offset } = operand;
          const region = storage.allocation ? movable(operand) : { shape, strides, offset };
          return { kind: "read", value: valueFor(storage), ...region };
        }
        if (operand.value === undefined) return { kind: "positions", ...operand };
        return { kind: "number", slot: slot++, type: operand.type };
      };
      const args = operands.map(toArgument);
      const fixed = operation.kind === "assemble" ? operation.regions : [];
      const regions = hasMovableRegions(operands, fixed) ? fixed.map(movable) : fixed;
      const { type, length, references } = output.storage;
      const survives = references > 0;
      const replaced = survives ? replacedInput(output.storage) : null;
      const value = this.addValue({ type, length, node, survives, replaces: replaced && valueFor(replaced) });
      const layout = { shape: output.shape, strides: output.strides, offset: 0 };
      return { node, operation, args, regions, output: value, layout, phase };
    });
  }

  /** By default, a temporary. */
  addValue(fields: Pick<Value, "type" | "length"> & Partial<Omit<Value, "id">>): Value {
    const { type, length, input = -1, node = -1, survives = false, replaces = null, heir = null } = fields;
    const value = { id: this.values.length, type, length, input, node, survives, replaces, heir };
    this.values.push(value);
    return value;
  }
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
