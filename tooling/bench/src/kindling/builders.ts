import {
  compile,
  fft,
  gelu,
  grad,
  linalg,
  linearCrossEntropy,
  nn,
  noGrad,
  optim,
  type Precision,
  randint,
  randn,
  replay,
  scaledDotProductAttention,
  scope,
  synchronize,
  type Tensor,
  vmap,
} from "kindling";
import type { Builders, Job } from "../library.ts";
import { CLASSES, IMAGENET_CLASSES, type Sizes, type TransformerSize } from "../workloads.ts";
import {
  cnn,
  Gpt,
  type Model,
  mlp,
  mnasnet,
  RecurrentClassifier,
  resnet18,
  separable,
  smallCnn,
  TextEncoder,
} from "./models/index.ts";

/** BERT's rate for fine-tuning. At Adam's default, its loss rises at first. */
const ENCODER_LR = 2e-5;

interface Mode {
  readonly precision: Precision;
  readonly wrap: typeof compile;
}

async function job(run: () => Tensor, { returnsLoss }: { returnsLoss: boolean }): Promise<Job> {
  await synchronize();
  let latest: Tensor | undefined;
  return {
    step(): void {
      latest?.dispose();
      latest = run();
    },
    async finish(): Promise<number | undefined> {
      const [loss] = await Promise.all([returnsLoss ? latest?.item() : undefined, synchronize()]);
      return loss === undefined ? undefined : Number(loss);
    },
  };
}

function op(shapes: number[][], f: (...inputs: Tensor[]) => Tensor): Promise<Job> {
  const inputs = shapes.map((shape: number[]): Tensor => randn(shape));
  return job((): Tensor => f(...inputs), { returnsLoss: false });
}

type Batch = readonly [x: Tensor, y: Tensor];

function inTurns(batches: readonly Batch[], step: (...batch: Batch) => Tensor): () => Tensor {
  let steps = 0;
  return (): Tensor => step(...batches[steps++ % batches.length]);
}

/** The context, and as many shorter lengths as are asked for, in a scrambled order. */
function lengthsOf({ context, lengths = 1 }: TransformerSize): number[] {
  const scramble = (i: number): number => (i * Math.SQRT2 + 0.5) % 1;
  return Array.from({ length: lengths }, (_, i) => context - i).sort((a, b) => scramble(a) - scramble(b));
}

function train(model: Model, batches: readonly Batch[], { precision, wrap }: Mode, lr: number = 1e-3): Promise<Job> {
  const optimizer = new optim.Adam(model.parameters(), { lr });
  const scaler = new optim.GradScaler({ enabled: precision === "mixed-float16" });
  const step = (x: Tensor, y: Tensor): Tensor => {
    optimizer.zeroGrad();
    const loss = nn.crossEntropy(model.forward(x), y);
    scaler.scale(loss).backward();
    scaler.step(optimizer);
    scaler.update();
    return loss;
  };
  return job(inTurns(batches, wrap(step, { precision })), { returnsLoss: true });
}

function infer(model: Model, batches: readonly Batch[], { precision, wrap }: Mode): Promise<Job> {
  model.eval();
  const forward = wrap((input: Tensor): Tensor => noGrad((): Tensor => model.forward(input)), { precision });
  return job(inTurns(batches, forward), { returnsLoss: false });
}

/** The gradients are kept until the next step, as an optimizer would need them. */
function gradients(shapes: number[][], loss: (...inputs: Tensor[]) => Tensor, precision: Precision): Promise<Job> {
  const inputs = shapes.map((shape: number[]): Tensor => randn(shape, { requiresGrad: true }));
  const step = (): Tensor => {
    for (const input of inputs) input.grad = null;
    const value = loss(...inputs);
    value.backward();
    return value;
  };
  return job(compile(step, { precision }), { returnsLoss: false });
}

async function sampleGradients({ rows, each }: Sizes["gradients"]): Promise<Job> {
  const model = smallCnn();
  const parameters = [...model.parameters()];
  const ofBatch = (x: Tensor, y: Tensor): Tensor[] => grad(nn.crossEntropy(model.forward(x), y), parameters);
  const step = each
    ? vmap((x: Tensor, y: Tensor): Tensor[] => ofBatch(x.unsqueeze(0), y.unsqueeze(0)))
    : compile(ofBatch);
  const [images, labels] = [randn([rows, 1, 28, 28]), randint(CLASSES, [rows])];
  return job((): Tensor => scope((): Tensor => step(images, labels)[0]), { returnsLoss: false });
}

function causal(query: Tensor, key: Tensor, value: Tensor): Tensor {
  return scaledDotProductAttention(query, key, value, { isCausal: true }).square().sum();
}

function addChain(x: Tensor, y: Tensor, count: number): Tensor {
  return scope((): Tensor => {
    let sum = x;
    for (let i = 0; i < count; i++) sum = sum.add(y);
    return sum;
  });
}

const chain = compile((x: Tensor, a: Tensor, b: Tensor): Tensor => gelu(x.mul(a).add(b), { approximate: "tanh" }));
const softmax = compile((x: Tensor): Tensor => x.softmax(-1));

