import type { nn, Tensor } from "kindling";

/** A module from one tensor to another. */
export type Model = nn.Module & { forward(x: Tensor): Tensor };
