import { loadSafetensors, type Source } from "@kindling/io";
import type { Tensor } from "@kindling/tensor";
import * as models from "../../src/index.ts";

type Tensors = Record<string, Tensor>;

export type Expected = Awaited<ReturnType<typeof readExpected>>;

const camel = (name: string) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/** What Python recorded, by group. */
export async function readExpected(source: Source) {
  const { tensors, metadata } = await loadSafetensors(source);
  const group = (name: string, rename = (key: string) => key): Tensors =>
    Object.fromEntries(
      Object.entries(tensors).flatMap(([key, value]) =>
        key.startsWith(`${name}/`) ? [[rename(key.slice(name.length + 1)), value]] : [],
      ),
    );
  const about = JSON.parse(metadata.about);
  return {
    about,
    auto: Reflect.get(models, about.model),
    inputs: group("input", camel),
    outputs: group("output", camel),
    loss: group("loss").value,
    gradients: group("gradient"),
    tokens: group("tokens"),
  };
}

/** The largest difference, as a share of the largest expected value if that is above 1. NaN if the shapes differ. */
export async function distance(actual: Tensor | null | undefined, expected: Tensor, relative = true) {
  if (String(actual?.shape) !== String(expected.shape)) return Number.NaN;
  const [a, b] = [await (actual as Tensor).data(), await expected.data()];
  let [most, scale] = [0, 1];
  for (let i = 0; i < b.length; i++)
    [most, scale] = [Math.max(most, Math.abs(a[i] - b[i])), Math.max(scale, Math.abs(b[i]))];
  return relative ? most / scale : most;
}
