import { CLASSES } from "../../protocol.ts";
import { byId, h } from "../dom.ts";

/** Builds the table, and returns the function that fills it. */
export function confusionMatrix(): (counts: number[][] | null) => void {
  const digits = Array.from({ length: CLASSES }, (_, digit) => String(digit));
  const cells = digits.map((row) => digits.map((column) => h("td", { className: row === column ? "right" : "wrong" })));
  byId("confusion").append(
    h("thead", {}, h("tr", {}, h("td"), ...digits.map((digit) => h("th", { scope: "col" }, digit)))),
    h("tbody", {}, ...digits.map((digit, row) => h("tr", {}, h("th", { scope: "row" }, digit), ...cells[row]))),
  );
  return (counts: number[][] | null): void => {
    for (const [row, line] of cells.entries()) {
      const total = counts?.[row].reduce((sum, count) => sum + count) || 1;
      for (const [column, cell] of line.entries()) {
        const count = counts?.[row][column] ?? 0;
        cell.textContent = count > 0 ? String(count) : "";
        // The root keeps a single mistake visible.
        cell.style.setProperty("--share", String(Math.sqrt(count / total)));
      }
    }
  };
}
