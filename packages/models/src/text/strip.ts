// The Jinja library ignores the argument of Python's `strip`, `lstrip` and `rstrip`, and takes all white space instead.

function stripping(ends: { start: boolean; end: boolean }): (text: string, characters: string | null) => string {
  return (text: string, characters: string | null): string => {
    const all = [...text];
    const stays = (character: string): boolean => !(characters?.includes(character) ?? /\s/.test(character));
    if (!all.some(stays)) return "";
    return all
      .slice(ends.start ? all.findIndex(stays) : 0, ends.end ? all.findLastIndex(stays) + 1 : undefined)
      .join("");
  };
}

/** Variables to render with. No template can spell their names. */
export const STRIPS: Readonly<Record<string, ReturnType<typeof stripping>>> = {
  ".strip": stripping({ start: true, end: true }),
  ".lstrip": stripping({ start: true, end: false }),
  ".rstrip": stripping({ start: false, end: true }),
};

interface Call {
  callee?: { type: string; value?: string; object?: object; property?: { value?: unknown } };
  args: object[];
}

/** In a parsed template, turns each `text.strip(characters)` into a call of one of the `STRIPS`. */
export function redirectStrips(node: object): void {
  const children: unknown[] = node instanceof Map ? [...node].flat() : Object.values(node);
  for (const child of children) if (typeof child === "object" && child) redirectStrips(child);
  const call = node as Call;
  const name = `.${call.callee?.property?.value}`;
  if (!call.callee?.object || !(name in STRIPS) || call.args.length === 0) return;
  call.args = [call.callee.object, ...call.args];
  call.callee = { type: "Identifier", value: name };
}
