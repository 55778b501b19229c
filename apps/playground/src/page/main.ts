import { proxy, type Remote, wrap } from "comlink";
import type { Engine } from "../engine/worker.ts";
import { benchmarkView } from "./benchmark-view.ts";
import { showDevice } from "./device.ts";
import { byId, setText, showError } from "./dom.ts";
import { FineTuneView } from "./fine-tune/fine-tune-view.ts";
import { stepView } from "./step/step-view.ts";
import { showProgress, trainView } from "./train/train-view.ts";

const VIEWS = ["train", "fine-tune", "step", "benchmark"];
const device = new URLSearchParams(location.search).get("device") ?? "auto";
let fineTune: Promise<FineTuneView> | undefined;

function currentView(): string {
  return VIEWS.find((view) => location.hash === `#/${view}`) ?? VIEWS[0];
}

function route(): void {
  for (const view of VIEWS) {
    byId(view).hidden = view !== currentView();
    byId(`to-${view}`).ariaCurrent = view === currentView() ? "page" : null;
  }
  for (const link of byId("devices").querySelectorAll("a")) {
    link.hash = location.hash;
    link.ariaCurrent = link.search === `?device=${device}` ? "true" : null;
  }
}

async function startEngine(): Promise<Remote<Engine>> {
  const worker = new Worker(new URL("../engine/worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("error", ({ message }) => showError(message ?? "Kindling did not load. Reload the page."));
  const engine = await new (wrap<typeof Engine>(worker))(location.href, proxy(showProgress));
  try {
    showDevice(await engine.open(device));
  } catch (error) {
    setText("device-name", "This device did not start. Choose another.");
    throw error;
  }
  return engine;
}

/** A change of device loads the page anew, so the steps since the last save are saved first. */
function saveBeforeSwitching(engine: Remote<Engine>): void {
  for (const link of byId("devices").querySelectorAll("a")) {
    link.addEventListener("click", async (event) => {
      const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
      if (opensElsewhere) return;
      event.preventDefault();
      const view = await fineTune?.catch(() => null);
      if (view && !(await view.leave())) return;
      await engine.leave();
      location.assign(link.href);
    });
  }
}

/** A file may be dropped anywhere. The browser would otherwise open it in place of the page. */
function onDrop(open: (files: File[]) => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") open([...(event.dataTransfer?.files ?? [])]);
    });
  }
}

addEventListener("unhandledrejection", ({ reason }) => showError(reason));
addEventListener("hashchange", route);
route();

const started = startEngine();

function openFineTune(): Promise<FineTuneView> {
  fineTune ??= started.then(async (engine) => new FineTuneView(await engine.fineTuner()));
  return fineTune;
}

onDrop(async (files) => {
  location.hash = "#/fine-tune";
  (await openFineTune()).data.open(files);
});

started.then((engine) => {
  saveBeforeSwitching(engine);
  trainView(engine);
  benchmarkView(engine);
  const showStep = stepView(engine);
  const enterView = (): void => {
    if (currentView() !== "benchmark") engine.stopBenchmark();
    if (currentView() === "step") showStep();
    if (currentView() === "fine-tune") openFineTune();
  };
  addEventListener("hashchange", enterView);
  enterView();
  byId<HTMLFieldSetElement>("controls").disabled = false;
}, showError);
