import { io } from "kindling";

export const [FOLDER, FILE] = ["playground", "last.ckpt"];
export const CHECKPOINT = `${FOLDER}/${FILE}`;
const ASK_EVERY_MS = 200;

/** Whether this tab came to own the saved run within `ms`. It then owns it until it closes. */
export async function ownSavedRun(ms: number): Promise<boolean> {
  for (let waited = 0; waited <= ms; waited += ASK_EVERY_MS) {
    // Where storage is refused, there is no saved run to share.
    if (await io.storage.lock(FOLDER).catch(() => true)) return true;
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
  }
  return false;
}
