import { saveText } from "../hub/files.ts";

/** Keys for which transformers refuses 1 where it wants 1.0. JavaScript cannot tell the two apart. */
const FLOATS = [
  "initializer_factor|initializer_range|layer_norm_eps|layer_norm_epsilon|rms_norm_eps",
  "rope_theta|factor|attention_factor|low_freq_factor|high_freq_factor|partial_rotary_factor|beta_fast|beta_slow",
  "temperature|top_p|min_p|typical_p|repetition_penalty|length_penalty|epsilon_cutoff|eta_cutoff",
];
const WHOLE_FLOAT = RegExp(`(?<=^ *"(?:${FLOATS.join("|")})": )-?\\d+(?=,?$)`, "gm");

/** Writes `config.json` or `generation_config.json`. */
export function saveConfig(path: string, config: Readonly<Record<string, unknown>>): Promise<void> {
  const { label2id, ...rest } = config;
  const text = JSON.stringify(rest, null, 2).replace(WHOLE_FLOAT, "$&.0");
  // Its keys are the user's labels, which may be any word.
  const labels = label2id ? `,\n  "label2id": ${JSON.stringify(label2id)}` : "";
  return saveText(
    path,
    text.replace(/\n}$/, () => `${labels}\n}\n`),
  );
}
