import { checkpoint, compile, memoryUsage, scope, type Tensor, tensor } from "@kindling/tensor";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Cohort } from "../src/core/cohort.ts";
import * as optim from "../src/index.ts";
import { lossOf, plansMade, reads, values, variable } from "./setup.ts";

const KINDS: [string, (params: Tensor[]) => optim.Optimizer][] = [
  ["SGD", (params) => new optim.SGD(params, { lr: 0.1, momentum: 0.9, dampening: 0.5 })],
  ["Adam", (params) => new optim.Adam(params, { lr: 0.1, amsgrad: true })],
  ["AdamW", (params) => new optim.AdamW(params, { lr: 0.1 })],
  ["Adamax", (params) => new optim.Adamax(params, { lr: 0.1 })],
  ["NAdam", (params) => new optim.NAdam(params, { lr: 0.1 })],
  ["RAdam", (params) => new optim.RAdam(params, { lr: 0.1 })],
  ["RMSprop", (params) => new optim.RMSprop(params, { momentum: 0.5, centered: true })],
  ["Adagrad", (params) => new optim.Adagrad(params, { lrDecay: 0.1, initialAccumulatorValue: 1 })],
  ["Adadelta", (params) => new optim.Adadelta(params, { weightDecay: 0.1 })],
];

const fresh = () => [variable([1, -2, 3]), variable([0.5, 4, -1])];
const near = (rows: number[][]) => rows.map((row) => row.map((value) => expect.closeTo(value, 5)));

function descend(optimizer: optim.Optimizer, params: readonly Tensor[] = optimizer.paramGroups[0].params) {
  optimizer.zeroGrad();
  lossOf([...params]).backward();
  optimizer.step();
}

