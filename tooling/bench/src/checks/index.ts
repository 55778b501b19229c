import { counts } from "./counts.ts";
import { csv } from "./csv.ts";
import type { Check } from "./finding.ts";
import { decode, qlora, resume } from "./formats.ts";
import { host } from "./host.ts";
import { images } from "./images.ts";
import { fft, solve, vmap } from "./math.ts";
import { ceiling, cliffs } from "./matmul.ts";
import { memory } from "./memory.ts";
import { first, lengths } from "./planning.ts";
import { finetune, generate } from "./pretrained.ts";
import { batch, drift, fit, threads } from "./scaling.ts";
import { serve } from "./serve.ts";
import { startup } from "./startup.ts";

export const CHECKS: ReadonlyMap<string, Check> = new Map(
  Object.entries({
    counts,
    host,
    cliffs,
    ceiling,
    batch,
    drift,
    fit,
    threads,
    startup,
    first,
    lengths,
    serve,
    csv,
    memory,
    images,
    vmap,
    fft,
    solve,
    decode,
    qlora,
    resume,
    finetune,
    generate,
  }),
);
