import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canTestOn } from "@kindling/adapters";
import { unzipSync } from "fflate";
import { predict } from "kindling/tasks";
import type { Page, Request } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { expectToFit, numberIn, PHONE, servePlayground, until } from "./support.ts";
import { ANIMALS, FRUITS, serveHub } from "./tiny-hub.ts";

/** It is in the file's name, each text and each label, so a request that carried any of them would show it. */
const SECRET = "zqxsecret";
const [FRUIT, ANIMAL] = [`<img src=x>${SECRET}`, `animal-${SECRET}`];

function csvOf(rows: number) {
  const lines = Array.from({ length: rows }, (_, i) => {
    const words = i % 2 ? ANIMALS : FRUITS;
    return `${words[(i >> 1) % 5]} ${words[Math.floor(i / 10) % 5]} ${SECRET}${i},${i % 2 ? ANIMAL : FRUIT},${i % 7}`;
  });
  return ["remark,kind,day", ...lines].join("\n");
}

/** Reaches a control with Tab alone, which fails if it cannot be reached. */
async function tabTo(page: Page, id: string) {
  for (let presses = 0; (await page.evaluate(() => document.activeElement?.id)) !== id; presses++) {
    expect(presses, `Tab never reaches #${id}`).toBeLessThan(40);
    await page.keyboard.press("Tab");
  }
}

async function press(page: Page, id: string) {
  await tabTo(page, id);
  await page.keyboard.press("Enter");
}

async function drop(page: Page, name: string, contents: string | Buffer) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], name));
      return transfer;
    },
    [name, [...Buffer.from(contents)]] as const,
  );
  await page.dispatchEvent("h1", "drop", { dataTransfer });
}

const shown = (page: Page, id: string, hasText: string | RegExp) => page.locator(id, { hasText }).waitFor();

