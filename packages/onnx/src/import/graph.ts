import { quote } from "@kindling/io/internal";
import { ATTRIBUTE_TYPES, type Proto } from "../format/schema.ts";
import { codeOf } from "../format/tensors.ts";

/** A node whose values have names that are unique in the whole model. An empty name is a value that is left out. */
export interface GraphNode {
  readonly opType: string;
  readonly name: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: readonly Proto<"Attribute">[];
  /** For a node in a branch of an If: it runs only if this value is there, and is this. */
  readonly guard?: readonly [condition: string, is: boolean];
  readonly body?: Body<GraphNode>;
}

/** What a Scan runs again and again. It may also read the values around it. */
export interface Body<Item> {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly nodes: readonly Item[];
}

export interface Constant {
  readonly tensor: Proto<"Tensor">;
  readonly isInitializer: boolean;
}

/** One list of nodes, with the branches in line, and with only what the outputs need. */
export interface Graph {
  readonly inputs: readonly Proto<"ValueInfo">[];
  readonly outputs: readonly string[];
  readonly constants: ReadonlyMap<string, Constant>;
  readonly nodes: readonly GraphNode[];
}

const MAX_DIMENSIONS = 32;

/** The opset in which an operator's attributes became its next inputs, and those attributes. */
const BECAME_INPUTS = new Map<string, readonly [opset: number, ...attributes: string[]]>([
  ["Slice", [10, "starts", "ends", "axes"]],
  ["TopK", [10, "k"]],
  ["Clip", [11, "min", "max"]],
  ["Pad", [11, "pads", "value"]],
  ["Dropout", [12, "ratio"]],
  ["Split", [13, "split"]],
  ...["Squeeze", "Unsqueeze", "ReduceSum"].map((name) => [name, [13, "axes"]] as const),
  ...["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "SumSquare"].map(
    (name) => [`Reduce${name}`, [18, "axes"]] as const,
  ),
]);

export function isDefaultDomain(domain: string): boolean {
  return domain === "" || domain === "ai.onnx";
}

export function readGraph(root: Proto<"Graph">, opset: number, wanted?: readonly string[]): Graph {
  const constants = new Map<string, Constant>();
  const nodes: GraphNode[] = [];
  const taken = new Set<string>();
  const unique = (name: string): string => {
    let result = name;
    while (taken.has(result)) result += `:${taken.size}`;
    taken.add(result);
    return result;
  };
  const addConstant = (name: string, tensor: Proto<"Tensor">, isInitializer: boolean): string => {
    if (tensor.dims.length > MAX_DIMENSIONS || tensor.dims.some((size) => size < 0 || size >= 2 ** 31)) {
      throw new Error(`tensor ${quote(name)}: a shape is at most ${MAX_DIMENSIONS} numbers from 0 to 2^31 - 1`);
    }
    constants.set(name, { tensor, isInitializer });
    return name;
  };

  const scopeOf = (graph: Proto<"Graph">, outer?: Scope): Scope => {
    const scope = new Scope(unique, outer);
    for (const tensor of graph.initializer) addConstant(scope.define(tensor.name), tensor, true);
    return scope;
  };

  const addNode = (node: Proto<"Node">, scope: Scope, guard?: GraphNode["guard"]): void => {
    const opType = isDefaultDomain(node.domain) ? node.opType : `${node.domain}.${node.opType}`;
    const name = node.name || (node.output[0] ?? "");
    const user = `node ${quote(name)}`;
    const inputs = node.input.map((input) => input && scope.find(input, user));
    let attributes = node.attribute;

    const value = opType === "Constant" && attributes.length === 1 ? tensorIn(attributes[0]) : null;
    // Exporters write equal weights once, with an Identity for each of the others. They must not train as one.
    const copied = opType === "Identity" ? constants.get(inputs[0]) : undefined;
    const constant = value ? { tensor: value, isInitializer: false } : copied;
    if (constant && node.output.length === 1) {
      addConstant(scope.define(node.output[0]), constant.tensor, constant.isInitializer);
      return;
    }

    const [since = 0, ...former] = BECAME_INPUTS.get(opType) ?? [];
    for (const key of opset < since ? former : []) {
      const tensor = tensorIn(attributes.find((each) => each.name === key));
      inputs.push(tensor ? addConstant(unique(`${name}.${key}`), tensor, false) : "");
      if (tensor) attributes = attributes.filter((each) => each.name !== key);
    }

    if (opType === "If" && inputs.length === 1) {
      // A copy, which is there only if this node's own branch runs.
      const condition = unique(`${name}.condition`);
      nodes.push({ opType: "Identity", name, inputs: [inputs[0]], outputs: [condition], attributes: [], guard });
      for (const key of ["then_branch", "else_branch"]) {
        const branch = attributes.find((each) => each.name === key)?.g;
        if (branch?.output.length !== node.output.length) throw new Error(`${user} has no valid ${key}`);
        const inner = scopeOf(branch, scope);
        for (const each of branch.node) addNode(each, inner, [condition, key === "then_branch"]);
        for (const output of branch.output) inputs.push(inner.find(output.name, user));
        attributes = attributes.filter((each) => each.name !== key);
      }
    }
    const repeated = opType === "Scan" ? attributes.find((each) => each.name === "body")?.g : null;
    const body = repeated ? bodyOf(repeated, scopeOf(repeated, scope), user) : undefined;
    if (body) attributes = attributes.filter((each) => each.name !== "body");
    const outputs = node.output.map((output) => output && scope.define(output));
    nodes.push({ opType, name, inputs, outputs, attributes, guard, body });
  };

  const bodyOf = (graph: Proto<"Graph">, scope: Scope, user: string): Body<GraphNode> => {
    const [inputs, start] = [graph.input.map(({ name }) => scope.define(name)), nodes.length];
    for (const each of graph.node) addNode(each, scope);
    return { inputs, outputs: graph.output.map(({ name }) => scope.find(name, user)), nodes: nodes.splice(start) };
  };

  const scope = scopeOf(root);
  // Older files list their initialisers as inputs too.
  const inputs = root.input.filter(({ name }) => !constants.has(name));
  for (const { name } of inputs) scope.define(name);
  // The main graph's values keep their names, whatever a branch calls its own.
  scope.reserve(root.node.flatMap((node) => node.output));
  for (const node of root.node) addNode(node, scope);
  const outputs = (wanted ?? root.output.map(({ name }) => name)).map((name) => scope.find(name, "the result"));
  if (outputs.length === 0) throw new Error("its graph has no outputs");
  return withOwnStatistics(pruned({ inputs, outputs, constants, nodes }), unique);
}

