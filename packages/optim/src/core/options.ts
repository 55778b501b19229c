import { is, type Type } from "@kindling/tensor/internal";

export const positiveFraction: Type<number> = is.numberThat("a number above 0 and up to 1", (x) => x > 0 && x <= 1);
export const belowOne: Type<number> = is.numberThat("a number from 0 to just under 1", (x) => x >= 0 && x < 1);
export const betas: Type<readonly number[]> = is.listOf(belowOne, 2);
