import type { Remote } from "comlink";
import type { Engine } from "../../engine/worker.ts";
import { CLASSES, IMAGES } from "../../protocol.ts";
import { byId, h, oneAtATime, percent, setText } from "../dom.ts";
import { DrawingPad } from "./drawing-pad.ts";

/** Shows what the network makes of the drawing. Returns the function that asks it again. */
export function digitGuesser(engine: Remote<Engine>): () => void {
  const bars = Array.from({ length: CLASSES }, () => h("progress", { value: 0 }));
  byId("odds").append(...bars.map((bar, digit) => h("label", {}, String(digit), bar)));
  /** One question at a time, however fast the pen moves. */
  const guess = oneAtATime(async (): Promise<void> => {
    const { pixels } = pad;
    show(pixels ? await engine.predict(pixels) : []);
  });

  function show(odds: number[]): void {
    const best = odds.indexOf(Math.max(...odds));
    setText("guess", best < 0 ? "?" : String(best));
    setText("confidence", best < 0 ? "" : `${percent(odds[best])} sure`);
    for (const [digit, bar] of bars.entries()) bar.value = odds[digit] ?? 0;
  }

  const pad = new DrawingPad(guess);
  byId("clear").addEventListener("click", () => pad.show(null));
  byId("example").addEventListener("click", async () => {
    pad.show(await engine.testImage(Math.floor(Math.random() * IMAGES.t10k)));
  });
  return guess;
}
