import { checkOptions } from "@kindling/tensor/internal";
import { filesWith, HUB_OPTIONS, type HubOptions } from "./files.ts";

/** Reads what a model is, without its weights. */
export const AutoConfig = {
  /** The `config.json` of a model, or of an adapter's base. */
  async fromPretrained(nameOrFolder: string, options: HubOptions = {}): Promise<Record<string, unknown>> {
    const files = await filesWith(
      ["config.json"],
      nameOrFolder,
      checkOptions("AutoConfig.fromPretrained", options, HUB_OPTIONS),
    );
    const config = await files.json("config.json");
    if (!config) throw files.missing("config.json");
    return config;
  },
};