describe.each(KINDS)("%s", (_, make) => {
  test("a remembered update follows its settings and a loaded state, to the bit", () => {
    // Inside a checkpoint every op runs.
    const [remembered, plain] = [descend, (it) => checkpoint(() => descend(it))].map((step) => {
      const optimizer = make(fresh());
      return Array.from({ length: 16 }, (_, i) => {
        scope(() => step(optimizer));
        optimizer.paramGroups[0].lr *= 0.9;
        if (i === 5) Object.assign(optimizer.paramGroups[0], { maximize: true, weightDecay: 0.25 });
        if (i === 12) optimizer.loadStateDict(optimizer.stateDict());
        return optimizer.paramGroups[0].params.map(values);
      });
    });
    expect(remembered).toEqual(plain);
  });

  test("compiled equals eager, and a changing rate makes no new plan and holds no more memory", () => {
    const [eager, compiled] = [make(fresh()), make(fresh())];
    const step = compile(() => descend(compiled));
    const advance = (steps: number) => {
      for (let i = 0; i < steps; i++) {
        scope(() => descend(eager));
        step();
        for (const optimizer of [eager, compiled]) optimizer.paramGroups[0].lr *= 0.9;
      }
    };
    advance(3);
    const [plans, { usedBytes }] = [plansMade.mock.calls.length, memoryUsage()];
    advance(7);
    expect(plans).toBeGreaterThan(0);
    expect(plansMade).toHaveBeenCalledTimes(plans);
    expect(memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
    expect(compiled.paramGroups[0].params.map(values)).toEqual(near(eager.paramGroups[0].params.map(values)));
  });

  test("resumes exactly from a snapshot, by name, with the parameters in another order", () => {
    const [a, b] = fresh();
    const original = make([a, b]);
    descend(original, [a]);
    descend(original);
    original.paramGroups[0].lr /= 2;
    const saved = original.stateDict(Object.entries({ a, b }));
    const copies = { a: variable(values(a)), b: variable(values(b)) };
    for (let i = 0; i < 2; i++) descend(original);

    const resumed = make([copies.b, copies.a]);
    resumed.loadStateDict(saved, Object.entries(copies));
    for (let i = 0; i < 2; i++) descend(resumed);
    expect([copies.a, copies.b].map(values)).toEqual([a, b].map(values));
  });

  test("under a GradScaler, an overflow changes nothing, and nothing is read back", () => {
    const [plain, scaled] = [fresh(), fresh()];
    const [reference, optimizer] = [make(plain), make(scaled)];
    const scaler = new optim.GradScaler();
    const step = compile((poison: number) => {
      optimizer.zeroGrad();
      scaler.scale(lossOf(scaled).add(scaled[1].at(0).mul(poison))).backward();
      scaler.step(optimizer);
      scaler.update();
    });
    for (const read of reads) read.mockClear();
    for (const poison of [Infinity, 0, Number.NaN, 0, 0]) step(poison);
    for (const read of reads) expect(read).not.toHaveBeenCalled();
    for (let i = 0; i < 3; i++) descend(reference);
    expect(scaled.map(values)).toEqual(near(plain.map(values)));
  });
});

describe("Muon", () => {
  const matrix = () => tensor([1, -2, 3, 0.5, 4, -1], { shape: [3, 2], requiresGrad: true });

  test("it takes only matrices, in later groups too", () => {
    const refusal = "parameter 1, of shape [3], is not a matrix";
    expect(() => new optim.Muon([matrix(), ...fresh()])).toThrow(`Muon, group 0: ${refusal}`);
    const optimizer = new optim.Muon([matrix()].values());
    expect(() => optimizer.addParamGroup({ params: [matrix(), ...fresh()] })).toThrow(`group 1: ${refusal}`);
    expect(optimizer.paramGroups.map(({ params }) => params.length)).toEqual([1]);
  });

  test("it resumes exactly, skips an overflow, and ignores mixed precision", () => {
    const [straight, resumed] = [matrix(), matrix()];
    const [reference, first, second] = [straight, resumed, resumed].map((each) => new optim.Muon([each], { lr: 0.1 }));
    for (let i = 0; i < 3; i++) descend(reference);
    descend(first);
    second.loadStateDict(first.stateDict());
    const scaler = new optim.GradScaler();
    const step = (poison: number) => {
      second.zeroGrad();
      scaler.scale(lossOf([resumed]).add(resumed.sum().mul(poison))).backward();
      scaler.step(second);
      scaler.update();
    };
    for (const poison of [0, Infinity, 0]) compile(step, { precision: "mixed-float16" })(poison);
    expect(values(resumed)).toEqual(values(straight));
  });

  test("a gradient of zeros only decays the weights", () => {
    const weight = matrix();
    weight.grad = weight.detach().mul(0);
    new optim.Muon([weight], { lr: 1, weightDecay: 0.5 }).step();
    expect(values(weight)).toEqual(values(matrix().mul(0.5)));
  });
});

describe("parameter groups", () => {
  test("have their own settings, may be added later, and skip what has no gradient", () => {
    const [a, b, idle, late] = [1, 1, 1, 1].map((value) => variable([value]));
    const optimizer = new optim.SGD([{ params: [a, idle] }, { params: b, lr: 0.5, weightDecay: 1 }], { lr: 0.25 });
    optimizer.addParamGroup({ params: [late], maximize: true });
    const loss = optimizer.step(() => {
      const total = a.add(b).add(late).sum();
      total.backward();
      return total;
    });
    expect([loss, a, b, idle, late].flatMap(values)).toEqual([3, 0.75, 0, 1, 1.25]);
  });

  test("a parameter that starts late gets its own bias correction", () => {
    const [early, late] = [variable([1]), variable([1])];
    const optimizer = new optim.Adam([early, late], { lr: 0.25 });
    for (let i = 0; i < 3; i++) descend(optimizer, [early]);
    descend(optimizer);
    expect(values(late)[0]).toBeCloseTo(0.75, 6);
  });

  test("mistakes are named", () => {
    const [a] = fresh();
    expect(() => new optim.SGD([])).toThrow("no parameters");
    expect(() => new optim.SGD([{ params: [a] }, { params: [a] }])).toThrow("listed twice");
    expect(() => new optim.SGD([tensor([1], { dtype: "int32" })])).toThrow("only floats");
    expect(() => new optim.SGD([a.mul(0.01)])).toThrow("is the result of ops");
    expect(() => new optim.SGD([a], { nesterov: true })).toThrow("nesterov needs a momentum");
    expect(() => new optim.Adam([a], { lr: -1 })).toThrow("lr must be a number of 0 or more, not -1");
    expect(() => new optim.Adam([a], { weight_decay: 1 } as object)).toThrow('unknown option "weight_decay"');
    expect(() => new optim.Adam([a], 0.1 as never)).toThrow("options go in an object, { lr");
  });
});

test("a state dict has PyTorch's names, and one that does not fit changes nothing", () => {
  const [a, b] = fresh();
  const named = Object.entries({ a, b });
  const optimizer = new optim.Adam([a, b]);
  descend(optimizer);
  const saved = optimizer.stateDict(named);
  expect(Object.keys(saved.state.b)).toEqual(["exp_avg", "exp_avg_sq"]);
  expect(Object.keys(optimizer.stateDict().state)).toEqual(["#0", "#1"]);

  optimizer.paramGroups[0].lr = 7;
  descend(optimizer);
  const before = values(optimizer.stateDict(named).state.a.exp_avg);
  const misshapen = { ...saved, state: { ...saved.state, b: { ...saved.state.b, exp_avg: tensor([0]) } } };
  expect(() => optimizer.loadStateDict(misshapen, named)).toThrow(/"b": exp_avg must be .*\[3\], not .*\[1\]/);
  expect(() => optimizer.loadStateDict(saved, Object.entries({ a, c: b }))).toThrow('lacks ["c"]');
  expect(() => new optim.SGD([a, b]).loadStateDict(saved, named)).toThrow('the state of "Adam"');
  expect([optimizer.paramGroups[0].lr, values(optimizer.stateDict(named).state.a.exp_avg)]).toEqual([7, before]);
});

describe("clipping", () => {
  const withGrads = (...grads: number[][]) =>
    grads.map((grad) => Object.assign(variable(grad), { grad: tensor(grad) }));
  const gradsOf = (params: Tensor[]) => params.map((parameter) => values(parameter.grad));

  test.each([
    [2, 5],
    [1, 7],
    [Infinity, 4],
  ])("by the joint norm of order %s counts a tied parameter once", (normType, norm) => {
    const params = withGrads([3], [0, -4]);
    const found = optim.clipGradNorm([...params, params[0], variable([9])], 1, { normType });
    expect([values(found), ...gradsOf(params)]).toEqual(near([[norm], [3 / norm], [0, -4 / norm]]));
  });

  test("leaves small gradients alone, and does not hide a NaN", () => {
    const small = withGrads([3, 4]);
    optim.clipGradNorm(small, 6);
    expect(gradsOf(small)).toEqual([[3, 4]]);
    const broken = withGrads([Number.NaN], [1]);
    expect([values(optim.clipGradNorm(broken, 1)), ...gradsOf(broken)].flat()).toEqual(Array(3).fill(Number.NaN));
  });

  test("by value", () => {
    const params = withGrads([3, -0.5, -Infinity, Number.NaN]);
    optim.clipGradValue(params, 1);
    expect(gradsOf(params)).toEqual([[1, -0.5, -1, Number.NaN]]);
    expect(() => optim.clipGradValue(params, -1)).toThrow("clipValue must be");
  });
});

describe("GradScaler", () => {
  test.each(["the step", "the iteration"])("after a step that throws, %s can be retried", (retried) => {
    const w = variable([1]);
    const [optimizer, scaler] = [new optim.SGD([w], { lr: 0.25 }), new optim.GradScaler()];
    const backward = () => {
      optimizer.zeroGrad();
      scaler.scale(w.sum()).backward();
    };
    backward();
    vi.spyOn(Cohort.prototype, "write").mockImplementationOnce(() => {
      throw new Error("no room");
    });
    onTestFinished(() => void vi.mocked(Cohort.prototype.write).mockRestore());
    expect(() => scaler.step(optimizer)).toThrow("no room");
    if (retried === "the iteration") backward();
    scaler.step(optimizer);
    scaler.update();
    expect(values(w)).toEqual([0.75]);
  });

  function iterate(scaler: optim.GradScaler, slope: number) {
    const x = variable([0]);
    const optimizer = new optim.SGD([x], { lr: 1 });
    scaler.scale(x.mul(slope).sum()).backward();
    scaler.unscale(optimizer);
    scaler.step(optimizer);
    scaler.update();
    return values(x)[0];
  }

  test("backs off, grows after enough good steps, and resumes from its state", async () => {
    const options = { initScale: 8, growthInterval: 2 };
    let scaler = new optim.GradScaler(options);
    const history = [];
    for (const slope of [1, Infinity, 1, 1, 1]) {
      history.push([iterate(scaler, slope), await scaler.getScale()]);
      const saved = scaler.stateDict();
      scaler = new optim.GradScaler(options);
      scaler.loadStateDict(saved);
    }
    expect(history).toEqual([
      [-1, 8],
      [0, 4],
      [-1, 4],
      [-1, 8],
      [-1, 8],
    ]);
  });

  test("skips nothing when disabled", () => {
    expect(iterate(new optim.GradScaler({ enabled: false }), Infinity)).toBe(-Infinity);
  });

  test("calls out of order are errors", () => {
    const [x] = fresh();
    const [scaler, optimizer] = [new optim.GradScaler(), new optim.SGD([x])];
    expect(() => scaler.update()).toThrow("call step(optimizer) before update()");
    x.sum().backward();
    expect(() => scaler.step(optimizer)).toThrow("no loss has been scaled");
    scaler.scale(x.sum()).backward();
    scaler.step(optimizer);
    expect(() => scaler.unscale(optimizer)).toThrow("already unscaled");
    expect(() => scaler.step(optimizer)).toThrow("already stepped");
  });
});

test("step hooks run around the closure and the update, until they are removed", () => {
  const [w, calls] = [variable([1]), [] as unknown[]];
  const optimizer = new optim.SGD([w], { lr: 1 });
  const handles = [
    optimizer.registerStepPreHook((each) => calls.push(each === optimizer)),
    optimizer.registerStepPreHook((_, closure) => () => calls.push("wrapped") && closure?.()),
    optimizer.registerStepPostHook(() => calls.push(values(w))),
  ];
  expect(optimizer.step(() => w.sum().backward() ?? "result")).toBe("result");
  for (const handle of handles) handle.remove();
  optimizer.step();
  expect(calls).toEqual([true, "wrapped", [0]]);
  expect(() => optimizer.registerStepPreHook(3 as never)).toThrow("must be a function");
});

test.each([true, false])(
  "step hooks run once for a subclass's step, and under loss scaling; super: %s",
  (callsSuper) => {
    class Own extends optim.SGD {
      override step(closure?: () => unknown): never {
        return (callsSuper ? super.step(closure) : closure?.()) as never;
      }
    }
    const [w, scaler] = [variable([1]), new optim.GradScaler()];
    const [optimizer, calls] = [new Own([w]), [] as string[]];
    optimizer.registerStepPreHook(() => calls.push("before"));
    optimizer.registerStepPostHook(() => calls.push("after"));
    scaler.step(optimizer, () => scaler.scale(w.sum()).backward());
    expect(calls).toEqual(["before", "after"]);
  },
);

test("a state dict brings the groups that were added, which the program may then add again", () => {
  const made = () => {
    const named = fresh().map((parameter, index) => [`p${index}`, parameter] as const);
    const optimizer = new optim.Adam([named[0][1]], { lr: 0.1 });
    const unfreeze = () => optimizer.addParamGroup({ params: [named[1][1]], lr: 0.01 });
    return { named, optimizer, unfreeze, params: named.map(([, parameter]) => parameter) };
  };
  const [first, second] = [made(), made()];
  const early = first.optimizer.stateDict(first.named);
  first.unfreeze();
  descend(first.optimizer, first.params);
  const saved = first.optimizer.stateDict(first.named);
  expect(() => second.optimizer.loadStateDict(saved)).toThrow("Call addParamGroup first");
  for (const [state, groups] of [
    [saved, 2],
    [early, 1],
    [saved, 2],
  ] as const) {
    second.optimizer.loadStateDict(state, second.named);
    expect(second.optimizer.paramGroups).toHaveLength(groups);
  }
  second.unfreeze();
  expect(second.unfreeze).toThrow("listed twice");
  for (const [index, parameter] of second.params.entries()) parameter.assign(first.params[index].detach().clone());
  for (const { optimizer, params } of [first, second]) descend(optimizer, params);
  expect(second.params.map(values)).toEqual(first.params.map(values));
});

test("a failed step takes back the states that it loaded", async () => {
  const params = fresh();
  const [optimizer, scaler] = [new optim.Adam(params), new optim.GradScaler({ growthInterval: 1 })];
  const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.5 });
  const step = () => {
    scaler.scale(lossOf(params)).backward();
    scaler.step(optimizer);
    scaler.update();
    scheduler.step();
  };
  const read = async () => {
    const { state, paramGroups } = optimizer.stateDict();
    const tensors = Object.values(state).flatMap(Object.values);
    return [tensors.map(values), paramGroups, scheduler.stateDict(), await scaler.getScale()];
  };
  step();
  const saved = [optimizer, scheduler, scaler].map((owner) => [owner, owner.stateDict()]);
  step();
  const before = await read();
  const load = compile(() => {
    for (const [owner, state] of saved) owner.loadStateDict(state);
    throw new Error("on purpose");
  });
  expect(load).toThrow("on purpose");
  expect(await read()).toEqual(before);
});

