// The app that the size budget is for: it trains a small classifier in a compiled loop.
import { compile, init, nn, optim, randint, randn, type Tensor } from "kindling";

await init();
const model = new nn.Sequential(new nn.Linear(784, 128), new nn.ReLU(), new nn.Linear(128, 10));
const optimizer = new optim.Adam(model.parameters(), { lr: 1e-3 });
const step = compile((images: Tensor, labels: Tensor): Tensor => {
  optimizer.zeroGrad();
  const loss = nn.crossEntropy(model.forward(images), labels);
  loss.backward();
  optimizer.step();
  return loss;
});
for (let i = 0; i < 100; i++) console.log(await step(randn([64, 784]), randint(10, [64])).item());
