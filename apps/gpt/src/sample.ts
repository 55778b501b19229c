import { compile, noGrad, type Tensor, tensor } from "kindling";
import type { Gpt } from "./gpt.ts";

/** Continues the prompt without end, one character at a time. A temperature of 0 takes the likeliest. */
export async function* sample(gpt: Gpt, prompt: Iterable<number>, temperature: number): AsyncGenerator<number> {
  const { context } = gpt.size;
  const cache = gpt.newCache();
  const whole = (value: number): Tensor => tensor([value], { dtype: "int32" });
  const feed = compile((id: number, position: number): Tensor => {
    const logits = noGrad(() => gpt.step(whole(id), whole(position), cache));
    return temperature === 0 ? logits.argmax() : logits.sub(logits.amax()).div(temperature).softmax(-1).multinomial(1);
  });
  let window = [...prompt].slice(-context);
  for (let position = 0; ; position++) {
    // Positions are absolute, so a full cache cannot slide: it is filled again from the newest half of the text.
    if (position === context) [window, position] = [window.slice(-Math.ceil(context / 2)), 0];
    const drawn = feed(window[position], position);
    const next = await drawn.item();
    drawn.dispose();
    if (position < window.length - 1) continue;
    window.push(next);
    yield next;
  }
}
