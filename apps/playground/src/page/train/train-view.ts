import type { Remote } from "comlink";
import type { Engine } from "../../engine/worker.ts";
import { EPOCHS, messageOf, type Phase, type Progress, STEPS, STEPS_PER_EPOCH } from "../../protocol.ts";
import { byId, percent, setOff, setText, whole } from "../dom.ts";
import { lineChart } from "../line-chart.ts";
import { confusionMatrix } from "./confusion-matrix.ts";
import { digitGuesser } from "./digit-guesser.ts";

const PHASES: Record<Phase, { button: string; status: string; action?: "train" | "pause" }> = {
  elsewhere: { button: "Train", status: "This run is open in another tab. Close that one to go on here." },
  ready: { button: "Train", status: "Ready. The network knows nothing yet.", action: "train" },
  starting: { button: "Pause", status: "Loading the digits and compiling the step…", action: "pause" },
  training: { button: "Pause", status: "Training.", action: "pause" },
  pausing: { button: "Pause", status: "Pausing…" },
  paused: { button: "Resume", status: "Paused.", action: "train" },
  finished: { button: "Done", status: "Finished." },
  failed: { button: "Train", status: "It failed. Train tries again.", action: "train" },
};

const drawLoss = lineChart(
  "loss-chart",
  [
    { label: "Training batch", tone: "accent", borderWidth: 1, order: 1 },
    { label: "Test images", tone: "cool" },
  ],
  { xTitle: "Step", format: (y) => y.toFixed(3), tick: String, y: { min: 0, suggestedMax: 2.5 } },
);
const drawAccuracy = lineChart("accuracy-chart", [{ label: "Test images", tone: "cool", pointRadius: 2 }], {
  xTitle: "Step",
  format: percent,
  tick: (y) => `${whole(100 * y)}%`,
  y: { max: 1, suggestedMin: 0.8 },
});
const drawConfusion = confusionMatrix();
let phase: Phase = "ready";
let guessAgain = (): void => {};

function showPhase(now: Phase): void {
  phase = now;
  setText("toggle", PHASES[phase].button);
  setOff("toggle", !PHASES[phase].action);
  setOff("reset", phase === "elsewhere");
  setText("status", PHASES[phase].status);
}

export function showProgress(progress: Progress): void {
  const { history, savedStep, imagesPerSecond } = progress;
  const { step, trainLoss, testLoss, accuracy } = history;
  const hasHeard = progress.phase !== "starting" && progress.phase !== "training";
  if (phase !== "pausing" || hasHeard) showPhase(progress.phase);
  const pace = imagesPerSecond > 0 ? `${whole(imagesPerSecond)} images a second.` : "";
  const saved = savedStep === null || phase === "elsewhere" ? "" : `Step ${whole(savedStep)} is saved in this browser.`;
  setText("detail", phase === "training" ? pace : saved);
  setText("problem", progress.problem ?? "");
  byId<HTMLProgressElement>("progress").value = step / STEPS;

  const [loss, score] = [testLoss.at(-1), accuracy.at(-1)];
  setText("step-count", whole(step));
  setText("epoch", `${Math.ceil(step / STEPS_PER_EPOCH)} of ${EPOCHS}`);
  setText("loss", loss?.y.toFixed(3) ?? "–");
  setText("accuracy", score ? percent(score.y) : "–");
  drawLoss(trainLoss, testLoss);
  drawAccuracy(accuracy);
  drawConfusion(history.confusion);
  guessAgain();
}

export function trainView(engine: Remote<Engine>): void {
  guessAgain = digitGuesser(engine);
  byId("toggle").addEventListener("click", () => {
    const { action } = PHASES[phase];
    // A busy worker may take seconds to hear of it.
    if (action === "pause") showPhase("pausing");
    if (action) engine[action]().catch((error: unknown) => setText("problem", messageOf(error)));
  });
  byId("reset").addEventListener("click", () => {
    if (phase === "ready" || phase === "elsewhere") return;
    if (confirm("Forget what the network has learnt, and delete its checkpoint?")) engine.reset();
  });
}
