import { TOPICS } from "../src/run.ts";
import { FIRST_HALF, testTopicsOnSwiftShader } from "./suite.ts";

testTopicsOnSwiftShader(Object.keys(TOPICS).filter((topic) => !FIRST_HALF.includes(topic)));