describe.runIf(canTestOn("swiftshader"))("fine-tuning, at a phone's width and by keyboard", () => {
  let site: Awaited<ReturnType<typeof servePlayground>>;
  let hub: Awaited<ReturnType<typeof serveHub>>;
  let page: Page;
  const requests: Request[] = [];
  const crashes: Error[] = [];
  beforeAll(async () => {
    hub = await serveHub();
    vi.stubEnv("VITE_HUB", hub.url);
    site = await servePlayground();
    ({ page } = await site.visit(true));
    page.context().on("request", (request) => requests.push(request));
    page.on("pageerror", (error) => crashes.push(error)).setDefaultTimeout(60_000);
    await page.setViewportSize(PHONE);
    await until(page, "#status", "Ready");
  });
  afterAll(async () => {
    hub?.close();
    await site?.close();
  });

  test.each<[string, string | Buffer, string]>([
    ["empty.csv", "", "empty.csv: it is empty"],
    ["book.xlsx", "PK", "book.xlsx is no CSV file"],
    ["rows.csv", '{"text": "a"}\n', "it holds JSON. Save it as CSV"],
    ["list.csv", "text\nfig\ncat\n", "has only one column"],
    ["same.csv", "text,label\nfig,a\ncat,a\nhen,a\nfox,a\n", "has only one label"],
    ["few.csv", "text,label\nfig,a\ncat,b\n", "has 2 examples"],
    ["bare.csv", "fig,a\ncat,b\npear,a\nfox,b\n", "name them with the “Column names” option"],
    ["old.csv", Buffer.from("text;label\nfig;é\ncat;b\npear;é\nfox;b\nkiwi;é.\n;b\n", "latin1"), "“Encoding” option"],
  ])("the dropped file %s gets a message", async (name, contents, message) => {
    await drop(page, name, contents);
    await shown(page, "#data-problem", message);
    expect(await page.getAttribute("#tune", "aria-disabled")).toBe("true");
    await expectToFit(page);
  });

  test("the option that a message names mends the file, and rows that are left out are told", async () => {
    await page.getByLabel("Encoding").selectOption("windows-1252");
    await until(page, "#data-status", "4 rows to learn from");
    expect(await page.innerText("#examples")).toMatch(/é 3.*b 2.*Left out 1 of 6 rows/s);
    await press(page, "use-example");
    await until(page, "#data-status", "example.csv: 48 rows");
  });

  test("many spellings hide no rows that were left out, and an option keeps the chosen columns", async () => {
    const labels = ["fruit", "fruit", "Fruit", "FRUIT", "fruit.", "pet", "pet", "Pet", "PET", "pet.", ""];
    await drop(
      page,
      "spelt.csv",
      ["remark,kind,day", ...labels.map((label, i) => `fig ${i},${label},${i}`)].join("\n"),
    );
    await until(page, "#data-status", "Choose the column");
    // In one task, so that the second choice comes before the worker's answer to the first.
    await page.evaluate(() => {
      for (const [id, value] of Object.entries({ "text-column": "remark", "label-column": "kind" })) {
        Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("change", { bubbles: true }));
      }
    });
    await until(page, "#examples", "Left out 1 of 11 rows");
    await page.click("#reading summary");
    await page.getByLabel("Skip last rows").fill("1");
    await page.keyboard.press("Tab");
    await until(page, "#examples", /pet 5(?!.*Left out)/s);
  });

  test("it asks for the columns, shows labels as text, and tells the size before it downloads", async () => {
    const chooser = page.waitForEvent("filechooser");
    await press(page, "choose-file");
    await (await chooser).setFiles({ name: `${SECRET}.csv`, mimeType: "text/csv", buffer: Buffer.from(csvOf(800)) });
    await until(page, "#data-status", "Choose the column with the texts, and the one with the labels.");
    await tabTo(page, "text-column");
    await page.keyboard.press("r");
    await until(page, "#data-status", "Choose the column with the labels.");
    await tabTo(page, "label-column");
    await page.keyboard.press("k");
    await until(page, "#data-status", "720 rows to learn from, and 80 held out");
    expect(await page.innerText("#examples")).toContain(`${FRUIT} 400`);
    expect(await page.innerText("#fine-tune")).toMatch(/never leaves this page.*downloads MiniLM, 91 MB/s);
    expect(hub.heard).toEqual([]);
  });

  test("a download can be stopped, and tried again after it fails", async () => {
    hub.faults.push(
      (response) => {
        const trickle = setInterval(() => response.write(Buffer.alloc(200_000)), 50);
        response.on("close", () => clearInterval(trickle));
      },
      (response) => response.writeHead(200, { "content-length": 99 }).write("breaks", () => response.destroy()),
    );
    await press(page, "tune");
    await until(page, "#tune-detail", /^[1-9]\d* MB of 91 MB/);
    await page.keyboard.press("Enter");
    await until(page, "#tune-status", "Stopped.");
    await page.keyboard.press("Enter");
    await shown(page, "#tune-problem", "cannot get model.safetensors");
    await page.keyboard.press("Enter");
    await page.locator("#tune-problem").waitFor({ state: "hidden" });
    await until(page, "#tune-status", "Finished.");
    await until(page, "#tune-step", "180 of 180");
    await until(page, "#kept", "is right for 100.0% of 80 held-out rows");
  });

  test("the model survives a reload, and its zip predicts in Node what the page does", async () => {
    await page.reload();
    await until(page, "#kept", `The model from ${SECRET}.csv`);
    const [texts, answers] = [[`kiwi fig ${SECRET}`, `fox hen ${SECRET}`], [] as [string, number][]];
    await tabTo(page, "sentence");
    for (const text of texts) {
      await page.fill("#sentence", "");
      await page.locator("#verdict-odds:empty").waitFor({ state: "attached" });
      await page.keyboard.insertText(text);
      await until(page, "#verdict-odds", "sure");
      answers.push([await page.innerText("#verdict-label"), (await numberIn(page, "#verdict-odds")) / 100]);
    }
    expect(answers.map(([label]) => label)).toEqual([FRUIT, ANIMAL]);
    expect(await page.locator("main img").count()).toBe(0);
    await expectToFit(page);

    const download = page.waitForEvent("download");
    await press(page, "save-model");
    const folder = mkdtempSync(join(tmpdir(), "kindling-playground-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    for (const [name, bytes] of Object.entries(unzipSync(readFileSync(await (await download).path())))) {
      writeFileSync(join(folder, name), bytes);
    }
    writeFileSync(join(folder, "new.csv"), ["day,remark", ...texts.map((text) => `1,${text}`)].join("\n"));
    expect(await predict(folder, join(folder, "new.csv"), { device: "cpu", quiet: true })).toEqual(
      answers.map(([label, score], i) => ({ label, score: expect.closeTo(score, 2), row: i + 2 })),
    );
  });

  test("it asks before it replaces a model or is left, keeps other tabs out, and Stop keeps what it learnt", async () => {
    await drop(page, "long.csv", csvOf(12_000).replace("remark,kind", "text,label"));
    await until(page, "#data-status", "long.csv:");
    const { page: other } = await site.visit(true, "#/fine-tune", page);
    await other.click("#use-example");
    await until(other, "#data-status", "example.csv");
    other.on("dialog", (dialog) => dialog.accept());

    const answer = async (how: "accept" | "dismiss", act: () => Promise<unknown>) => {
      const asked = page.waitForEvent("dialog").then((dialog) => dialog[how]().then(() => dialog));
      await act();
      return asked;
    };
    await page.bringToFront();
    expect((await answer("dismiss", () => press(page, "tune"))).message()).toContain("replaces the model");
    expect(await page.innerText("#tune-status")).toBe("Ready.");
    await answer("accept", () => press(page, "tune"));
    await until(page, "#tune-status", "Training.");
    await other.click("#tune");
    await shown(other, "#tune-problem", "Another tab is fine-tuning");
    expect((await answer("dismiss", () => page.close({ runBeforeUnload: true }))).type()).toBe("beforeunload");

    await page.press("#tune", "Enter");
    await until(page, "#tune-status", "Stopped.");
    expect(await numberIn(page, "#tune-step")).toBeLessThan(2025);
    await until(page, "#kept", /from long\.csv .* at step [\d,]+ of 2,025/);
    await shown(other, "#kept", "from long.csv");
    await page.click("#use-example");
    await until(page, "#tune-step", "–");

    await answer("accept", () => press(page, "delete-model"));
    for (const tab of [page, other]) await shown(tab, "#kept", "no model yet");
    await other.close();
    await page.reload();
    await until(page, "#kept", "no model yet");
  });

  test("a browser with no room for the model says so before it trains", async () => {
    const { page } = await site.visit(true, "#/fine-tune");
    const devTools = await page.context().newCDPSession(page);
    await devTools.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize: 4000 });
    await page.click("#use-example");
    await page.click("#tune");
    await shown(page, "#tune-problem", "could not store the model");
    expect(await page.innerText("#tune-step")).toBe("0 of 60");
    await page.close();
  });

  test("it trains on WebGPU, and a change of device keeps what it has learnt", async () => {
    const { page } = await site.visit(true, "?device=webgpu#/fine-tune");
    await drop(page, "rows.csv", csvOf(300).replace("remark,kind", "text,label"));
    await page.click("#tune");
    await until(page, "#tune-status", "Training.");
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("link", { name: "CPU" }).click();
    await until(page, "#device-name", "Running on the CPU");
    await until(page, "#kept", "The model from rows.csv");
    await page.close();
  });

  test("no request carried the data", async () => {
    const sent = requests.filter((request) => !request.url().startsWith("blob:"));
    // The worker's own requests are among them.
    expect(sent.some((request) => request.url().endsWith("model.safetensors"))).toBe(true);
    const origins = [new URL(page.url()).origin, hub.url];
    for (const request of sent) {
      const { origin, search } = new URL(request.url());
      expect([request.method(), request.postData(), search, origins.includes(origin)]).toEqual(["GET", null, "", true]);
    }
    const all = [...sent.map((request) => request.url() + JSON.stringify(request.headers())), ...hub.heard];
    expect(all.filter((line) => line.includes(SECRET))).toEqual([]);
    expect(crashes).toEqual([]);
  });
});
