import { expect, test } from "vitest";
import * as optim from "../src/index.ts";
import { variable } from "./setup.ts";

const twoGroups = () =>
  new optim.SGD(
    [1, 2].map((lr) => ({ params: [variable([0])], lr })),
    { momentum: 0.9 },
  );

function rates(scheduler: optim.LRScheduler, steps: number) {
  return Array.from({ length: steps }, () => {
    scheduler.step(1);
    return scheduler.optimizer.paramGroups.map(({ lr }) => lr);
  });
}

test("LambdaLR scales each starting rate, by one function or one for each group", () => {
  const shared = new optim.LambdaLR(twoGroups(), { lrLambda: (epoch) => (epoch + 1) / 4 });
  expect([shared.getLastLr(), ...rates(shared, 2)]).toEqual([
    [0.25, 0.5],
    [0.5, 1],
    [0.75, 1.5],
  ]);
  const apart = new optim.LambdaLR(twoGroups(), { lrLambda: [() => 1, (epoch) => 2 ** -epoch] });
  expect(rates(apart, 2)).toEqual([
    [1, 1],
    [1, 0.5],
  ]);
});

test("a rate that is not finite is refused, and changes nothing", () => {
  const scheduler = new optim.LambdaLR(twoGroups(), { lrLambda: [() => 1, (epoch) => 1 / (1 - epoch)] });
  expect(() => scheduler.step()).toThrow("LambdaLR: the rate at step 1 must be a finite number, not Infinity");
  expect([scheduler.lastEpoch, scheduler.optimizer.paramGroups[1].lr]).toEqual([0, 2]);
});

test.each<[string, (optimizer: optim.Optimizer) => optim.LRScheduler]>([
  ["StepLR", (o) => new optim.StepLR(o, { stepSize: 2 })],
  ["MultiStepLR", (o) => new optim.MultiStepLR(o, { milestones: [2, 7] })],
  ["ExponentialLR", (o) => new optim.ExponentialLR(o, { gamma: 0.9 })],
  ["ConstantLR", (o) => new optim.ConstantLR(o, { totalIters: 7 })],
  ["LinearLR", (o) => new optim.LinearLR(o, { totalIters: 7 })],
  ["PolynomialLR", (o) => new optim.PolynomialLR(o, { totalIters: 8, power: 2 })],
  ["CosineAnnealingLR", (o) => new optim.CosineAnnealingLR(o, { tMax: 7 })],
  ["CosineAnnealingWarmRestarts", (o) => new optim.CosineAnnealingWarmRestarts(o, { t0: 2, tMult: 2 })],
  ["CyclicLR", (o) => new optim.CyclicLR(o, { baseLr: 0.1, maxLr: 1, stepSizeUp: 3 })],
  ["OneCycleLR", (o) => new optim.OneCycleLR(o, { maxLr: 1, totalSteps: 12 })],
  ["ReduceLROnPlateau", (o) => new optim.ReduceLROnPlateau(o, { patience: 1, cooldown: 2 })],
  ["LambdaLR", (o) => new optim.LambdaLR(o, { lrLambda: (epoch) => 1 / (epoch + 2) })],
  [
    "ChainedScheduler",
    (o) => new optim.ChainedScheduler([new optim.LinearLR(o), new optim.StepLR(o, { stepSize: 3 })]),
  ],
  [
    "SequentialLR",
    (o) =>
      new optim.SequentialLR(o, {
        schedulers: [new optim.LinearLR(o), new optim.ExponentialLR(o, { gamma: 0.5 })],
        milestones: [3],
      }),
  ],
])("%s resumes from its state, through JSON", (_, make) => {
  const original = make(twoGroups());
  rates(original, 5);
  const resumed = make(twoGroups());
  resumed.loadStateDict(JSON.parse(JSON.stringify(original.stateDict())));
  expect(resumed.getLastLr()).toEqual(original.getLastLr());
  expect(rates(resumed, 6)).toEqual(rates(original, 6));
});

test("mistakes are named", () => {
  const optimizer = twoGroups();
  const scheduler = new optim.StepLR(optimizer, { stepSize: 1 });
  expect(() => new optim.StepLR(optimizer, 3 as never)).toThrow("options go in an object, { stepSize, gamma }");
  expect(() => new optim.LambdaLR(optimizer, { lrLambda: [() => 1] })).toThrow("a list of 2");
  expect(() => new optim.ReduceLROnPlateau(optimizer).step(undefined as never)).toThrow("the number to monitor");
  expect(() => new optim.LinearLR(optimizer).loadStateDict(scheduler.stateDict())).toThrow('the state of "StepLR"');
  const listed = new optim.LambdaLR(optimizer, { lrLambda: [() => 1, () => 1] });
  optimizer.addParamGroup({ params: [variable([0])] });
  expect(() => listed.step()).toThrow("none for one added later");
  expect(() => new optim.StepLR(twoGroups(), { stepSize: 1 }).loadStateDict(scheduler.stateDict())).toThrow(
    "3 parameter groups",
  );
});

