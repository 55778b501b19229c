import { proxy, type Remote, wrap } from "comlink";
import type { Engine } from "../engine/worker.ts";
import { benchmarkView } from "./benchmark-view.ts";
import { showDevice } from "./device.ts";
import { byId, setText, showError } from "./dom.ts";
import { stepView } from "./step/step-view.ts";
import { showProgress, trainView } from "./train/train-view.ts";

const VIEWS = ["train", "step", "benchmark"];
const device = new URLSearchParams(location.search).get("device") ?? "auto";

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
      await engine.leave();
      location.assign(link.href);
    });
  }
}

addEventListener("unhandledrejection", ({ reason }) => showError(reason));
addEventListener("hashchange", route);
route();

startEngine().then((engine) => {
  saveBeforeSwitching(engine);
  trainView(engine);
  benchmarkView(engine);
  const showStep = stepView(engine);
  const enterView = (): void => {
    if (currentView() !== "benchmark") engine.stopBenchmark();
    if (currentView() === "step") showStep();
  };
  addEventListener("hashchange", enterView);
  enterView();
  byId<HTMLFieldSetElement>("controls").disabled = false;
}, showError);
