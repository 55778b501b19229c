import { exactly } from "./exactly.ts";
import { add, cat, conv, linear, max, nonzero, softmax, sum, zeros } from "./ops.ts";
import type { Tensor } from "./tensor.ts";

declare const x: Tensor;

exactly<Tensor>()(add(x, 2, { alpha: undefined }));
exactly<Tensor>()(conv(x, x, { stride: [1, 2] }));
exactly<Tensor>()(conv(x, x, null, { mode: "same" }));
exactly<Tensor>()(x.conv(x, { stride: 2 }).conv(x, x, { stride: 2 }).conv(x).linear(x).linear(x, null));
exactly<Tensor>()(max(x));
exactly<Tensor>()(x.max());
exactly<[Tensor, Tensor]>()(max(x, { dim: 0 }));
exactly<[Tensor, Tensor]>()(x.max({ dim: 0 }));
exactly<Promise<Tensor>>()(nonzero(x));
exactly<Tensor>()(zeros([2, 3] as const));
exactly<Tensor>()(sum(x, 1, { keepdim: true }).sum(1).sum({ dim: 1 }).sum());

// @ts-expect-error the option is given twice
sum(x, 1, { dim: 1 });
// @ts-expect-error this option needs its name
sum(x, 1, true);
// @ts-expect-error an argument is missing
add(x);
// @ts-expect-error a string is no operand
add(x, "2");
// @ts-expect-error the option is unknown
add(x, x, { alfa: 1 });
// @ts-expect-error the option is unknown, in the place of the bias
conv(x, x, { strides: 1 });
// @ts-expect-error the option has the wrong type
conv(x, x, null, { mode: "full" });
// @ts-expect-error a number is neither a bias nor options
conv(x, x, 2);
// @ts-expect-error options come last
conv(x, x, { stride: 1 }, x);
// @ts-expect-error there are no options
linear(x, x, null, {});
// @ts-expect-error an option is required
softmax(x);
// @ts-expect-error a list is required
cat(x);
// @ts-expect-error methods check their options too
x.conv(x, { strides: 1 });
// @ts-expect-error methods need their required options too
x.softmax();
// @ts-expect-error this function was left out of the methods
x.cat();