test.each<[string, (optimizer: optim.Optimizer) => optim.LRScheduler, number[]]>([
  ["StepLR", (o) => new optim.StepLR(o, { stepSize: 2, gamma: 0.5 }), [4, 4, 2]],
  ["LambdaLR", (o) => new optim.LambdaLR(o, { lrLambda: (epoch) => 2 ** -epoch }), [2, 1, 0.5]],
  ["ReduceLROnPlateau", (o) => new optim.ReduceLROnPlateau(o, { patience: 0, factor: 0.5 }), [4, 2, 1]],
  ["CyclicLR", (o) => new optim.CyclicLR(o, { baseLr: 0, maxLr: 4, stepSizeUp: 4 }), [2, 3, 4]],
  [
    "SequentialLR",
    (o) => {
      const schedulers = [0.5, 0.25].map((gamma) => new optim.ExponentialLR(o, { gamma }));
      return new optim.SequentialLR(o, { schedulers, milestones: [3] });
    },
    [4, 8, 2],
  ],
])("%s schedules a group that is added later, also after a resume", (_, make, expected) => {
  const named = ["a", "b"].map((each) => [each, variable([0])] as const);
  const [original, resumed] = [0, 1].map(() => make(new optim.SGD([named[0][1]], { lr: 1, momentum: 0.9 })));
  original.step(1);
  original.optimizer.addParamGroup({ params: [named[1][1]], lr: 8 });
  resumed.optimizer.loadStateDict(original.optimizer.stateDict(named), named);
  resumed.loadStateDict(JSON.parse(JSON.stringify(original.stateDict())));
  const whole = rates(original, 3);
  expect([whole.map(([, added]) => added), rates(resumed, 3)]).toEqual([expected, whole]);
});

test.each<[string, (optimizer: optim.Optimizer, length: number) => optim.LRScheduler]>([
  ["CosineAnnealingLR", (o, tMax) => new optim.CosineAnnealingLR(o, { tMax })],
  ["PolynomialLR", (o, totalIters) => new optim.PolynomialLR(o, { totalIters })],
  ["LinearLR", (o, totalIters) => new optim.LinearLR(o, { startFactor: 1, endFactor: 0, totalIters })],
  [
    "a warm-up and a cosine",
    (o, length) => {
      const warmUp = new optim.LinearLR(o, { totalIters: length / 2 });
      const schedulers = [warmUp, new optim.CosineAnnealingLR(o, { tMax: length / 2 })];
      return new optim.SequentialLR(o, { schedulers, milestones: [length / 2] });
    },
  ],
])("%s follows a longer schedule after its own has run out", (_, make) => {
  const short = make(twoGroups(), 4);
  rates(short, 4);
  const resumed = make(twoGroups(), 10);
  resumed.loadStateDict(short.stateDict());
  expect([resumed.getLastLr(), ...rates(resumed, 6)]).toEqual(rates(make(twoGroups(), 10), 10).slice(3));
});

test("a longer schedule starts from the rate that the shorter one started from", () => {
  const warmedUp = new optim.LinearLR(twoGroups(), { startFactor: 0.25 }).optimizer;
  const short = new optim.PolynomialLR(warmedUp, { totalIters: 2 });
  rates(short, 2);
  const long = new optim.PolynomialLR(twoGroups(), { totalIters: 4 });
  long.loadStateDict(short.stateDict());
  expect(long.getLastLr()).toEqual([0.125, 0.25]);
});

test("a resized schedule that shared the rate goes on from it, and is refused if it has run out", () => {
  const stateAfter = (steps: number) => {
    const scheduler = new optim.PolynomialLR(twoGroups(), { totalIters: 2 });
    for (const group of scheduler.optimizer.paramGroups) group.lr /= 4;
    rates(scheduler, steps);
    return scheduler.stateDict();
  };
  const long = new optim.PolynomialLR(twoGroups(), { totalIters: 9 });
  expect(() => long.loadStateDict(stateAfter(2))).toThrow("the rate has run out");
  long.loadStateDict(stateAfter(1));
  expect(long.getLastLr()).toEqual([0.125, 0.25]);
});

test("a schedule of the same length keeps a rate that was changed by hand", () => {
  const [first, second] = [0, 1].map(() => new optim.CosineAnnealingLR(twoGroups(), { tMax: 9 }));
  first.optimizer.paramGroups[0].lr = 0.125;
  second.loadStateDict(first.stateDict());
  expect(second.optimizer.paramGroups[0].lr).toBe(0.125);
});

test("a schedule that follows a plateau's starts from the lowered rate", () => {
  const plateau = new optim.ReduceLROnPlateau(twoGroups(), { patience: 0, factor: 0.5 });
  rates(plateau, 2);
  expect(new optim.CosineAnnealingWarmRestarts(plateau.optimizer, { t0: 3 }).getLastLr()).toEqual([0.5, 1]);
});
