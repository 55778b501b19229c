import * as nn from "@kindling/nn";
import { trailing } from "../decode.ts";
import { exported } from "../topic.ts";

/** The options of the golden data that constructors take as arguments, in the order that they take them. */
const POSITIONAL = [
  ["inFeatures", "outFeatures"],
  ["inChannels", "outChannels", "kernelSize", "outputSize"],
  ["numFeatures", "normalizedShape", "numGroups", "numChannels"],
  ["numEmbeddings", "embeddingDim"],
  ["embedDim", "numHeads", "dModel", "nhead"],
  ["inputSize", "hiddenSize"],
].flat();

export type AnyLayer = nn.Module & { forward(...inputs: unknown[]): unknown };

/** The layer of `nn` with this name, given all its settings by name. */
export function buildLayer(type: string, settings: Readonly<Record<string, unknown>>): AnyLayer {
  const Layer = exported<new (...args: unknown[]) => AnyLayer>(nn, type);
  const positional = type === "Unflatten" ? ["dim", "unflattenedSize"] : POSITIONAL.filter((name) => name in settings);
  const options = Object.fromEntries(Object.entries(settings).filter(([name]) => !positional.includes(name)));
  return new Layer(...positional.map((name) => settings[name]), ...trailing(options));
}
