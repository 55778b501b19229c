// Proximal policy optimization on CartPole: push a cart left or right so that the pole on it stays up for 500 steps.
import {
  compile,
  data,
  distributions,
  init,
  manualSeed,
  nn,
  noGrad,
  optim,
  scope,
  type Tensor,
  tensor,
} from "kindling";

const [CARTS, HORIZON, ROUNDS, EPOCHS, LONGEST] = [32, 128, 30, 20, 500];
const [DISCOUNT, LAMBDA, CLIP, TICK] = [0.98, 0.9, 0.2, 0.02];
const random = new data.Random(0);

/** Its state is a position, a speed, the pole's angle and its spin. */
class Cart {
  state = Array.from({ length: 4 }, () => 0.1 * random.float() - 0.05);
  age = 0;

  /** Gives whether the episode goes on. The cart weighs 1 kg, and the pole 0.1 kg over 1 m. */
  push(force: number): boolean {
    const [x, speed, angle, spin] = this.state;
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    const thrust = (force + 0.05 * spin ** 2 * sin) / 1.1;
    const turning = (9.8 * sin - cos * thrust) / (0.5 * (4 / 3 - (0.1 * cos ** 2) / 1.1));
    const rates = [speed, thrust - (0.05 * turning * cos) / 1.1, spin, turning];
    this.state = this.state.map((value, i) => value + TICK * rates[i]);
    return ++this.age < LONGEST && Math.abs(x) < 2.4 && Math.abs(angle) < 0.21;
  }
}

await init({ device: "cpu" }); // Each step reads its actions back, and the networks are tiny.
manualSeed(0);
const network = (outputs: number): nn.Sequential =>
  new nn.Sequential(
    new nn.Linear(4, 64),
    new nn.Tanh(),
    new nn.Linear(64, 64),
    new nn.Tanh(),
    new nn.Linear(64, outputs),
  );
const [actor, critic] = [network(2), network(1)];
const optimizer = new optim.Adam([...actor.parameters(), ...critic.parameters()], { lr: 2e-3 });
const policy = (states: Tensor): distributions.Categorical =>
  new distributions.Categorical({ logits: actor.forward(states) });
const worth = (states: Tensor): Tensor => critic.forward(states).squeeze(-1);

const act = compile((states: number[][]) =>
  noGrad(() => [policy(tensor(states)).sample(), worth(tensor(states))].map((each) => [...each.dataSync()])),
);

const update = compile((states: Tensor, actions: Tensor, oldLogProbs: Tensor, gains: Tensor, returns: Tensor): void => {
  const ratios = policy(states).logProb(actions).sub(oldLogProbs).exp();
  const advantages = gains.sub(gains.mean()).div(gains.std());
  const surrogate = ratios.mul(advantages).minimum(ratios.clamp(1 - CLIP, 1 + CLIP).mul(advantages));
  optimizer.zeroGrad();
  nn.mseLoss(worth(states), returns).sub(surrogate.mean()).backward();
  optimizer.step();
});

const carts = Array.from({ length: CARTS }, () => new Cart());
const lengths: number[] = [];
for (let round = 1; round <= ROUNDS; round++) {
  // The last step only says what the states before it lead to.
  const steps = Array.from({ length: HORIZON + 1 }, () => {
    const states = carts.map((cart) => cart.state);
    const [actions, values] = act(states);
    const goesOn = carts.map((cart, i) => cart.push(actions[i] ? 10 : -10));
    for (const [i, cart] of carts.entries()) if (!goesOn[i] && lengths.push(cart.age)) carts[i] = new Cart();
    return { states, actions, values, goesOn, gains: values.map(() => 0) };
  });
  // Generalized advantage estimation, with rewards that add up to at most 1.
  for (let t = HORIZON - 1; t >= 0; t--) {
    const [{ values, goesOn }, next] = [steps[t], steps[t + 1]];
    const later = (i: number): number => (goesOn[i] ? next.values[i] + LAMBDA * next.gains[i] : 0);
    steps[t].gains = values.map((value, i) => 1 - DISCOUNT + DISCOUNT * later(i) - value);
  }
  scope(() => {
    const all = (field: keyof (typeof steps)[0]): Tensor =>
      tensor(steps.slice(0, -1).map((step) => step[field])).flatten(0, 1);
    const [states, actions, gains] = [all("states"), all("actions").to("int32"), all("gains")];
    const logProbs = noGrad(() => policy(states).logProb(actions));
    for (let epoch = 0; epoch < EPOCHS; epoch++) update(states, actions, logProbs, gains, gains.add(all("values")));
  });
  const recent = lengths.slice(-CARTS);
  console.log(`round ${round}: mean length ${Math.round(recent.reduce((a, b) => a + b) / recent.length)}`);
}
