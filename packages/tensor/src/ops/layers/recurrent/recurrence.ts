import { t } from "@kindling/dispatch";
import { type Expr, sameNumbers } from "@kindling/graph";
import { context } from "../../../core/context.ts";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { coordinate, Formula, map, structural } from "../../../primitives/map.ts";
import { hasKernels } from "../../../primitives/specialised.ts";
import { where } from "../../elementwise/where.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { cat } from "../../shape/join.ts";
import { assertParameters } from "../arguments.ts";
import { CELLS, type CellName, type CellWeights } from "./cells.ts";
import { stepByStep } from "./composite.ts";
import { allSteps } from "./fused.ts";

/** The steps of a longer sequence go in spans of this many hidden values, which bounds what inference keeps of them. */
const SPAN_ELEMENTS = 2 ** 21;

/**
 * One direction of one layer of `nn.RNN`, `nn.LSTM` or `nn.GRU`, over `[length, batch, features]`. `state` is `[h]`, or
 * `[h, c]` for `"lstm"`, each `[batch, hidden]`. It gives every step's output and then the last state. Steps past a
 * row's entry in `lengths` are skipped, and give zeros.
 */
export const recurrence = op("recurrence", {
  args: [
    input,
    t.list(tensorType).arg("state"),
    tensorType.arg("weightIh"),
    tensorType.arg("weightHh"),
    tensorType.optional("biasIh"),
    tensorType.optional("biasHh"),
  ],
  options: {
    cell: t.literal("tanh", "relu", "lstm", "gru").default("tanh"),
    reverse: t.boolean.default(false),
    lengths: t.nullable(tensorType).default(null),
  },
  returns: t.list(tensorType),
  meta: { category: "recurrent" },
}).implement((x, start, weightIh, weightHh, biasIh, biasHh, { cell, reverse, lengths }) => {
  assertShapes(x, start, { weightIh, weightHh, biasIh, biasHh }, cell);
  const isLive = lengths && liveSteps(lengths, x);
  // Padding may hold anything, and would reach the weights' gradients if it were NaN.
  const sequence = isLive ? where(isLive, x, 0) : x;
  const span = Math.ceil(SPAN_ELEMENTS / (start[0].numel() || 1));
  const spansOf = (steps: Tensor): Tensor[] => (x.shape[0] > span ? steps.split(span) : [steps]);
  const [spans, masks] = [[...spansOf(sequence).entries()], isLive && spansOf(isLive)];
  const isFused = !context.batch && hasKernels(x);
  const outputs: Tensor[] = [];
  let state = start;
  for (const [i, steps] of reverse ? spans.toReversed() : spans) {
    const inputs = [steps, masks?.[i] ?? null, weightIh, weightHh, biasIh, biasHh, ...state] as const;
    [outputs[i], ...state] = (isFused ? allSteps : stepByStep)(inputs, { cell: CELLS[cell], reverse });
  }
  const output = outputs.length === 1 ? outputs[0] : cat(outputs);
  return [isLive ? where(isLive, output, 0) : output, ...state];
});

function assertShapes(x: Tensor, state: readonly Tensor[], weights: CellWeights, name: CellName): void {
  const { gates, state: names } = CELLS[name];
  assertFloat({ input: x });
  if (x.ndim !== 3 || x.shape[0] === 0) {
    throw opError(`the input must have shape [length, batch, features], with some steps, not ${formatShape(x.shape)}`);
  }
  if (state.length !== names.length) throw opError(`the state of "${name}" must be [${names.join(", ")}]`);
  const [[, batch, features], hidden] = [x.shape, weights.weightHh.shape.at(-1) ?? 0];
  const reason = (): string => `for "${name}" of size ${hidden} and an input of shape ${formatShape(x.shape)}`;
  const { weightIh, weightHh, biasIh, biasHh } = weights;
  assertParameters({ weightHh }, [gates * hidden, hidden], reason);
  assertParameters({ weightIh }, [gates * hidden, features], reason);
  assertParameters({ biasIh, biasHh }, [gates * hidden], reason);
  for (const [i, part] of state.entries()) assertParameters({ [names[i]]: part }, [batch, hidden], reason);
}

const badLength = (length: number, most: number): string =>
  `each of the lengths must be from 1 to the input's ${most} steps, not ${length}`;
const checkedLength = new Formula(
  (length: Expr, most: Expr): Expr => length.guard(length.ge(1).and(length.le(most)), badLength, most),
);
const isBefore = new Formula((time: Expr, length: Expr): Expr => time.lt(length));

function liveSteps(lengths: Tensor, { shape: [count, batch] }: Tensor): Tensor {
  if (lengths.dtype !== "int32") {
    throw opError(`lengths must be int32, not ${lengths.dtype}. Convert it with to("int32").`, TypeError);
  }
  if (!sameNumbers(lengths.shape, [batch])) {
    throw opError(`lengths has shape ${formatShape(lengths.shape)}, but must have [${batch}]: one for each sequence`);
  }
  const checked = map(checkedLength, [lengths, structural(count)]);
  return map(isBefore, [coordinate([count, batch, 1], 0), checked.unsqueeze(1)]);
}
