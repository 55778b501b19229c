// The JavaScript library's steps differ from Python's on rare characters. Its regular expressions are faithful, so
// such steps are written here in terms of those.
import { type Step, stepsIn } from "./families.ts";

const CHINESE = String.raw`[\u{4e00}-\u{9fff}\u{3400}-\u{4dbf}\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{f900}-\u{faff}\u{2f800}-\u{2fa1f}]`;
const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

// Python's library has these three categories as they were in Unicode 8.
const CONTROL = category(String.raw`\p{Cc}\p{Cf}\p{Co}\u{fffd}`, "9-a d 890-8e2 110cd-1343f");
const ACCENT = category(
  String.raw`\p{Mn}\u{1734}\u{1171e}`,
  "7fd 897-8e1 9fe afa-aff b55 c04-c3c d00 d3b-d3c d81 eba ece 180f-1886 1abf-1aeb 1df6-1dfb a82c a8c5 a8ff a9bd " +
    "10d24-10f85 11070-11074 110c2 111c9 111cf 1123e-11241 1133b 113bb-1145e 1182f-1612f 16f4f 16fe4 1cf00-1cf46 " +
    "1e000-1e6f5 1e944-1e94a",
);
const PUNCTUATION = category(
  String.raw`\p{P}$+<=>^\u{60}|~\u{166d}\u{111c9}`,
  "61d 9fd-a76 c77-c84 1b4e-1b4f 1b7d-1b7f 2e43-2e5d 10d6e-10f89 113d4-1145d 11660-116b9 1183b-11fff 12ff1-12ff2 " +
    "16d6d-16fe2 1e5ff-1e95f",
);

export function exactNormalizer(normalizer: Step | null): Step {
  // Python lowers each letter alone, so a word's last sigma gets no form of its own.
  const lowercase = [replace("Σ", "σ"), { type: "Lowercase" }];
  const exact = (step: Step): unknown[] => {
    if (step.type === "Lowercase") return lowercase;
    if (step.type === "Strip")
      return [
        step.strip_left && replace(String.raw`\A\s+`, ""),
        step.strip_right && replace(String.raw`(?<!\s)\s+\z`, ""),
      ];
    if (step.type !== "BertNormalizer") return [step];
    return [
      step.clean_text && [replace(CONTROL, ""), replace(String.raw`(?! )\s`, " ")],
      step.handle_chinese_chars && replace(CHINESE, " $& "),
      (step.strip_accents ?? step.lowercase) && [{ type: "NFD" }, replace(ACCENT, "")],
      step.lowercase && lowercase,
    ].flat();
  };
  return { type: "Sequence", normalizers: stepsIn(normalizer).flatMap(exact).filter(Boolean) };
}

export function exactPreTokenizer(preTokenizer: Step | null): Step {
  const exact = (step: Step): unknown[] => {
    switch (step.type) {
      case "BertPreTokenizer":
        return [keep(String.raw`${PUNCTUATION}|(?:(?!${PUNCTUATION})\S)+`)];
      case "WhitespaceSplit":
        return [keep(String.raw`\S+`)];
      case "Whitespace":
        return [keep(String.raw`\w+|[^\w\s]+`)];
      case "Digits":
        return [split(String.raw`\p{N}`, step.individual_digits ? "Isolated" : "Contiguous")];
      case "Punctuation":
        return [split(PUNCTUATION, step.behavior)];
      case "ByteLevel":
        return [
          step.add_prefix_space && replace(String.raw`\A[^ ]`, " $&"),
          step.use_regex !== false && keep(GPT2_WORDS),
          { ...step, add_prefix_space: false, use_regex: false },
        ];
      case "Metaspace": {
        const [mark, scheme] = [step.replacement, step.add_prefix_space === false ? "never" : step.prepend_scheme];
        return [{ ...step, prepend_scheme: scheme }, step.split !== false && keep(`${mark}[^${mark}]*|[^${mark}]+`)];
      }
      case "Split":
        if (step.behavior === "Isolated") return [{ ...step, invert: false }];
        return [step.behavior === "Removed" && step.invert ? step : refuse(step.behavior)];
      default:
        return [step];
    }
  };
  return { type: "Sequence", pretokenizers: stepsIn(preTokenizer).flatMap(exact).filter(Boolean) };
}

function category(members: string, except: string): string {
  return `(?:(?![${except.replace(/(\w+) ?/g, String.raw`\u{$1}`)}])[${members}])`;
}

function replace(Regex: string, content: string): Step {
  return { type: "Replace", pattern: { Regex }, content };
}

/** The matches, without what lies between them. */
function keep(Regex: string): Step {
  return { type: "Split", pattern: { Regex }, behavior: "Removed", invert: true };
}

function split(character: string, behavior: unknown = "Isolated"): Step {
  if (behavior !== "Isolated" && behavior !== "Contiguous") refuse(behavior);
  return {
    type: "Split",
    pattern: { Regex: character + (behavior === "Isolated" ? "" : "+") },
    behavior: "Isolated",
    invert: false,
  };
}

function refuse(behavior: unknown): never {
  throw new Error(`its tokenizer splits text with the behavior ${behavior}, which is not implemented`);
}
