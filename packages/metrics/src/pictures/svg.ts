import { printable } from "./labels.ts";

type Attributes = Readonly<Record<string, string | number>>;

/** About the width of a character, in pixels. */
export const CHARACTER = 7.5;

/** Attributes never hold users' text, and `children` are markup. */
export function element(name: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === "number" ? rounded(value) : value}"`,
  );
  return `<${name}${written.join("")}>${children.join("")}</${name}>`;
}

function rounded(value: number): number {
  return Number(value.toFixed(2));
}

function escaped(text: string): string {
  return printable(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Text that is centred on `y`. A `turned` one reads upwards. */
export function label(
  text: string,
  x: number,
  y: number,
  { anchor = "middle", turned = false, fill = "#222" } = {},
): string {
  const transform = `translate(${rounded(x)} ${rounded(y)})${turned ? " rotate(-90)" : ""}`;
  return element("text", { transform, dy: ".35em", "text-anchor": anchor, fill }, escaped(text));
}

/** A whole picture, on white so that it can be read on any page. */
export function picture(title: string, contentWidth: number, height: number, children: readonly string[]): string {
  const width = Math.ceil(Math.max(contentWidth, title.length * CHARACTER + 20));
  const viewBox = `0 0 ${width} ${rounded(height)}`;
  return element(
    "svg",
    {
      xmlns: "http://www.w3.org/2000/svg",
      width,
      height,
      viewBox,
      role: "img",
      "font-family": "sans-serif",
      "font-size": 12,
    },
    element("title", {}, escaped(title)),
    element("rect", { width, height, fill: "#fff" }),
    element("g", { "font-weight": "bold" }, label(title, width / 2, 18)),
    children.join(""),
  );
}

export function widthOf(labels: readonly string[]): number {
  return Math.max(...labels.map(({ length }) => length)) * CHARACTER;
}
