// Rotary positions: the two ways to write their settings, and the ways to stretch them over a longer context.
import { RotaryEmbedding } from "@kindling/nn";
import { is } from "@kindling/tensor/internal";
import { type ModelConfig, only, readConfig, size } from "../config/read.ts";

type Settings = Readonly<Record<string, unknown>>;

/** For each frequency, how far it goes from itself (0) to itself over `factor` (1); and a factor for the rotation. */
interface Stretch {
  readonly factor: number;
  share(frequency: number, index: number): number;
  readonly scale?: number;
}

const WHERE = "config.json's rope_parameters or rope_scaling";
const maybe = is.optional(is.nullable(is.nonNegative));
const clamp = (x: number): number => Math.min(Math.max(x, 0), 1);

const STRETCHES: Record<string, (settings: Settings, base: number, headSize: number) => Stretch> = {
  default: () => ({ factor: 1, share: () => 0 }),
  linear: (settings) => ({ factor: readConfig(WHERE, settings, { factor: is.positive }).factor, share: () => 1 }),
  llama3(settings) {
    const rules = { factor: is.positive, low_freq_factor: is.positive, high_freq_factor: is.positive };
    const { factor, low_freq_factor: low, high_freq_factor: high } = readConfig(WHERE, settings, rules);
    // What turns often within the original context stays, and what turns seldom is stretched.
    const turns = (frequency: number): number => (originalLength(settings) * frequency) / (2 * Math.PI);
    return { factor, share: (frequency) => clamp((high - turns(frequency)) / (high - low)) };
  },
  yarn(settings, base, headSize) {
    const { factor, attention_factor, mscale, mscale_all_dim, beta_fast, beta_slow, truncate } = readConfig(
      WHERE,
      settings,
      {
        factor: is.positive,
        attention_factor: maybe,
        mscale: maybe,
        mscale_all_dim: maybe,
        beta_fast: maybe,
        beta_slow: maybe,
        truncate: is.boolean.default(true),
      },
    );
    const indexWith = (turns: number): number =>
      ((headSize / 2) * Math.log(originalLength(settings) / (2 * Math.PI * turns))) / Math.log(base);
    const [fast, slow] = [indexWith(beta_fast || 32), indexWith(beta_slow || 1)];
    const first = Math.max(truncate ? Math.floor(fast) : fast, 0);
    const last = Math.min(truncate ? Math.ceil(slow) : slow, headSize - 1);
    const gain = (weight: number): number => 1 + 0.1 * weight * Math.log(Math.max(factor, 1));
    return {
      factor,
      share: (_, index) => clamp((index - first) / (last - first || 0.001)),
      scale: attention_factor ?? (mscale && mscale_all_dim ? gain(mscale) / gain(mscale_all_dim) : gain(1)),
    };
  },
};

function originalLength(settings: Settings): number {
  return readConfig(WHERE, settings, { original_max_position_embeddings: size }).original_max_position_embeddings;
}

/**
 * Version 4 of transformers reads `rope_theta` and `rope_scaling`, and version 5 writes `rope_parameters`. A reader
 * that misses its form falls back on a default in silence, so the config gets both.
 */
export function withBothRopeForms<Config extends ModelConfig>(config: Config): Config {
  const { type, ...given }: Settings = Object(config.rope_scaling ?? config.rope_parameters);
  const { rope_theta: theta, partial_rotary_factor, original_max_position_embeddings: original } = config;
  const parameters = readConfig(
    WHERE,
    { rope_type: type, partial_rotary_factor, rope_theta: theta, ...given },
    {
      rope_type: only(...Object.keys(STRETCHES)),
      rope_theta: is.positive.default(10000),
      partial_rotary_factor: only(1, null),
      full_attention: only(null),
      sliding_attention: only(null),
    },
  );
  const { rope_theta, rope_type = "default", ...rest } = parameters;
  const scaling: Record<string, unknown> = { rope_type, ...rest };
  if (rope_type === "llama3" || rope_type === "yarn") {
    scaling.original_max_position_embeddings =
      original ?? given.original_max_position_embeddings ?? config.max_position_embeddings;
  }
  const rope_scaling = rope_type === "default" ? null : scaling;
  return { ...config, rope_theta, rope_scaling, rope_parameters: { ...scaling, rope_theta } };
}

/** For a config that has passed `withBothRopeForms`. */
export function rotaryOf(config: ModelConfig, headSize: number): RotaryEmbedding {
  const settings = config.rope_parameters as Settings;
  const base = settings.rope_theta as number;
  const { factor, share, scale } = STRETCHES[settings.rope_type as string](settings, base, headSize);
  const frequencies = Array.from({ length: headSize / 2 }, (_, index) => {
    // Rounded as PyTorch does at each stage, since a late position multiplies any difference.
    const frequency = Math.fround(1 / Math.fround(base ** Math.fround((2 * index) / headSize)));
    return frequency + share(frequency, index) * (frequency / factor - frequency);
  });
  return new RotaryEmbedding(headSize, { frequencies, scale });
}
