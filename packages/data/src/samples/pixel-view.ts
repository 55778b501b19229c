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
  for (let y = rows.first; y < rows.end && count > 0; y++) {
    const [from, to] = [start + y * rows.step + first * step, y * width + first];
    if (Math.abs(step) > 1) {
      separateColours(data, from, step, target.subarray(to), count, area);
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
  row: NumberArray,
  count: number,
  area: number,
): void {
  for (let x = 0, at = from | 0; x < count; x++, at = (at + step) | 0) {
    row[x] = data[at];
    row[x + area] = data[at + 1];
    row[x + 2 * area] = data[at + 2];
  }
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
