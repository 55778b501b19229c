import { type ImageOptions, loadCsv, loadImage } from "../src/index.ts";

export async function decode(bytes: number[], options?: ImageOptions) {
  const { pixels, shape } = await loadImage(new File([Uint8Array.from(bytes)], "picture"), options);
  return { pixels: [...pixels], shape };
}

export async function fetchColumn(text: string, column: string) {
  return [...(await loadCsv(URL.createObjectURL(new Blob([text])))).numbers(column)];
}
