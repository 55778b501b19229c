import { browsers, canOpen, openPage, type Page } from "@kindling/adapters/browser";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BAND, distance, halves, PICTURES, SEE_THROUGH } from "./pictures.ts";

for (const browser of browsers)
  describe.runIf(canOpen(browser))(`in ${browser}`, () => {
    let page: Page;
    const decode = (file: Uint8Array, options = {}) =>
      page.call<{ pixels: number[]; shape: number[] }>("decode", [...file], options);
    beforeAll(async () => {
      page = await openPage(new URL("./page.ts", import.meta.url), { browser });
    });
    afterAll(() => page.close());

    test.each(PICTURES)("%s", async (_, file, shape, colours, tolerance) => {
      const image = await decode(file, { depth: 8 });
      expect(image.shape).toEqual(shape);
      expect(distance(image.pixels, colours)).toBeLessThanOrEqual(tolerance);
    });

    test.each(SEE_THROUGH)("%s keeps the colours under what is transparent, if asked", async (_, file, colours) => {
      for (const size of [undefined, 8]) {
        const { pixels } = await decode(file, { size, depth: 8, transparency: "ignore" });
        expect(distance(pixels, colours)).toBeLessThanOrEqual(1);
      }
    });

    test("an image is stretched, or cut to its centre", async () => {
      expect((await decode(BAND, { size: 8 })).pixels[0]).toBe(0);
      expect((await decode(BAND, { size: 8, fit: "crop" })).pixels[0]).toBe(200);
    });

    test("16 bits are not reduced unasked", async () => {
      const file = await halves([1], [2]).toColourspace("grey16").png().toBuffer();
      await expect(decode(file)).rejects.toThrow("set the depth option to 8");
    });

    test("a broken image is named", async () => {
      await expect(decode(BAND.subarray(0, 30))).rejects.toThrow("picture: cannot decode it");
    });

    test("a CSV file loads from a URL", async () => {
      expect(await page.call("fetchColumn", '\uFEFFa;b\r\n"x;y";1,5\r\nz;2\r\n', "B")).toEqual([1.5, 2]);
    });
  });
