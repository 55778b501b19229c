import "./setup.ts";
import { expect, test } from "vitest";
import { ones } from "../src/index.ts";
import { check, checkOptions, is } from "../src/internal.ts";

const RULES = { size: is.whole(1), rate: is.positive.default(0.5), names: is.optional(is.listOf(is.text)) };

test("options are completed with their defaults, and undefined counts as left out", () => {
  expect(checkOptions("f", { size: 2, rate: undefined }, RULES)).toStrictEqual({ size: 2, rate: 0.5 });
  expect(checkOptions("f", undefined, { rate: RULES.rate })).toStrictEqual({ rate: 0.5 });
});

test("a list is copied", () => {
  const names = ["a"];
  const checked = checkOptions("f", { size: 1, names }, RULES);
  names.push("b");
  expect(checked.names).toEqual(["a"]);
});

test("an instance of a class of settings will do", () => {
  class Settings {
    size = 3;
  }
  expect(checkOptions("f", new Settings(), RULES).size).toBe(3);
});

test.each([
  [{}, "f: size must be a whole number of 1 or more, not undefined"],
  [{ size: 1, rate: null }, "f: rate must be a number above 0, not null"],
  [{ size: 1, names: ["a", ""] }, 'f: names must be a list, each a string that is not empty, not ["a", ""]'],
  [{ size: 1, rates: 1 }, 'f: unknown option "rates". Did you mean "rate"? The options are size, rate, names'],
  [{ size: 1, constructor: 1 }, 'unknown option "constructor"'],
  [3, "f: options go in an object, { size, rate, names }, but got 3"],
  [null, "but got null"],
  [[], "but got []"],
  [new Map([["size", 1]]), "but got an instance of Map"],
])("%j is refused", (given, message) => {
  expect(() => checkOptions("f", given, RULES)).toThrow(message);
});

test("a tensor in place of options is named as one", () => {
  expect(() => checkOptions("f", ones([1]), RULES)).toThrow("but got an instance of Tensor");
});

test.each([
  [is.number, Infinity, Number.NaN, "a number"],
  [is.nonNegative, 0, Infinity, "a number of 0 or more"],
  [is.whole(1, 4), 4, 5, "a whole number from 1 to 4"],
  [is.oneOf("a", "b", null), null, "c", 'one of "a", "b", null'],
  [is.nullable(is.fraction), null, 1.5, "between 0 and 1, or null"],
  [is.listOf(is.integer, 2), [1, -1], [1], "a list of 2, each a whole number"],
  [is.having("a promise", "then"), Promise.resolve(), null, "a promise"],
])("%# takes its values and names itself", (type, good, bad, name) => {
  expect(check("f", "x", good, type)).toBe(good);
  expect(() => check("f", "x", bad, type)).toThrow(`f: x must be ${name}, not `);
});
