import { Script, type View } from "@kindling/graph";
import { within } from "../core/context.ts";
import type { Slot } from "../core/memos.ts";
import { sameItems } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { newTrace, onlyRecorded } from "../core/trace.ts";
import type { GraphNode } from "./node.ts";
import type { OpNode, StretchMemo } from "./op-node.ts";

/** A node on the way of a backward pass. */
export interface Stop {
  readonly node: GraphNode;
  /** Stops are numbered from the oldest, and visited from the newest. */
  readonly place: number;
  /** For each input, the stop that wants its gradient. */
  readonly next: readonly (Stop | null | undefined)[];
  /** For each output, the sum so far of the gradients that have reached it. The pass owns these handles. */
  readonly sums: (Tensor | undefined)[];
}

export function dropSums({ sums }: Stop): void {
  while (sums.length > 0) sums.pop()?.dispose();
}

/**
 * Visits stops whose calls are those of an earlier step. If they are also joined as they were then, and are given
 * values and gradients of the same layouts, it repeats the primitives that their rules recorded then.
 */
export function visitStretch(stops: readonly Stop[], retainGraph: boolean, visit: (stop: Stop) => void): void {
  const last = stops[stops.length - 1].place;
  const form: unknown[] = [retainGraph];
  const sources: (View | null)[] = [];
  const exits: { readonly stop: Stop; readonly index: number }[] = [];
  for (let i = 0; i < stops.length; i++) {
    const { node, place, next, sums } = stops[i];
    const { call, saved, inputs } = node as OpNode;
    form.push(call, saved === null, next.length);
    for (let j = 0; saved && j < saved.length; j++) sources.push(saved[j]?.view ?? null);
    for (let j = 0; j < call.outputs.length; j++) sources.push(sums[j]?.cell.view ?? null);
    for (let j = 0; j < next.length; j++) {
      const stop = next[j];
      const index = inputs[j]?.index ?? 0;
      form.push(stop ? place - stop.place : 0, index);
      if (!stop || stop.place >= last) continue;
      exits.push({ stop, index });
      sources.push(stop.sums[index]?.cell.view ?? null);
    }
  }

  const slot = (stops[0].node as OpNode).call.slot as Slot<StretchMemo>;
  const { memo } = slot;
  const storages = memo && sameItems(memo.form, form) && memo.script.bind(sources);
  if (storages) {
    slot.misses = 0;
    const results = memo.script.play(storages);
    for (let i = 0; i < exits.length; i++) {
      const { stop, index } = exits[i];
      const view = results[i];
      const previous = stop.sums[index];
      if (view) stop.sums[index] = Tensor.owned(view, stop.node.dtypeOf(index));
      previous?.dispose();
    }
    for (let i = 0; i < stops.length; i++) {
      dropSums(stops[i]);
      if (memo.frees[i]) stops[i].node.freeValues();
    }
    return;
  }

  const stream = sources.find(Boolean)?.storage.stream;
  if (!stream || !slot.isDue()) {
    stops.forEach(visit);
    return;
  }
  const [first, trace] = [stream.buffered, newTrace()];
  within("trace", trace, () => stops.forEach(visit));
  const results = exits.map(({ stop, index }) => stop.sums[index]?.cell.view ?? null);
  const script = new Script(stream, first, { sources, results });
  const frees = stops.map(({ node }) => (node as OpNode).saved === null);
  if (script.isClosed && onlyRecorded(trace, [])) slot.memo = { form, script, frees };
}