test("a warm update skips its rule's JavaScript, though the rate changes", () => {
  const w = variable([1, 2]);
  const optimizer = new optim.Adam([w]);
  const step = compile(() => {
    optimizer.zeroGrad();
    lossOf([w]).backward();
    optimizer.step();
  });
  const write = vi.spyOn(Cohort.prototype, "write");
  onTestFinished(() => write.mockRestore());
  const counts = [1, 2, 3, 4, 5, 6].map((i) => {
    write.mockClear();
    optimizer.paramGroups[0].lr = 0.1 / i;
    step();
    return write.mock.calls.length;
  });
  expect([counts[0] > 0, counts[5]]).toEqual([true, 0]);
});

test("a group's keys of the user's own are saved and loaded", () => {
  const [first, second] = [0, 1].map(() => new optim.SGD([variable([0])]));
  first.paramGroups[0].lrScale = 0.5;
  second.loadStateDict(first.stateDict());
  expect(second.paramGroups[0].lrScale).toBe(0.5);
});

test.each([
  ["weightDecay", NaN],
  ["betas", [1, 1]],
  ["maximize", "false"],
  ["eps", null],
  ["lr", "0.1"],
])("a group refuses to have its %s set to %o", (name, value) => {
  const [group] = new optim.Adam([variable([0])]).paramGroups;
  const before = group[name];
  expect(() => Object.assign(group, { [name]: value })).toThrow(`a parameter group of Adam: ${name}`);
  expect(group[name]).toBe(before);
});
