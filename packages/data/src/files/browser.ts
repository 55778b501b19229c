import type { Files, FolderEntry } from "./files.ts";
import { readAll } from "./streams.ts";

export const files: Files = {
  async read(url: string, maxBytes: number): Promise<Uint8Array> {
    const { ok, status, body } = await fetch(url);
    if (!ok || !body) throw new Error(`the server answered ${status}`);
    return readAll(body, maxBytes);
  },

  async list(): Promise<FolderEntry[]> {
    throw new Error(
      "a browser cannot list a folder by its path. Give loadIdx two URLs, or loadImageFolder the chosen files.",
    );
  },
};