function product(
  { matrices, rows, depth, cols, layout }: Sizes["product"],
  matmul: (a: Tensor, b: Tensor) => Tensor,
): Promise<Job> {
  const operand = (height: number, width: number, stored: string): Tensor =>
    stored === "t" ? randn([matrices, width, height]).transpose(1, 2) : randn([matrices, height, width]);
  const [a, b] = [operand(rows, depth, layout[0]), operand(depth, cols, layout[1])];
  return job((): Tensor => matmul(a, b), { returnsLoss: false });
}

export function buildersFor(precision: Precision, replays: boolean): Required<Builders> {
  const mode = { precision, wrap: replays ? replay : compile };
  const matmul = compile((a: Tensor, b: Tensor): Tensor => a.matmul(b), { precision });
  const run = (model: Model, inputs: Tensor[], classes: number, inference?: boolean, lr?: number): Promise<Job> => {
    const batches = inputs.map((x: Tensor): Batch => [x, randint(classes, [x.shape[0]])]);
    return inference ? infer(model, batches, mode) : train(model, batches, mode, lr);
  };
  const classify = (model: Model, shape: number[]): Promise<Job> => run(model, [randn(shape)], CLASSES);
  const recurrent =
    (Layer: typeof nn.LSTM | typeof nn.GRU) =>
    (sizes: Sizes["lstm" | "gru"]): Promise<Job> =>
      classify(new RecurrentClassifier(Layer, sizes), [sizes.batch, sizes.length, sizes.features]);
  return {
    product: (sizes: Sizes["product"]): Promise<Job> => product(sizes, matmul),
    matmul: ({ n }: Sizes["matmul"]): Promise<Job> => op(Array(2).fill([n, n]), matmul),
    chain: ({ n }: Sizes["chain"]): Promise<Job> => op([[n], [n], [n]], chain),
    softmax: ({ rows, cols }: Sizes["softmax"]): Promise<Job> => op([[rows, cols]], softmax),
    fft: ({ rows, n, real }: Sizes["fft"]): Promise<Job> =>
      real ? op([[rows, n]], (x) => fft.rfft(x)) : op([[rows, n, 2]], (x) => fft.fft(x)),
    solve: ({ n, cols }: Sizes["solve"]): Promise<Job> =>
      op(
        [n, cols].map((width: number): number[] => [n, width]),
        (a, b) => linalg.solve(a, b),
      ),
    gradients: sampleGradients,
    tinyop: ({ n, count }: Sizes["tinyop"]): Promise<Job> =>
      op([[n], [n]], (x: Tensor, y: Tensor): Tensor => addChain(x, y, count)),
    attention: ({ heads, context, features }: Sizes["attention"]): Promise<Job> =>
      gradients(Array(3).fill([1, heads, context, features]), causal, precision),
    decode({ layers, heads, keyHeads, context, features }: Sizes["decode"]): Promise<Job> {
      const options = { isCausal: true, queryOffset: context - 1, enableGqa: true };
      const cache = (): Tensor => randn([1, keyHeads, context, features]);
      const caches = Array.from({ length: layers }, (): Tensor[] => [cache(), cache()]);
      const attend = (query: Tensor): Tensor =>
        caches.reduce(
          (x: Tensor, [keys, values]): Tensor => scaledDotProductAttention(x, keys, values, options),
          query,
        );
      return op([[1, heads, 1, features]], compile(attend));
    },
    vocabulary({ rows, depth, cols }: Sizes["vocabulary"]): Promise<Job> {
      const labels = randint(cols, [rows]);
      const loss = (x: Tensor, weight: Tensor): Tensor => linearCrossEntropy(x.mul(1 / depth), weight, labels);
      return gradients(
        [rows, cols].map((count: number): number[] => [count, depth]),
        loss,
        precision,
      );
    },
    mlp: ({ batch }: Sizes["mlp"]): Promise<Job> => classify(mlp(), [batch, 784]),
    cnn: ({ batch }: Sizes["cnn"]): Promise<Job> => classify(cnn(), [batch, 1, 28, 28]),
    resnet18: ({ batch }: Sizes["resnet18"]): Promise<Job> =>
      classify(resnet18({ classes: CLASSES, stem: "cifar" }), [batch, 3, 32, 32]),
    imagenet: ({ model, batch, pixels, inference }: Sizes["imagenet"]): Promise<Job> =>
      run({ resnet18, mnasnet }[model](), [randn([batch, 3, pixels, pixels])], IMAGENET_CLASSES, inference),
    encoder({ batch, inference, ...size }: Sizes["encoder"]): Promise<Job> {
      const model = new TextEncoder(size);
      const inputs = lengthsOf(size).map((length: number): Tensor => randint(size.vocab, [batch, length]));
      return run(model, inputs, CLASSES, inference, ENCODER_LR);
    },
    lstm: recurrent(nn.LSTM),
    gru: recurrent(nn.GRU),
    separable: ({ batch, channels, side }: Sizes["separable"]): Promise<Job> =>
      classify(separable(channels), [batch, channels, side, side]),
    gpt({ batch, ...size }: Sizes["gpt"]): Promise<Job> {
      const batchOf = (length: number): Batch => [
        randint(size.vocab, [batch, length]),
        randint(size.vocab, [batch * length]),
      ];
      return train(new Gpt(size), lengthsOf(size).map(batchOf), mode);
    },
  };
}
