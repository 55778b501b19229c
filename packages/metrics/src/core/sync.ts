import { type Communicator, compile, type Device, type TensorData, tensor } from "@kindling/tensor";
import { Accumulator } from "./accumulator.ts";
import { total } from "./numbers.ts";

export interface Reading {
  readonly updateCount: number;
  readonly states: readonly TensorData[];
}

const lastExchange = new WeakMap<Communicator, Promise<unknown>>();

/**
 * Merges the readings of all processes, in rank order, and leaves the local state alone. Exchanges happen in the order
 * of the calls, however long each read takes, so that concurrent `compute`s pair up across processes.
 */
export async function acrossProcesses(
  communicator: Communicator,
  local: Promise<Reading>,
  { slots }: Accumulator,
  device: Device,
): Promise<Reading> {
  const exchange = Promise.allSettled([local, lastExchange.get(communicator)]).then(async () =>
    communicator.allGather(pack(await local)),
  );
  lastExchange.set(communicator, Promise.allSettled([exchange]).then(Boolean));
  const messages = await exchange;
  const merged = new Accumulator(slots);
  try {
    for (const message of messages) compile(addMessage)(merged, message, device);
    return { updateCount: total(messages.map(([updateCount]) => updateCount)), states: await merged.read() };
  } finally {
    merged.dispose();
  }
}

/** The update count, then each state's length and elements. */
function pack({ updateCount, states }: Reading): Float64Array {
  const message = new Float64Array(1 + total(states.map(({ length }) => 1 + length)));
  message[0] = updateCount;
  let at = 1;
  for (const state of states) {
    message[at++] = state.length;
    message.set(state, at);
    at += state.length;
  }
  return message;
}

function addMessage(merged: Accumulator, message: Float64Array, device: Device): void {
  let at = 1;
  for (const [name, { reducer }] of merged.slots) {
    const length = message[at++];
    if (length > 0) {
      const state = tensor(message.subarray(at, at + length), { dtype: reducer.dtype, device });
      merged.assertTakes(name, state);
      merged.add(name, state);
    }
    at += length;
  }
  if (at !== message.length) throw new Error("the processes are not computing the same metrics in the same order");
}
