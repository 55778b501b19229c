import { zipSync } from "fflate";
import { io } from "kindling";
import { REPORT_FILE, type Recipe } from "kindling/internal";
import { KEPT_CHANNEL, type KeptModel, messageOf } from "../../protocol.ts";

const FOLDER = "fine-tune";
/** It names the slot with the kept model. A new one is written to the other, so one of them is always whole. */
const RECORD = "kept.json";
const SLOTS = [`${FOLDER}/a`, `${FOLDER}/b`];
const changes = new BroadcastChannel(KEPT_CHANNEL);

export type Kept = KeptModel & { readonly slot: string };

/** The right to change the kept model, which one tab has at a time. */
export async function ownShelf<R>(work: () => Promise<R>): Promise<R> {
  const lock = await io.storage.lock(FOLDER).catch((cause: unknown) => {
    const question = isSecureContext ? "Is the window private?" : "Open it by https, or on localhost.";
    throw new Error(`This browser gives the page no storage to keep a model in. ${question}`, { cause });
  });
  if (!lock) throw new Error("Another tab is fine-tuning. Let it finish, or stop it there.");
  return work().finally(() => lock.release());
}

/** No tab replaces the kept model while `use` reads it. */
export async function withKept<R>(use: (kept: Kept | null) => R | Promise<R>): Promise<R> {
  // Where storage is refused, nothing was kept.
  const files = await io.storage.list(FOLDER).catch(() => null);
  if (!files) return use(null);
  return navigator.locks.request("the playground's fine-tuned model", async () => {
    const isThere = (await io.storage.list(FOLDER)).some(({ name }) => name === RECORD);
    return use(isThere ? JSON.parse(new TextDecoder().decode(await io.storage.read(`${FOLDER}/${RECORD}`))) : null);
  });
}

/** Fails now, and not after training, if there is no room to replace one model by another. */
export async function checkRoom(recipe: Recipe): Promise<void> {
  const spare = await spareSlots();
  try {
    for (const slot of spare) await write(slot, recipe, {});
  } finally {
    await Promise.all(spare.map(clear));
  }
}

/** Makes the recipe's model, as it is now, the kept one. */
export async function keep(recipe: Recipe, report: object, about: Omit<KeptModel, "bytes" | "savedAt">): Promise<void> {
  const [slot] = await spareSlots();
  await write(slot, recipe, report);
  let bytes = 0;
  for (const { name } of await io.storage.list(slot)) {
    const file = await io.storage.open(`${slot}/${name}`);
    bytes += file.size;
    await file.close();
  }
  const kept: Kept = { ...about, bytes, savedAt: Date.now(), slot };
  await withKept(async (old) => {
    await writeJson(`${FOLDER}/${RECORD}`, kept);
    if (old) await clear(old.slot);
  });
  changes.postMessage(null);
}

export async function removeKept(): Promise<void> {
  await withKept(async () => {
    await io.storage.remove(`${FOLDER}/${RECORD}`);
    await Promise.all(SLOTS.map(clear));
  });
  changes.postMessage(null);
}

/** Weights hardly compress, so the files are only stored. */
export async function zipOf({ slot }: Kept): Promise<Blob> {
  const files: Record<string, Uint8Array> = {};
  for (const { name } of await io.storage.list(slot)) files[name] = await io.storage.read(`${slot}/${name}`);
  return new Blob([zipSync(files, { level: 0 }) as Uint8Array<ArrayBuffer>], { type: "application/zip" });
}

function spareSlots(): Promise<string[]> {
  return withKept((kept) => SLOTS.filter((slot) => slot !== kept?.slot));
}

async function write(slot: string, { model, preprocessor }: Recipe, report: object): Promise<void> {
  try {
    for (const part of [model, preprocessor]) await part.savePretrained(slot);
    await writeJson(`${slot}/${REPORT_FILE}`, report);
  } catch (cause) {
    throw new Error(`The browser could not store the model. Is the disk full? (${messageOf(cause)})`, { cause });
  }
}

function writeJson(path: string, value: object): Promise<void> {
  return io.storage.write(path, new TextEncoder().encode(`${JSON.stringify(value, null, 2)}\n`));
}

async function clear(slot: string): Promise<void> {
  for (const { name } of await io.storage.list(slot)) await io.storage.remove(`${slot}/${name}`);
}
