import { canTestOn } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { expect, onTestFinished, test } from "vitest";
import { mockHub } from "./mock-hub.ts";
import { CASES } from "./preprocessing/cases.ts";

test.runIf(canTestOn("swiftshader"))(
  "a page loads from the hub, its cache, an address and its own storage",
  async () => {
    const { files, ids } = CASES.tokenizers[5];
    const hub = await mockHub(
      Object.fromEntries(Object.entries(files).map(([name, json]) => [name, JSON.stringify(json)])),
    );
    const { call, close } = await openPage(new URL("./hub-page.ts", import.meta.url));
    onTestFinished(close);
    const encode = (name: string) => call("encode", name, hub.url, CASES.texts[8]);
    for (const name of [`${hub.url}/acme/tiny/resolve/main`, "acme/tiny"])
      expect(await encode(name)).toEqual([ids[8], ids[8]]);
    hub.close();
    expect(await encode("acme/tiny")).toEqual([ids[8], ids[8]]);
    expect(await call("streams")).toBe(1);
  },
);
