import { FIRST_HALF, testTopicsOnSwiftShader } from "./suite.ts";

testTopicsOnSwiftShader(FIRST_HALF);
