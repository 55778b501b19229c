import { type Contestant, moduleUrl } from "./contestant.ts";
import type { Setup } from "./library.ts";
import { startPyTorch, whyNoPyTorch } from "./peers/pytorch.ts";

/** A library to time. */
export interface Entrant {
  /** Its name in reports. */
  peer: string;
  /** What its process loads: in Node, the URL of a `LibraryModule`. */
  library: string;
  /** For a library that does not run in Node. */
  startProcess?(setup: Setup): Contestant;
  whyAbsent?(setup: Setup): string | undefined;
}

const IN_PYTHON = { startProcess: startPyTorch, whyAbsent: whyNoPyTorch };

export const KINDLING: Entrant = { peer: "kindling", library: moduleUrl("./kindling/library") };
export const PYTORCH: Entrant = { peer: "pytorch", library: "eager", ...IN_PYTHON };

export const PEERS: readonly Entrant[] = [
  { peer: "tfjs", library: moduleUrl("./peers/tfjs/library") },
  { peer: "jax-js", library: moduleUrl("./peers/jax/library") },
  PYTORCH,
  { peer: "torch.compile", library: "compiled", ...IN_PYTHON },
];
