// One of the two ranks that `main.ts` starts. Rank 0 prints the measurements as JSON.
import { initMpi } from "@kindling/distributed-mpi";
import {
  type Communicator,
  data,
  init,
  nn,
  optim,
  randint,
  randn,
  stack,
  type Tensor,
  Trainer,
  TrainingModule,
} from "kindling";
import { cnn } from "../kindling/models/index.ts";
import { median } from "../median.ts";
import { CLASSES } from "../workloads.ts";
import type { Measured } from "./report.ts";

const BATCH = 64;
const WARM_UP_STEPS = 5;
const [steps, rounds] = process.argv.slice(2).map(Number);

class Cnn extends TrainingModule {
  net = cnn();

  override trainingStep([x, y]: [Tensor, Tensor]): Tensor {
    const loss = nn.crossEntropy(this.net.forward(x), y);
    this.log("trainLoss", loss);
    return loss;
  }

  override configureOptimizers(): optim.Adam {
    return new optim.Adam(this.parameters(), { lr: 1e-3 });
  }
}

/** The same gradients and buffers to exchange, but next to no work in which one rank could fall behind. */
class Hollow extends Cnn {
  override trainingStep(): Tensor {
    return stack(this.parameters().map((parameter: Tensor): Tensor => parameter.mean())).sum();
  }
}

const mpi = await initMpi();
await init({ device: "cpu", threads: 1 });
const samples = data.fromArrays([randn([BATCH, 1, 28, 28]), randint(CLASSES, [BATCH])]);
const rows = Array.from({ length: 2 * BATCH * (WARM_UP_STEPS + steps) }, (_, i: number): number => i % BATCH);
const loader = new data.DataLoader(data.subset(samples, rows), { batchSize: BATCH });

/** The milliseconds of a step of `fit`. Without a communicator, the ranks only start at the same moment. */
async function timeStep(module: Cnn, communicator?: Communicator): Promise<number> {
  let [since, until] = [0, 0];
  const onTrainBatchEnd = async ({ globalStep }: Trainer): Promise<void> => {
    if (globalStep === WARM_UP_STEPS) await mpi.barrier();
    until = performance.now();
    if (globalStep === WARM_UP_STEPS) since = until;
  };
  const silent = { logger: false, enableCheckpointing: false, enableProgressBar: false, enableModelSummary: false };
  const options = { ...silent, communicator, maxSteps: WARM_UP_STEPS + steps, callbacks: [{ onTrainBatchEnd }] };
  await new Trainer(options).fit(module, loader);
  // Such that the ranks' rates add up.
  const rate = Float64Array.of(steps / (until - since));
  await mpi.allReduce(rate, "sum");
  return mpi.worldSize / rate[0];
}

async function timeAllReduce(elements: number): Promise<number> {
  const values = new Float32Array(elements);
  await mpi.barrier();
  const since = performance.now();
  for (let step = 0; step < steps; step++) await mpi.allReduce(values, "sum");
  return (performance.now() - since) / steps;
}

const [full, hollow] = [new Cnn(), new Hollow()];
const elements = full.parameters().reduce((sum: number, each: Tensor): number => sum + each.numel(), 0);
const timers = {
  alone: (): Promise<number> => timeStep(full),
  together: (): Promise<number> => timeStep(full, mpi),
  exchange: async (): Promise<number> => (await timeStep(hollow, mpi)) - (await timeStep(hollow)),
  allReduce: (): Promise<number> => timeAllReduce(elements),
  smallCall: (): Promise<number> => timeAllReduce(1),
};
const times = new Map<string, number[]>();
// In turns, so that a busy moment does not fall on one of them alone.
for (let round = 0; round < rounds; round++) {
  for (const [name, time] of Object.entries(timers)) times.set(name, [...(times.get(name) ?? []), await time()]);
}
const medians = Array.from(times, ([name, all]: [string, number[]]): [string, number] => [name, median(all)]);
const measured = { batch: BATCH, bytes: 4 * elements, ...Object.fromEntries(medians) } as Measured;
if (mpi.rank === 0) console.log(JSON.stringify(measured));
