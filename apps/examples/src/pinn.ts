// A physics-informed network. It learns how heat leaves a rod from the equation alone, with no measurements:
// u_t = DIFFUSION * u_xx for x and t from 0 to 1, where u is 0 at both ends and starts as sin(πx) + sin(2πx) / 2.
import { cat, compile, init, jacobian, manualSeed, nn, noGrad, optim, rand, type Tensor, tensor, vmap } from "kindling";

const [DIFFUSION, POINTS, STEPS] = [0.05, 128, 300];

await init();
manualSeed(0);
const network = new nn.Sequential(
  new nn.Linear(2, 32),
  new nn.Tanh(),
  new nn.Linear(32, 32),
  new nn.Tanh(),
  new nn.Linear(32, 1),
);

/** The temperature at one point `[x, t]`. */
const u = (point: Tensor): Tensor => network.forward(point.mul(4).sub(2)).squeeze();

/** What the equation is off by at one point. */
function residual(point: Tensor): Tensor {
  const [slopes, curvatures] = [jacobian(u)(point), jacobian(jacobian(u))(point)];
  return slopes.at(1).sub(curvatures.at(0, 0).mul(DIFFUSION));
}

/** The true solution. Training sees it only at the start and at the ends of the rod, where it is given. */
function exact(point: Tensor): Tensor {
  const [x, t] = point.unbind();
  const wave = (k: number): Tensor =>
    x
      .mul(k)
      .sin()
      .mul(t.mul(-DIFFUSION * k ** 2).exp());
  return wave(Math.PI).add(wave(2 * Math.PI).div(2));
}

const optimizer = new optim.Adam(network.parameters(), { lr: 1e-2 });
const scheduler = new optim.CosineAnnealingLR(optimizer, { tMax: STEPS });
const step = compile((): void => {
  const atStart = rand([POINTS, 2]).mul(tensor([1, 0]));
  const atEnds = cat([rand([POINTS, 1]).round(), rand([POINTS, 1])], 1);
  const edges = cat([atStart, atEnds]);
  const offEquation = vmap(residual)(rand([POINTS, 2]))
    .square()
    .mean();
  optimizer.zeroGrad();
  nn.mseLoss(vmap(u)(edges), vmap(exact)(edges)).mul(10).add(offEquation).backward();
  optimizer.step();
});

const unseen = rand([2000, 2]);
const truth = vmap(exact)(unseen);
for (let i = 1; i <= STEPS; i++) {
  step();
  scheduler.step();
  if (i % 100 > 0) continue;
  const error = noGrad(() => nn.mseLoss(vmap(u)(unseen), truth).div(truth.square().mean()).sqrt());
  console.log(`step ${i}: relative error ${(await error.item()).toFixed(4)}`);
}
