import { type Column, cellOf, READABLE_COLUMNS } from "./columns.ts";
import { escapeHtml } from "./escape-html.ts";
import { closingNotes, type Note, openingNotes } from "./notes.ts";
import type { CaseResult, Report } from "./report.ts";
import { roofline } from "./roofline.ts";
import { summarizeResults } from "./wording.ts";

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { max-width: 90rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem }
dt { font-weight: 600 }
dd, figure { margin: 0 }
figure { max-width: 56rem }
svg { box-sizing: border-box; width: 100%; height: 26rem; padding: 2.5rem 1rem 3rem 3rem; overflow: visible }
svg text { font-size: 12px; fill: currentColor }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #8884; text-align: left }
td:first-child { font-weight: 600; overflow-wrap: normal }
th { overflow-wrap: normal; position: sticky; top: 0; background: Canvas }
th button { all: unset; cursor: pointer; outline: revert }
th[aria-sort=ascending] button::after { content: " ▲" }
th[aria-sort=descending] button::after { content: " ▼" }
.number { text-align: right }
th.number { width: 7rem }
td.number { white-space: nowrap }
@media (max-width: 56rem) {
  h1 { font-size: 1.5rem }
  table, thead, tbody { display: block }
  tr { display: flex; flex-wrap: wrap; gap: .3rem .8rem; align-items: baseline; padding: .5rem 0; border-bottom: 1px solid #8884 }
  th, th.number, td, td.number { position: static; width: auto; padding: 0; border: 0; text-align: left }
  thead tr::before { content: "Sort by" }
  th button { padding: .3rem 0; text-decoration: underline }
  td:first-child, td:last-child { order: -1; width: 100% }
  td.number { width: 7.5rem }
  td.number::before { content: attr(data-title); display: block; font-size: 12px; opacity: .7 }
}`;

const SORT_ON_CLICK = `
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("th")];
headers.forEach((header, column) => header.addEventListener("click", () => {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) => {
    if (!header.classList.contains("number")) return sign * a.textContent.localeCompare(b.textContent);
    const [x, y] = [a.dataset.value, b.dataset.value];
    return x && y ? sign * (x - y) : !x - !y;
  };
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
}));`;

/** One file that loads nothing else. */
export function toHtml(report: Report): string {
  const columns = READABLE_COLUMNS[report.method.profiler];
  const rows = report.results.map((result) => `<tr>${columns.map((column) => cell(column, result)).join("")}</tr>`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Operator benchmarks</title>
<style>${STYLE}
</style>
<h1>Operator benchmarks</h1>
${list(openingNotes(report))}
${roofline(report)}
${summarizeResults(report.results)
  .map((sentence) => `<p>${sentence}</p>`)
  .join("\n")}
<table>
<thead><tr>${columns.map(header).join("")}</tr></thead>
<tbody>
${rows.join("\n")}
</tbody>
</table>
${list(closingNotes(report))}
<script>${SORT_ON_CLICK}
</script>
</html>`;
}

function header({ title, show }: Column): string {
  return `<th${show ? ' class="number"' : ""}><button>${title}</button></th>`;
}

function cell(column: Column, result: CaseResult): string {
  const value = escapeHtml(`${column.value(result) ?? ""}`);
  const attributes = column.show ? ` class="number" data-title="${column.title}" data-value="${value}"` : "";
  return `<td${attributes}>${escapeHtml(cellOf(column, result))}</td>`;
}

function list(notes: readonly Note[]): string {
  return `<dl>${notes.map(([label, text]) => `<dt>${label}</dt><dd>${escapeHtml(text)}</dd>`).join("\n")}</dl>`;
}
