import * as nn from "@kindling/nn";
import { scaledDotProductAttention, type Tensor } from "@kindling/tensor";
import { buildLayer } from "./layers.ts";

export interface LayerSpec {
  readonly name: string;
  readonly type: string;
  readonly options?: Record<string, unknown>;
  readonly layers?: LayerSpec[];
}

class Residual extends nn.Sequential {
  override forward(input: Tensor): Tensor {
    return input.add(super.forward(input));
  }
}

class AddPositions extends nn.Embedding {
  override forward(input: Tensor): Tensor {
    return input.add(this.weight.narrow(0, 0, input.shape[1]));
  }
}

class CausalAttention extends nn.Module {
  readonly numHeads: number;

  constructor(numHeads: number) {
    super();
    this.numHeads = numHeads;
  }

  forward(input: Tensor): Tensor {
    const [batch, length] = input.shape;
    const toHeads = (part: Tensor): Tensor => part.reshape([batch, length, this.numHeads, -1]).transpose(1, 2);
    const [query, key, value] = input.chunk(3, { dim: -1 }).map(toHeads);
    const attended = scaledDotProductAttention(query, key, value, null, { isCausal: true });
    return attended.transpose(1, 2).reshape([batch, length, -1]);
  }
}

/** `tied` maps the name of a parameter to that of the one it shares. */
export function buildNetwork(layers: LayerSpec[], tied: Readonly<Record<string, string>>): nn.Sequential {
  const network = new nn.Sequential(byName(layers));
  const modules = new Map(network.namedModules());
  const parameters = new Map(network.namedParameters());
  for (const [name, shared] of Object.entries(tied)) {
    const dot = name.lastIndexOf(".");
    const owner = modules.get(name.slice(0, dot));
    if (!owner || !parameters.has(shared)) throw new Error(`cannot tie ${name} to ${shared}`);
    Reflect.set(owner, name.slice(dot + 1), parameters.get(shared));
  }
  return network;
}

function byName(layers: LayerSpec[]): Record<string, nn.UnaryModule> {
  return Object.fromEntries(layers.map((layer) => [layer.name, build(layer)]));
}

function build({ type, options = {}, layers = [] }: LayerSpec): nn.UnaryModule {
  if (type === "Residual") return new Residual(byName(layers));
  if (type === "AddPositions") return new AddPositions(Number(options.numEmbeddings), Number(options.embeddingDim));
  if (type === "CausalAttention") return new CausalAttention(Number(options.numHeads));
  return buildLayer(type, options) as nn.UnaryModule;
}
