import type { Files } from "./files.ts";
import { readAll } from "./streams.ts";

export const files: Files = {
  areRemote: true,

  async read(url: string, maxBytes: number): Promise<Uint8Array> {
    const { ok, status, body } = await fetch(url);
    if (!ok || !body) throw new Error(`the server answered ${status}`);
    return readAll(body, maxBytes);
  },
  walk: cannotList,
  findIdxFiles: cannotList,
};

async function cannotList(folder: string): Promise<never> {
  const advice = "Give loadIdx two URLs, or loadImageFolder the chosen files.";
  throw new Error(`${folder}: a browser cannot list a folder by its path. ${advice}`);
}
