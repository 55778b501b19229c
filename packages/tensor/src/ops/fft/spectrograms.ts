import { t } from "@kindling/dispatch";
import { withPrecision } from "../../core/context.ts";
import type { Device } from "../../core/devices.ts";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { tensor } from "../../host/upload.ts";
import { check } from "../../options/check.ts";
import * as is from "../../options/is.ts";
import { filled } from "../../primitives/copy.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { vectorNorm } from "../reduce/norm.ts";
import { pad } from "../shape/pad.ts";
import { dft } from "./dft.ts";
import { FFT_OP } from "./transforms.ts";
import { hannWindow } from "./windows.ts";

const framing = {
  hopLength: t.nullable(t.int).default(null),
  winLength: t.nullable(t.int).default(null),
  window: t.nullable(tensorType).default(null),
  center: t.boolean.default(true),
  padMode: t.literal("reflect", "constant", "replicate", "circular").default("reflect"),
  normalized: t.boolean.default(false),
};

const COUNT = is.whole(1);

/**
 * The Fourier transforms of overlapping frames of real signals `[..., time]`, as `[..., frequencies, frames, 2]`.
 * Frames are `nFft / 4` apart by default, and their `window` is flat.
 */
export const stft = op("fft.stft", {
  args: [input, t.int.arg("nFft")],
  options: { ...framing, onesided: t.boolean.default(true) },
  returns: tensorType,
  meta: FFT_OP,
}).implement((x, nFft, { hopLength, winLength, window, center, padMode, normalized, onesided }): Tensor => {
  assertFloat({ input: x, window });
  check("fft.stft", "nFft", nFft, COUNT);
  const hop = check("fft.stft", "hopLength", hopLength ?? Math.floor(nFft / 4), COUNT);
  const width = check("fft.stft", "winLength", winLength ?? window?.numel() ?? nFft, is.whole(1, nFft));
  if (window && (window.ndim !== 1 || window.numel() !== width)) {
    throw opError(`the window must have shape [${width}], not ${formatShape(window.shape)}`);
  }
  const margin = center ? Math.floor(nFft / 2) : 0;
  const shortest = Math.max(nFft - 2 * margin, padMode === "reflect" ? margin + 1 : 1);
  if (x.ndim === 0 || x.size(-1) < shortest) {
    throw opError(
      `nFft ${nFft} needs signals of ${shortest} samples or more, but the input is ${formatShape(x.shape)}`,
    );
  }
  const signal = center ? pad(x, [margin, margin], { mode: padMode }) : x;
  const before = Math.floor((nFft - width) / 2);
  const weights = pad(window ?? filled([width], 1, "float32", x.device), [before, nFft - width - before]);
  const frames = signal.unfold(-1, nFft, hop).mul(weights);
  const [scale, length] = [normalized ? 1 / Math.sqrt(nFft) : 1, onesided ? Math.floor(nFft / 2) + 1 : nFft];
  return dft([frames.unsqueeze(-1)], { n: nFft, sign: -1, scale, length, parts: 2 }).transpose(-3, -2);
});

/**
 * torchaudio's `MelSpectrogram` of signals `[..., time]`, as `[..., nMels, frames]`. By default the window is Hann's,
 * and frames are half of it apart.
 */
export const melSpectrogram = op("fft.melSpectrogram", {
  args: [input],
  options: {
    sampleRate: t.number.default(16000),
    nFft: t.int.default(400),
    nMels: t.int.default(128),
    fMin: t.number.default(0),
    fMax: t.nullable(t.number).default(null),
    power: t.number.default(2),
    norm: t.nullable(t.literal("slaney")).default(null),
    melScale: t.literal("htk", "slaney").default("htk"),
    ...framing,
  },
  returns: tensorType,
  meta: FFT_OP,
}).implement(
  (x, { nFft, power, hopLength, winLength, window: given, center, padMode, normalized, ...bands }): Tensor => {
    check("fft.melSpectrogram", "power", power, is.positive);
    const window =
      given ?? hannWindow(winLength ?? check("fft.melSpectrogram", "nFft", nFft, COUNT), { device: x.device });
    const spectrum = stft(x, nFft, {
      hopLength: hopLength ?? Math.floor(window.numel() / 2),
      window: normalized ? window.div(vectorNorm(window)) : window,
      winLength,
      center,
      padMode,
    });
    const energies = power === 2 ? spectrum.square().sum(-1) : vectorNorm(spectrum, { dim: -1 }).pow(power);
    // Energies span more orders of magnitude than a narrower float has.
    return withPrecision("float32", () => melFilters(energies.size(-2), bands, x.device).matmul(energies));
  },
);

interface Bands {
  readonly sampleRate: number;
  readonly nMels: number;
  readonly fMin: number;
  readonly fMax: number | null;
  readonly norm: "slaney" | null;
  readonly melScale: keyof typeof MEL_SCALES;
}

/** Slaney's is linear up to 1 kHz, which is 15 mels, and then has 27 to each factor of 6.4. */
const MEL_SCALES = {
  htk: {
    mels: (hertz: number): number => Math.log1p(hertz / 700),
    hertz: (mels: number): number => 700 * Math.expm1(mels),
  },
  slaney: {
    mels: (hertz: number): number =>
      hertz < 1000 ? 0.015 * hertz : 15 + (27 * Math.log(hertz / 1000)) / Math.log(6.4),
    hertz: (mels: number): number => (mels < 15 ? mels / 0.015 : 1000 * 6.4 ** ((mels - 15) / 27)),
  },
};

/** `[nMels, bins]`: triangles that are evenly spaced in mels. With Slaney's norm, each has an area of 1. */
function melFilters(bins: number, { sampleRate, nMels, fMin, fMax, norm, melScale }: Bands, device: Device): Tensor {
  const highest = Math.floor(check("fft.melSpectrogram", "sampleRate", sampleRate, is.positive) / 2);
  check("fft.melSpectrogram", "nMels", nMels, COUNT);
  if (!(fMin >= 0 && fMin < (fMax ?? highest))) {
    throw opError(`fMin must be from 0 to below fMax, but they are ${fMin} and ${fMax ?? highest}`, RangeError);
  }
  const { mels, hertz } = MEL_SCALES[melScale];
  const [first, last] = [mels(fMin), mels(fMax ?? highest)];
  const edges = Array.from({ length: nMels + 2 }, (_, i) => hertz(first + ((last - first) * i) / (nMels + 1)));
  const step = highest / Math.max(bins - 1, 1);
  const filters = new Float32Array(nMels * bins);
  for (let band = 0; band < nMels; band++) {
    const [low, peak, high] = edges.slice(band, band + 3);
    const height = norm ? 2 / (high - low) : 1;
    for (let bin = Math.ceil(low / step); bin < bins && bin * step < high; bin++) {
      filters[band * bins + bin] =
        height * Math.min((bin * step - low) / (peak - low), (high - bin * step) / (high - peak));
    }
  }
  return tensor(filters, { shape: [nMels, bins], device });
}