/** The names of one graph, which also sees those of the graphs around it. */
class Scope {
  readonly #names = new Map<string, string>();
  readonly #reserved = new Map<string, string>();
  readonly #unique: (name: string) => string;
  readonly #outer?: Scope;

  constructor(unique: (name: string) => string, outer?: Scope) {
    this.#unique = unique;
    this.#outer = outer;
  }

  reserve(names: readonly string[]): void {
    for (const name of names) this.#reserved.set(name, this.#unique(name));
  }

  define(name: string): string {
    if (!name || this.#names.has(name)) throw new Error(`the name ${quote(name)} is empty, or is given to two values`);
    const unique = this.#reserved.get(name) ?? this.#unique(name);
    this.#names.set(name, unique);
    return unique;
  }

  find(name: string, user: string): string {
    const found = this.#names.get(name) ?? this.#outer?.find(name, user);
    if (found === undefined) throw new Error(`${user} needs ${quote(name)}, which nothing before it gives`);
    return found;
  }
}

type Reader = Pick<GraphNode, "inputs" | "guard"> & { readonly body?: Body<Reader> };

export function namesUsedBy({ inputs, guard, body }: Reader): readonly string[] {
  return [
    ...inputs,
    ...(guard ? [guard[0]] : []),
    ...(body ? [...body.outputs, ...body.nodes.flatMap(namesUsedBy)] : []),
  ];
}

function pruned(graph: Graph): Graph {
  const used = new Set(graph.outputs);
  const nodes: GraphNode[] = [];
  for (const node of graph.nodes.toReversed()) {
    const outputs = node.outputs.map((name) => (used.has(name) ? name : ""));
    if (!outputs.some(Boolean)) continue;
    nodes.push({ ...node, outputs });
    for (const name of namesUsedBy(node)) used.add(name);
  }
  return {
    inputs: graph.inputs.filter(({ name }) => used.has(name)),
    outputs: graph.outputs,
    constants: new Map([...graph.constants].filter(([name]) => used.has(name))),
    nodes: nodes.reverse(),
  };
}

/** Training changes a batch norm's statistics, so they cannot share an initialiser that merely started out equal. */
function withOwnStatistics(graph: Graph, unique: (name: string) => string): Graph {
  const constants = new Map(graph.constants);
  const uses = new Map<string, number>();
  for (const { inputs } of graph.nodes) for (const name of inputs) uses.set(name, (uses.get(name) ?? 0) + 1);
  const own = (name: string, i: number): string => {
    const [constant, count = 0] = [constants.get(name), uses.get(name)];
    if (i < 3 || !constant || count < 2) return name;
    const copy = unique(name);
    constants.set(copy, constant);
    uses.set(name, count - 1);
    return copy;
  };
  const nodes = graph.nodes.map((node) =>
    node.opType === "BatchNormalization" ? { ...node, inputs: node.inputs.map(own) } : node,
  );
  return { ...graph, constants, nodes };
}

/** An attribute's numbers as a tensor. Null if it holds anything else. */
function tensorIn(attribute: Proto<"Attribute"> | undefined): Proto<"Tensor"> | null {
  if (!attribute) return null;
  const { type, t, f, i, floats, ints } = attribute;
  const listed = (floatData: number[], int64Data: bigint[], isScalar: boolean): Proto<"Tensor"> => ({
    ...{ name: "", docString: "", rawData: new Uint8Array(0), externalData: [], dataLocation: 0 },
    ...{ floatData, int64Data, int32Data: [], doubleData: [], uint64Data: [] },
    dataType: codeOf(type === ATTRIBUTE_TYPES.f || type === ATTRIBUTE_TYPES.floats ? "float32" : "int64"),
    dims: isScalar ? [] : [BigInt(floatData.length + int64Data.length)],
  });
  if (type === ATTRIBUTE_TYPES.f) return listed([f], [], true);
  if (type === ATTRIBUTE_TYPES.i) return listed([], [i], true);
  if (type === ATTRIBUTE_TYPES.floats) return listed(floats, [], false);
  if (type === ATTRIBUTE_TYPES.ints) return listed([], ints, false);
  return t ?? null;
}
