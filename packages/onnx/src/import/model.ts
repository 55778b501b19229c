import { Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import type { Program } from "./program.ts";

/** What `load` gives. Its parameters and buffers have the names that the file has for them. */
export class OnnxModel extends Module {
  static override readonly stateNames: Readonly<Record<string, string>> = { state: "" };

  /** The keys that `forward` takes. */
  readonly inputNames: readonly string[];
  /** The keys that `forward` gives. */
  readonly outputNames: readonly string[];
  private readonly state: Map<string, Tensor>;
  private readonly program: Program;

  /** @internal */
  constructor(program: Program, state: Map<string, Tensor>) {
    super();
    this.inputNames = [...program.inputNames];
    this.outputNames = [...program.outputNames];
    this.state = state;
    this.program = program;
  }

  /** Takes and gives tensors by name. Other keys, such as a batch's labels, are left alone. */
  forward(inputs: Readonly<Record<string, Tensor>>): Record<string, Tensor> {
    return this.program.run(inputs, this.state, this.training);
  }

  override extraRepr(): string {
    return `${this.inputNames.join(", ")} -> ${this.outputNames.join(", ")}`;
  }
}
