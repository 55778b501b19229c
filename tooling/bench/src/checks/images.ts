import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { data } from "kindling";
import { start } from "../kindling/library.ts";
import type { Options } from "../options.ts";
import { python } from "../peers/pytorch.ts";
import type { Check, Finding } from "./finding.ts";

const [SIDE, BATCH, BATCHES] = [224, 32, 20];

/** Prints the milliseconds that each batch is waited for, around steps of the given length. */
const PYTORCH = `import glob, random, sys, time, numpy, torch
from PIL import Image, ImageOps
class Images(list):
    def __getitem__(self, i):
        image = ImageOps.expand(Image.open(list.__getitem__(self, i)).resize((${SIDE}, ${SIDE}), Image.BILINEAR), 4)
        x, y = random.randrange(9), random.randrange(9)
        image = image.crop((x, y, x + ${SIDE}, y + ${SIDE}))
        image = ImageOps.mirror(image) if random.random() < 0.5 else image
        return torch.from_numpy(numpy.array(image)).permute(2, 0, 1) / 255
waits, since = [], time.perf_counter()
for batch in torch.utils.data.DataLoader(Images(glob.glob(sys.argv[1] + "/*/*")), ${BATCH}, num_workers=2, multiprocessing_context="fork"):
    waits.append(1000 * (time.perf_counter() - since))
    time.sleep(float(sys.argv[2]) / 1000)
    since = time.perf_counter()
print(waits)`;

export const images: Check = {
  summary: "how long a loop waits for augmented JPEGs, alone and around a step that blocks it",
  async *run(options: Options): AsyncGenerator<Finding> {
    await start(options);
    const folder = mkdtempSync(join(tmpdir(), "kindling-images-"));
    try {
      await writePictures(folder, BATCH * (options.smoke ? 2 : BATCHES));
      const pictures = await data.loadImageFolder(folder, { size: SIDE });
      const augmented = data.map(pictures, ([image], random) =>
        data.randomHorizontalFlip(data.randomCrop(image, SIDE, random, { padding: 4 }), random),
      );
      const waitAround = async (stepMs: number): Promise<number> => {
        const waits: number[] = [];
        let since = performance.now();
        for await (const _ of new data.DataLoader(augmented, { batchSize: BATCH })) {
          waits.push(performance.now() - since);
          // It blocks the thread as a step on the CPU does, but leaves the cores free.
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stepMs);
          since = performance.now();
        }
        return steadyMean(waits);
      };
      // The first pass compiles the loops and starts the threads.
      await waitAround(0);
      const alone = await waitAround(0);
      const around = await waitAround(alone);
      yield { subject: "alone", value: (1000 * BATCH) / alone, unit: "images/s" };
      yield { subject: "around a step as long", value: around, unit: "ms for a batch" };
      yield { subject: "around a step as long", value: around / alone, unit: "of the wait alone", atMost: 0.5 };
      if (options.smoke) return;
      if (spawnSync(python(), ["-c", "import torch, PIL"]).status !== 0) {
        return console.error(`Leaving out pytorch, as ${python()} cannot import it and Pillow`);
      }
      const theirs = (stepMs: number): number[] =>
        JSON.parse(execFileSync(python(), ["-c", PYTORCH, folder, `${stepMs}`], { encoding: "utf8" }));
      yield { subject: "pytorch, two workers, alone", value: (1000 * BATCH) / mean(theirs(0)), unit: "images/s" };
      yield { subject: "pytorch, around the same step", value: steadyMean(theirs(alone)), unit: "ms for a batch" };
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}

/** Nothing can overlap with the first batch. A median would hide the collector, which runs in some of the others. */
function steadyMean(waits: readonly number[]): number {
  return mean(waits.slice(1));
}

/** Of a usual size in ImageNet. */
async function writePictures(folder: string, count: number): Promise<void> {
  const { default: sharp } = await import("sharp");
  const noise = { type: "gaussian", mean: 128, sigma: 50 } as const;
  const coarse = await sharp({ create: { width: 160, height: 120, channels: 3, background: "grey", noise } })
    .png()
    .toBuffer();
  const picture = await sharp(coarse).resize(500, 375).jpeg({ quality: 90 }).toBuffer();
  mkdirSync(join(folder, "class"));
  for (let i = 0; i < count; i++) writeFileSync(join(folder, "class", `${i}.jpg`), picture);
}
