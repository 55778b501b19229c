import { type Entrant, moduleUrl } from "./contestant.ts";

export const KINDLING: Entrant = { peer: "kindling", library: moduleUrl("./kindling/library") };

export const PEERS: readonly Entrant[] = [
  { peer: "tfjs", library: moduleUrl("./peers/tfjs/library") },
  { peer: "jax-js", library: moduleUrl("./peers/jax/library") },
];
