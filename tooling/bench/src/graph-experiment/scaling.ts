import { compile, explain, nn, optim, randn, type Tensor } from "kindling";

export interface Scaling {
  graph: string;
  nodes: number;
  /** The first call, less a later one: the compiler's share. */
  ms: number;
}

/** Each makes a step whose size grows with `depth`, on tensors too small to take any time. */
const GRAPHS: Record<string, (depth: number) => () => unknown> = {
  chain(depth: number): () => Tensor {
    const x = randn([8]);
    return (): Tensor => {
      let y = x;
      for (let i = 0; i < 50 * depth; i++) y = y.mul(0.5).add(x);
      return y;
    };
  },
  training(depth: number): () => void {
    const layers = Array.from({ length: depth }, () => [new nn.Linear(8, 8), new nn.LayerNorm(8), new nn.ReLU()]);
    const model = new nn.Sequential(...layers.flat());
    const optimizer = new optim.Adam(model.parameters());
    const x = randn([4, 8]);
    return (): void => {
      optimizer.zeroGrad();
      model.forward(x).square().mean().backward();
      optimizer.step();
    };
  },
};

/** The first depth only warms up the JavaScript engine and the kernel cache. */
const DEPTHS = [99, 100, 1000];

export function measureScaling(): Scaling[] {
  return Object.entries(GRAPHS).flatMap(([graph, build]): Scaling[] =>
    DEPTHS.map((depth: number): Scaling => {
      const step = compile(build(depth));
      const [first, , warm] = [time(step), time(step), time(step)];
      return { graph, nodes: explain(step).plans[0].nodes, ms: first - warm };
    }).slice(1),
  );
}

function time(run: () => unknown): number {
  const start = performance.now();
  run();
  return performance.now() - start;
}
