import "../setup.ts";
import { testMath } from "./math-suite.ts";

testMath(74, [4096, 2 ** 15, 2 ** 16, 2 * 127, 2 * 131, 100_003]);
