import { storage } from "@kindling/io";
import { addressOf, type HubOptions, type Place, type Platform, readBody, request } from "./hub.ts";

export const platform: Platform = {
  // A page without storage, or a name that is no path in it, has no such folder.
  folder: async (name: string): Promise<string | null> =>
    (await storage.list(name).catch(() => [])).length > 0 ? name : null,
  url: (name: string): string | null => (/^(https?:|\.*\/)/.test(name) ? new URL(name, location.href).href : null),
  hub: (name: string, options: HubOptions): Place => ({
    async find(file: string): Promise<Blob | null> {
      const url = addressOf(name, file, options);
      // Only pages served over HTTPS or from localhost have a cache.
      const cache = await globalThis.caches?.open("kindling-models");
      const cached = await cache?.match(url);
      if (cached) return cached.ok ? cached.blob() : null;
      const response = await request(url, {}, options);
      const blob = response.ok ? await readBody(response, file, options) : null;
      // A full cache costs a download next time, and nothing now.
      await cache?.put(url, new Response(blob, { status: response.status })).catch(() => {});
      return blob;
    },
  }),
};
