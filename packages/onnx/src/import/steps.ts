import { quote } from "@kindling/io/internal";
import { elementType } from "./element-types.ts";
import { type Body, type Graph, type GraphNode, namesUsedBy } from "./graph.ts";
import { Node, type Setting } from "./node.ts";
import { type Kind, kindsFor, type Run } from "./operators/operator.ts";
import { OPERATORS } from "./operators/table.ts";

/** A node that is ready to run. */
export interface Step extends Omit<GraphNode, "attributes" | "body"> {
  readonly body?: Body<Step>;
  readonly node: Node;
  /** How the operator takes each input. */
  readonly kinds: readonly Kind[];
  readonly run: Run;
  /** The values that no later step needs. */
  readonly frees: string[];
}

/** Builds every node's operator, or throws one error that lists all that is not supported. */
export function stepsOf(graph: Graph, setting: Setting): Step[] {
  const problems = new Set<string>();
  const attempt = <R>(subject: string, work: () => R): R[] => {
    try {
      return [work()];
    } catch (error) {
      problems.add(`${subject.slice(0, 100)} ${(error as Error).message}`.trim());
      return [];
    }
  };
  const build = ({ nodes, outputs }: Pick<Graph, "nodes" | "outputs">): Step[] => {
    const steps = nodes.flatMap((node) => {
      const body = node.body && { ...node.body, nodes: build(node.body) };
      return attempt(node.opType, () => ({ ...stepOf(node, setting), body }));
    });
    const needed = new Set(outputs);
    for (const step of steps.toReversed()) {
      for (const name of namesUsedBy(step)) if (!needed.has(name) && needed.add(name)) step.frees.push(name);
    }
    return steps;
  };
  const steps = build(graph);
  for (const { tensor } of graph.constants.values()) attempt("constants", () => elementType(tensor.dataType));
  for (const { name, type } of graph.inputs) {
    attempt(`the input ${quote(name)}`, () => {
      if (!type?.tensorType) throw new Error("which is not a tensor");
      elementType(type.tensorType.elemType);
    });
  }
  if (problems.size > 0) {
    const listed = [...problems].sort().slice(0, 300).join("\n  ");
    throw new Error(`the model has what is not supported. The option outputs can leave a part out.\n  ${listed}`);
  }
  return steps;
}

/** Each step, after those of its body. */
export function withBodies(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => [...withBodies(step.body?.nodes ?? []), step]);
}

function stepOf(source: GraphNode, setting: Setting): Step {
  const operator = OPERATORS.get(source.opType);
  if (!operator) throw new Error(source.opType === "Constant" ? "of text, or sparse" : "");
  const node = new Node(source, setting);
  const kinds = kindsFor(operator, node.inputs);
  const run = operator.build(node);
  node.assertAllRead();
  const { outputs = 1 } = operator;
  if (node.outputs.includes(true, outputs)) throw new Error(`with more than ${outputs} of its outputs in use`);
  // Attributes are views of the file's bytes, which they would keep alive.
  const { attributes: _, body: __, ...rest } = source;
  return { ...rest, node, kinds, run, frees: [] };
}

/** Finds the values that the host must know, such as shapes and axes, and marks the nodes that give them. */
export function markReads(graph: Graph, steps: readonly Step[]): Set<string> {
  const fromData = new Set([
    ...graph.inputs.map(({ name }) => name),
    ...steps.flatMap(({ body }) => body?.inputs ?? []),
  ]);
  const sourcesOf = ({ inputs, kinds }: Step): string[] => inputs.filter((_, i) => kinds[i] !== "outline");
  for (const step of steps) {
    if (sourcesOf(step).some((name) => fromData.has(name)))
      for (const name of step.outputs) if (name) fromData.add(name);
  }
  const read = new Set<string>();
  for (const step of steps.toReversed()) {
    const { node, inputs, outputs, kinds, guard } = step;
    node.isRead = outputs.some((name) => name && read.has(name) && !fromData.has(name));
    for (const name of node.isRead ? sourcesOf(step) : []) read.add(name);
    for (const [i, name] of inputs.entries()) if (kinds[i] === "numbers" || kinds[i] === "known") read.add(name);
    if (guard) read.add(guard[0]);
  }
  return read;
}
