import { stack, type Tensor } from "@kindling/tensor";
import type { Value } from "../known.ts";
import type { Node } from "../node.ts";
import { type Operators, type Run, range } from "./operator.ts";

/** Runs a node's body once. An operator with a body is given this before its inputs. */
export type RunBody = (inputs: readonly Value[]) => Value[];

/** The inputs are a state and then sequences, and so are the outputs. */
function scan(node: Node): (body: RunBody, ...inputs: Tensor[]) => Value[] {
  const stateCount = node.inputs.length - node.int("num_scan_inputs");
  const fits = node.body?.inputs === node.inputs.length && node.body.outputs === node.outputs.length;
  if (node.opset < 9) throw new Error("before opset 9");
  if (!fits || stateCount < 0 || stateCount >= node.inputs.length) throw new Error("without a body that fits it");
  const [inputAxes, outputAxes, readsBackward, writesBackward] = [
    node.ints("scan_input_axes", []),
    node.ints("scan_output_axes", []),
    node.ints("scan_input_directions", []),
    node.ints("scan_output_directions", []),
  ];
  return (body, ...inputs) => {
    const sequences = inputs.slice(stateCount).map((x, i) => inOrder(x.unbind(inputAxes[i] ?? 0), readsBackward[i]));
    const [{ length }] = sequences;
    if (sequences.some((each) => each.length !== length)) throw new Error("its sequences differ in length");
    let state: Value[] = inputs.slice(0, stateCount);
    const emitted = range(stateCount, node.outputs.length).map((): Tensor[] => []);
    for (let time = 0; time < length; time++) {
      const results = body([...state, ...sequences.map((each) => each[time])]);
      state = results.slice(0, stateCount);
      for (const [i, list] of emitted.entries()) list.push(node.tensor(results[stateCount + i]));
    }
    // The body may give a value from around it, which is not this node's to free.
    const last = state.map((value) => node.tensor(value).clone());
    return [...last, ...emitted.map((list, i) => stack(inOrder(list, writesBackward[i]), outputAxes[i] ?? 0))];
  };
}

function inOrder(steps: Tensor[], isBackward = 0): Tensor[] {
  return isBackward ? steps.toReversed() : steps;
}

export const SCAN: Operators = {
  Scan: { slots: ["tensor", "tensor*"], build: (node) => scan(node) as Run, outputs: Infinity },
};
