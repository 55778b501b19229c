import { sizeOf } from "@kindling/tensor/internal";
import type { Image, NumberArray } from "./sample.ts";

interface Axis {
  readonly size: number;
  /** From one value to the next in the data. */
  readonly step: number;
  /** The part that is in the data. The rest is padding. */
  readonly first: number;
  readonly end: number;
}

/** Where an image's pixels are in some data. A crop or a flip changes only this. */
export interface PixelView {
  readonly data: NumberArray;
  /** Whether nobody else holds the data, so that it cannot change. */
  readonly isPrivate: boolean;
  /** The position of the first channel's top left corner. */
  readonly start: number;
  /** Channels, rows and columns. */
  readonly axes: readonly Axis[];
  readonly fill: number;
}

/** The images whose pixels nobody has read. Those go from the decoder to their batch in one copy, however they are augmented. */
const unread = new WeakMap<object, PixelView>();

export function unreadView(value: unknown): PixelView | undefined {
  return unread.get(value as object);
}

export function viewOf(image: Image): PixelView {
  const [, height, width] = image.shape;
  return unread.get(image) ?? wholeView(image.pixels, image.shape, [height * width, width, 1], false);
}

export function wholeView(data: NumberArray, shape: Image["shape"], steps: number[], isPrivate: boolean): PixelView {
  const axes = shape.map((size, axis): Axis => ({ size, step: steps[axis], first: 0, end: size }));
  return { data, isPrivate, start: 0, axes, fill: 0 };
}

/** The box of `sizes` at `corner`, for each axis. What it has outside the view is `fill`. */
export function cropped(view: PixelView, corner: number[], sizes: number[], fill: number): PixelView {
  if (fill !== view.fill && isPadded(view)) return cropped(viewOf(copyOf(view)), corner, sizes, fill);
  const axes = view.axes.map(({ step, first, end }, axis): Axis => {
    const [from, size] = [corner[axis], sizes[axis]];
    return { size, step, first: Math.max(0, first - from), end: Math.min(size, end - from) };
  });
  return { ...view, start: axes.reduce((at, { step }, axis) => at + step * corner[axis], view.start), axes, fill };
}

export function flipped(view: PixelView, axis: number): PixelView {
  const { size, step, first, end } = view.axes[axis];
  const axes = view.axes.with(axis, { size, step: -step, first: size - end, end: size - first });
  return { ...view, start: view.start + (size - 1) * step, axes };
}

/** It is copied at once if its data may change, or if it would keep much more than itself alive. */
export function imageOf(view: PixelView): Image {
  const shape = shapeOf(view);
  if (!view.isPrivate || view.data.length > 2 * sizeOf(shape)) return copyOf(view);
  const image = lazyImage(shape);
  unread.set(image, view);
  return image;
}

function lazyImage(shape: Image["shape"]): Image {
  let pixels: Image["pixels"];
  const image = {
    get pixels(): Image["pixels"] {
      const view = unread.get(image);
      if (view) pixels = copyOf(view).pixels;
      unread.delete(image);
      return pixels;
    },
    set pixels(value: Image["pixels"]) {
      pixels = value;
      unread.delete(image);
    },
    shape,
  };
  return image;
}

/** Writes the pixels channel after channel. */
export function copyView(view: PixelView, target: NumberArray): void {
  const { data, start, axes, fill } = view;
  const [channels, rows, { size: width, step, first, end }] = axes;
  const [area, count] = [rows.size * width, end - first];
  if (isPadded(view)) target.fill(fill);
  const words = data instanceof Uint8Array && target instanceof Uint8Array ? [data, target].map(wordsOf) : undefined;
  for (let y = rows.first; y < rows.end && count > 0; y++) {
    const [from, to] = [start + y * rows.step + first * step, y * width + first];
    if (Math.abs(step) > 1) {
      // A word reaches past its pixel, so the data's last pixel is not read as one.
      const inWords = words && Math.max(from, from + (count - 1) * step) + 4 <= data.length ? count & -4 : 0;
      if (words) separateInWords(words[0], from, step, words[1], to, inWords, area);
      separateColours(data, from + inWords * step, step, target, to + inWords, count - inWords, area);
      continue;
    }
    for (let channel = 0; channel < channels.size; channel++) {
      const lowest = from + channel * channels.step + Math.min(0, (count - 1) * step);
      const row = target.subarray(to + channel * area, to + channel * area + count);
      row.set(data.subarray(lowest, lowest + count));
      if (step < 0) row.reverse();
    }
  }
}

/** A row as a decoder gives it, with red, green and blue side by side. */
function separateColours(
  data: NumberArray,
  from: number,
  step: number,
  target: NumberArray,
  to: number,
  count: number,
  area: number,
): void {
  for (let x = to, at = from | 0; x < to + count; x++, at = (at + step) | 0) {
    target[x] = data[at];
    target[x + area] = data[at + 1];
    target[x + 2 * area] = data[at + 2];
  }
}

/** The same for bytes, four pixels at a time, which takes half as long. */
function separateInWords(
  data: DataView,
  from: number,
  step: number,
  target: DataView,
  to: number,
  count: number,
  area: number,
): void {
  for (let x = to, at = from | 0; x < to + count; x += 4, at = (at + 4 * step) | 0) {
    const a = data.getInt32(at, true);
    const b = data.getInt32(at + step, true);
    const c = data.getInt32(at + 2 * step, true);
    const d = data.getInt32(at + 3 * step, true);
    // Each holds two pixels' red in its low half, and their blue in its high half.
    const ab = (a & 0xff00ff) | ((b & 0xff00ff) << 8);
    const cd = (c & 0xff00ff) | ((d & 0xff00ff) << 8);
    target.setInt32(x, (ab & 0xffff) | (cd << 16), true);
    target.setInt32(x + area, ((a >> 8) & 0xff) | (b & 0xff00) | ((c & 0xff00) << 8) | ((d & 0xff00) << 16), true);
    target.setInt32(x + 2 * area, (ab >>> 16) | (cd & 0xffff0000), true);
  }
}

function wordsOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

/** Black pixels of the same depth. */
export function pixelsLike(pixels: NumberArray, length: number): Image["pixels"] {
  return new (pixels instanceof Uint16Array ? Uint16Array : Uint8Array)(length);
}

function copyOf(view: PixelView): Image {
  const shape = shapeOf(view);
  const pixels = pixelsLike(view.data, sizeOf(shape));
  copyView(view, pixels);
  return { pixels, shape };
}

function shapeOf({ axes: [channels, rows, columns] }: PixelView): Image["shape"] {
  return [channels.size, rows.size, columns.size];
}

function isPadded({ axes }: PixelView): boolean {
  return axes.some(({ size, first, end }) => first > 0 || end < size);
}
