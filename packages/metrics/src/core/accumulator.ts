import { cat, type Device, scope, type Tensor, type TensorData, tensor } from "@kindling/tensor";
import { onRollback } from "@kindling/tensor/internal";
import type { Slot, Slots, Totals } from "./definition.ts";
import { times } from "./numbers.ts";

/** The most tensors that one `cat` joins, which keeps its plan small. */
const FAN_IN = 16;

/** The states that a metric has accumulated on a device. */
export class Accumulator {
  /** For each state that has data, its tensor; or for a list, its pieces. */
  readonly tensors = new Map<string, Tensor[]>();
  readonly slots: Slots;
  /** The metrics that share it. */
  owners = 0;

  constructor(slots: Slots) {
    this.slots = slots;
  }

  get isEmpty(): boolean {
    return this.tensors.size === 0;
  }

  get device(): Device | undefined {
    const [first] = this.tensors.values();
    return first?.[0].device;
  }

  /** Throws unless `add` would take `state`. */
  assertTakes(name: string, state: Tensor): void {
    const held = this.tensors.get(name)?.[0];
    if (held && this.#slot(name).reducer.merge && held.numel() !== state.numel()) {
      throw new RangeError("the number of outputs differs from that of earlier batches");
    }
  }

  /** Merges in a state of the same form. Call it in a scope. */
  add(name: string, state: Tensor): void {
    const { reducer, size } = this.#slot(name);
    if (!reducer.merge) {
      this.#append(name, state.detach());
      return;
    }
    // An upload is not an op, so the first update of a compiled step has the same plan as later ones.
    const held =
      this.tensors.get(name)?.[0] ??
      this.#append(name, tensor(blank(reducer, state.numel()), { device: state.device }));
    held.assign(reducer.merge(held, state, size));
  }

  /** Every tensor with the name of its state. */
  entries(): [name: string, state: Tensor][] {
    return [...this.tensors].flatMap(([name, held]) => held.map((state): [string, Tensor] => [name, state]));
  }

  /** A state as one tensor, which later updates do not change. It has no elements if the state has no data. */
  snapshot(name: string, device: Device): Tensor {
    const held = this.tensors.get(name);
    return held ? scope(() => joined(held).detach()) : tensor([], { dtype: this.#slot(name).reducer.dtype, device });
  }

  /** Reads each state as it is now, in the order of the slots. */
  read(): Promise<TensorData[]> {
    const readState = async ([name, { reducer }]: [string, Slot]): Promise<TensorData> => {
      const pieces = await Promise.all((this.tensors.get(name) ?? []).map((piece) => piece.data()));
      const all = blank(
        reducer,
        pieces.reduce((length, piece) => length + piece.length, 0),
      );
      let offset = 0;
      for (const piece of pieces) {
        all.set(piece, offset);
        offset += piece.length;
      }
      return all;
    };
    return Promise.all([...this.slots].map(readState));
  }

  /** What `read` gave, as `finish` takes it. */
  decode(states: readonly TensorData[]): Totals {
    const entries = [...this.slots].map(([name, { reducer, size }], i) => {
      const state = states[i].length > 0 || !reducer.merge ? states[i] : blank(reducer, reducer.length(size));
      return [name, reducer.decode(state)];
    });
    return Object.fromEntries(entries);
  }

  dispose(): void {
    for (const [, state] of this.entries()) state.dispose();
  }

  #append(name: string, piece: Tensor): Tensor {
    const pieces = this.tensors.get(name) ?? [];
    pieces.push(piece.keep());
    this.tensors.set(name, pieces);
    onRollback(() => {
      pieces.splice(pieces.lastIndexOf(piece), 1);
      if (pieces.length === 0) this.tensors.delete(name);
      piece.dispose();
    });
    return piece;
  }

  #slot(name: string): Slot {
    return this.slots.get(name) as Slot;
  }
}

function blank({ dtype, identity }: Slot["reducer"], length: number): TensorData {
  return new (dtype === "int32" ? Int32Array : Float32Array)(length).fill(identity);
}

function joined(pieces: readonly Tensor[]): Tensor {
  if (pieces.length === 1) return pieces[0];
  return joined(times(Math.ceil(pieces.length / FAN_IN), (i) => cat(pieces.slice(i * FAN_IN, (i + 1) * FAN_IN))));
}
