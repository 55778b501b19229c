import { type Point, SIDE } from "../../protocol.ts";
import { byId } from "../dom.ts";
import { type Stroke, toPixels, trace } from "./strokes.ts";

const KEY_STEP = 0.05;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -KEY_STEP, y: 0 },
  ArrowRight: { x: KEY_STEP, y: 0 },
  ArrowUp: { x: 0, y: -KEY_STEP },
  ArrowDown: { x: 0, y: KEY_STEP },
};

/** A canvas to draw on with a pointer, or with the arrow keys and the space bar. */
export class DrawingPad {
  readonly #canvas = byId<HTMLCanvasElement>("pad");
  readonly #onChange: () => void;
  #strokes: Stroke[] = [];
  #image: Float32Array | null = null;
  #pen: Point = { x: 0.5, y: 0.2 };
  #isDown = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    const canvas = this.#canvas;
    const under = ({ offsetX, offsetY }: PointerEvent): Point => ({
      x: offsetX / canvas.clientWidth,
      y: offsetY / canvas.clientHeight,
    });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#isDown = false;
      this.#move(under(event), true);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.#move(under(event), true);
    });
    for (const type of ["lostpointercapture", "blur"])
      canvas.addEventListener(type, () => this.#move(this.#pen, false));
    canvas.addEventListener("keydown", (event) => this.#press(event));
    this.#paint();
  }

  /** What the network sees; null if the pad is blank. */
  get pixels(): Float32Array | null {
    return this.#strokes.length > 0 ? toPixels(this.#strokes) : this.#image;
  }

  /** Replaces the drawing with an image, or with nothing. */
  show(image: Float32Array | null): void {
    [this.#strokes, this.#image, this.#isDown] = [[], image, false];
    this.#paint();
    this.#onChange();
  }

  #press(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (arrow) this.#move({ x: this.#pen.x + arrow.x, y: this.#pen.y + arrow.y }, this.#isDown);
    else if (event.key === " ") this.#move(this.#pen, !this.#isDown);
    else if (event.key === "Delete" || event.key === "Backspace") this.show(null);
    else return;
    event.preventDefault();
  }

  #move({ x, y }: Point, isDown: boolean): void {
    const inside = (value: number): number => Math.min(Math.max(value, 0), 1);
    this.#pen = { x: inside(x), y: inside(y) };
    if (isDown && !this.#isDown) this.#strokes.push([]);
    this.#isDown = isDown;
    if (isDown) {
      this.#image = null;
      this.#strokes.at(-1)?.push(this.#pen);
      this.#onChange();
    }
    this.#paint();
  }

  #paint(): void {
    const { width, height } = this.#canvas;
    const context = this.#canvas.getContext("2d") as CanvasRenderingContext2D;
    context.setTransform(width, 0, 0, height, 0, 0);
    context.clearRect(0, 0, 1, 1);
    for (const [i, ink] of this.#image?.entries() ?? []) {
      context.fillStyle = `rgb(255 255 255 / ${ink})`;
      context.fillRect((i % SIDE) / SIDE, Math.floor(i / SIDE) / SIDE, 1 / SIDE, 1 / SIDE);
    }
    trace(context, this.#strokes, 0.07);
    const pen = byId("pen");
    Object.assign(pen.style, { left: `${100 * this.#pen.x}%`, top: `${100 * this.#pen.y}%` });
    pen.classList.toggle("down", this.#isDown);
    byId("pad-hint").hidden = this.#strokes.length > 0 || this.#image !== null;
  }
}
