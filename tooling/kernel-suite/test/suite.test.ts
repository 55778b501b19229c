import { describeBackend } from "../src/index.ts";
import { loweredBackend } from "./lowered.ts";

// Shows that every case is valid IR within the smallest limits.
describeBackend("the reference with lowered math", async () =>
  loweredBackend({ split: 5, float16: true, fusedMultiplyAdd: false, limits: { maxBuffers: 6, alignment: 256 } }),
);
