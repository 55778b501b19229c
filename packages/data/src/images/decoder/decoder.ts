/** Of a file, before it is resized. */
export const MAX_PIXELS = 2 ** 27;

export interface Resize {
  readonly height: number;
  readonly width: number;
  readonly fit: "stretch" | "crop";
}

export interface Decoding {
  readonly resize?: Resize;
  /** Allows a deeper image to be reduced. */
  readonly depth?: 8;
  readonly transparency: "white" | "ignore";
  /** Called just before another thread starts to decode. */
  readonly ready: () => Promise<void>;
}

/** Red, green, blue and perhaps an unused value for each pixel, row after row. */
export interface Decoded {
  readonly data: Uint8Array | Uint8ClampedArray | Uint16Array;
  readonly height: number;
  readonly width: number;
}

/** Turns the picture upright, lays it on white, and resizes it. Like Pillow, it ignores colour profiles. */
export type Decoder = (bytes: Uint8Array, decoding: Decoding) => Promise<Decoded>;
