import type { Remote } from "comlink";
import type { FineTuner } from "../../engine/fine-tune/fine-tuner.ts";
import { KEPT_CHANNEL, type KeptModel, messageOf } from "../../protocol.ts";
import { byId, h, isOff, megabytes, oneAtATime, percent, setOff, setText, whole } from "../dom.ts";

const SHOWN_LABELS = 5;

/** Tries, downloads and deletes the kept model, whichever tab made it. */
export function modelCards(tuner: Remote<FineTuner>): void {
  const sentence = byId<HTMLTextAreaElement>("sentence");
  let kept: KeptModel | null = null;
  let zipUrl = "";

  const classify = oneAtATime(async () => {
    const odds = kept && sentence.value.trim() ? await tuner.classify(sentence.value) : [];
    setText("verdict-label", odds[0]?.[0] ?? "");
    setText("verdict-odds", odds[0] ? `${percent(odds[0][1])} sure` : kept ? "" : "It answers once it has trained.");
    const bar = ([label, value]: (typeof odds)[number]): HTMLElement =>
      h("label", {}, h("bdi", {}, label), h("progress", { value }), h("small", {}, percent(value)));
    byId("label-odds").replaceChildren(...odds.slice(0, SHOWN_LABELS).map(bar));
  });

  async function refresh(): Promise<void> {
    const now = await tuner.kept();
    const isNew = now?.savedAt !== kept?.savedAt;
    kept = now;
    setText("kept", kept ? describe(kept) : "There is no model yet. Once there is, it stays in this browser.");
    setText("save-model", kept ? `Download (${megabytes(kept.bytes)})` : "Download");
    for (const id of ["save-model", "delete-model"]) setOff(id, !kept);
    if (isNew || !kept) classify();
  }

  /** One click at a time, with any failure shown beside the button. */
  function onClick(id: string, act: () => Promise<void>): void {
    byId(id).addEventListener("click", async () => {
      if (isOff(id)) return;
      setOff(id, true);
      setText("model-problem", "");
      await act().catch((error: unknown) => setText("model-problem", messageOf(error)));
      await refresh();
    });
  }

  sentence.addEventListener("input", classify);
  onClick("save-model", async () => {
    setText("save-model", "Packing…");
    URL.revokeObjectURL(zipUrl);
    zipUrl = URL.createObjectURL(await tuner.zip());
    h("a", { href: zipUrl, download: "classifier.zip" }).click();
  });
  onClick("delete-model", async () => {
    if (confirm("Delete the fine-tuned model from this browser?")) await tuner.remove();
  });
  new BroadcastChannel(KEPT_CHANNEL).addEventListener("message", refresh);
  refresh();
}

function describe({ fileName, step, steps, accuracy, heldOut }: KeptModel): string {
  const score = `is right for ${percent(accuracy)} of ${whole(heldOut)} held-out rows`;
  return `The model from ${fileName} ${score}, at step ${whole(step)} of ${whole(steps)}. It is saved in this browser.`;
}
