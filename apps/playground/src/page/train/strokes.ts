import { type Point, SIDE } from "../../protocol.ts";

/** Points in the unit square. */
export type Stroke = Point[];

/** MNIST's digits fit a box of 20 pixels, pen included. */
const [BOX, PEN] = [17.5, 2.5];

export function trace(context: CanvasRenderingContext2D, strokes: readonly Stroke[], lineWidth: number): void {
  Object.assign(context, { lineWidth, lineCap: "round", lineJoin: "round", strokeStyle: "white" });
  context.beginPath();
  for (const stroke of strokes) {
    // The nudge makes a dot of a stroke with one point.
    context.moveTo(stroke[0].x + 1e-4, stroke[0].y);
    for (const { x, y } of stroke) context.lineTo(x, y);
  }
  context.stroke();
}

/** Prepares a drawing as MNIST's digits were: scaled into a box, with its centre of mass in the middle. */
export function toPixels(strokes: readonly Stroke[]): Float32Array {
  const points = strokes.flat();
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = BOX / Math.max(right - left, bottom - top, 0.1);
  const middle = { x: (left + right) / 2, y: (top + bottom) / 2 };
  const mass = centreOfMass(rasterize(strokes, scale, middle));
  return rasterize(strokes, scale, { x: middle.x + mass.x / scale, y: middle.y + mass.y / scale });
}

function rasterize(strokes: readonly Stroke[], scale: number, centre: Point): Float32Array {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.setTransform(scale, 0, 0, scale, SIDE / 2 - scale * centre.x, SIDE / 2 - scale * centre.y);
  trace(context, strokes, PEN / scale);
  const { data } = context.getImageData(0, 0, SIDE, SIDE);
  return Float32Array.from({ length: SIDE * SIDE }, (_, i) => data[4 * i + 3] / 255);
}

/** In pixels from the middle of the image. */
function centreOfMass(pixels: Float32Array): Point {
  const total = pixels.reduce((sum, ink) => sum + ink);
  const mean = (position: (i: number) => number): number =>
    pixels.reduce((sum, ink, i) => sum + ink * (position(i) + 0.5), 0) / total - SIDE / 2;
  return { x: mean((i) => i % SIDE), y: mean((i) => Math.floor(i / SIDE)) };
}
