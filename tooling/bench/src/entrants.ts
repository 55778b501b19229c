import { moduleUrl } from "./contestant.ts";

/** A library to time: its name in reports, and the URL of a `LibraryModule`. */
export interface Entrant {
  peer: string;
  library: string;
}

export const KINDLING: Entrant = { peer: "kindling", library: moduleUrl("./kindling/library") };

export const PEERS: readonly Entrant[] = [
  { peer: "tfjs", library: moduleUrl("./peers/tfjs/library") },
  { peer: "jax-js", library: moduleUrl("./peers/jax/library") },
];
