import "./setup.ts";
import { FIXTURES } from "./fixtures.ts";
import { GENERATORS, testFixtures, testGeneration } from "./suite.ts";

testFixtures(FIXTURES, "eager");
testGeneration(GENERATORS);
