// One file, as each takes seconds to import.
import "./setup.ts";
import { describe } from "vitest";
import { FIXTURES } from "./fixtures.ts";
import { testAdapters } from "./suites/adapters.ts";
import { GENERATORS, testFixtures, testGeneration } from "./suites/answers.ts";
import { testFiles } from "./suites/files.ts";
import { testSampling } from "./suites/sampling.ts";

describe("answers", () => {
  testFixtures(FIXTURES, "eager");
  testFixtures(["bert-masked", "llama", "t5"], "compiled");
  testGeneration(GENERATORS);
});
describe("files", testFiles);
describe("adapters", testAdapters);
describe("generate", testSampling);
