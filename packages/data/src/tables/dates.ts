import { quote } from "../checks.ts";
import { type Column, findRow, strayError } from "./column.ts";

export const DATE_ORDERS = ["DMY", "MDY", "YMD"] as const;

/** How a date in digits is written: day, month and year. A year of four digits that comes first needs none. */
export type DateOrder = (typeof DATE_ORDERS)[number];

const MAX_LENGTH = 60;
const TIME =
  /(?:t|,?\s+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([ap]m)?\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d):?(\d\d)?)?$/;
const YEAR_FIRST = /^(\d{4})(?:([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?|[-/](\d\d)|年(\d\d?)月(\d\d?)日)$/;
const IN_ORDER = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\b/;
const FILLER = /^(st|nd|rd|th|of|de|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?)$/;
const LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"];

let months: Map<string, number> | undefined;

/** From 1, by its name or the first three or four letters of it. */
function monthNamed(word: string): number | undefined {
  months ??= new Map(
    LANGUAGES.flatMap((language) => {
      const { format } = new Intl.DateTimeFormat(language, { month: "long", timeZone: "UTC" });
      const names = Array.from({ length: 12 }, (_, i) => format(Date.UTC(2000, i)).toLowerCase());
      return names.flatMap((name, i) => [3, 4, undefined].map((end) => [name.slice(0, end), i + 1] as const));
    }),
  )
    .set("mrz", 3)
    .set("mrt", 3);
  return months.get(word);
}

/** The year, the month and the day, as they are written. */
function fieldsOf(text: string, order: DateOrder): readonly string[] | undefined {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return [yearFirst[1], ...yearFirst.slice(3).filter(Boolean), "1"];
  const [match, first, , second, third] = IN_ORDER.exec(text) ?? [];
  if (match === text) return [..."YMD"].map((field) => [first, second, third][order.indexOf(field)]);

  const words = text.match(/\p{L}+/gu)?.filter((word) => !FILLER.test(word));
  const month = words?.length === 1 && monthNamed(words[0]);
  const [a = "", b, extra] = text.match(/\d+/g) ?? [];
  if (!month || extra) return undefined;
  if (a.length === 4) return [a, `${month}`, b ?? "1"];
  return b === undefined ? undefined : [b, `${month}`, a];
}

/** Milliseconds since 1970, in UTC unless the cell names an offset. NaN if it is no date in that order. */
function parseDate(cell: string, order: DateOrder): number {
  if (cell.length > MAX_LENGTH || !/\d/.test(cell)) return Number.NaN;
  const text = cell.toLowerCase();
  const time = TIME.exec(text);
  const [year = "", month, day] = fieldsOf(text.slice(0, time?.index), order) ?? [];
  if (year.length !== 2 && year.length !== 4) return Number.NaN;
  // Records are mostly of the past, so 63 is 1963.
  const century = year.length === 4 ? 0 : Number(year) < 40 ? 2000 : 1900;
  const date = new Date(0);
  date.setUTCFullYear(century + Number(year), Number(month) - 1, Number(day));
  if (date.getUTCMonth() !== Number(month) - 1 || date.getUTCDate() !== Number(day)) return Number.NaN;
  return date.getTime() + (time ? timeOfDay(time) : 0);
}

function timeOfDay([, hour, minute, second = "0", half, sign, aheadHours = "0", aheadMinutes = "0"]: string[]): number {
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59 || Number(second) >= 61) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour);
  const ahead = (sign === "-" ? -1 : 1) * (60 * Number(aheadHours) + Number(aheadMinutes));
  return 60_000 * (60 * hours + Number(minute) - ahead) + 1000 * Number(second);
}

export function isDate(cell: string): boolean {
  return DATE_ORDERS.some((order) => !Number.isNaN(parseDate(cell, order)));
}

/** The orders that the column's dates allow: 31/01/2024 tells, and 01/02/2024 does not. */
export function fittingOrders(column: Column): readonly DateOrder[] {
  let orders: readonly DateOrder[] = DATE_ORDERS;
  const [firsts, lasts] = [new Set<string>(), new Set<string>()];
  for (let row = 0; row < column.length && orders.length > 1; row++) {
    const match = IN_ORDER.exec(column.cell(row));
    const fitting = match ? orders.filter((order) => !Number.isNaN(parseDate(match.input, order))) : [];
    if (!match || fitting.length === 0) continue;
    orders = fitting;
    firsts.add(match[1]);
    lasts.add(match[4]);
  }
  // Nearly every 31/01/24 could be 24 January 2031. But years do not vary more than the days in them, unless those are
  // the first or the last of each month.
  const days = [...lasts].map(Number);
  const mayBePeriods = days.every((day) => day === 1 || day >= 28) && days.some((day) => day === 1 || day >= 30);
  return orders.length > 1 && firsts.size > 2 * lasts.size && !mayBePeriods
    ? orders.filter((order) => order !== "YMD")
    : orders;
}

/** NaN for a missing cell. Throws at any other that is no date, or is another date under each of `orders`. */
export function readDates(column: Column, orders: readonly DateOrder[]): Float64Array {
  const readingsOf = (cell: string): number[] => [...new Set(orders.map((order) => parseDate(cell, order)))];
  const unclear =
    orders.length > 1 ? findRow(column, (cell) => IN_ORDER.test(cell) && readingsOf(cell).length > 1) : -1;
  if (unclear >= 0) {
    const days = readingsOf(column.cell(unclear)).map((time) => new Date(time).toJSON()?.slice(0, 10) ?? "no date");
    const problem = `${quote(column.cell(unclear))} could be ${days.join(" or ")}`;
    throw column.error(unclear, `${problem}. Set the dateOrder option to ${orders.map(quote).join(" or ")}`);
  }
  return new Float64Array(column.length).map((_, row) => {
    const cell = column.cell(row);
    // Eight digits pass for a date only here, where dates were asked for.
    const time = parseDate(cell.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3"), orders[0]);
    if (cell === "" || !Number.isNaN(time)) return time;
    const condition = isDate(cell) ? ` when the order is ${orders[0]}, as it is here (see the dateOrder option)` : "";
    throw strayError(column, row, `${quote(cell)} is not a date${condition}`);
  });
}
