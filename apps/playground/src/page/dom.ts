import { messageOf } from "../protocol.ts";

export function byId<E extends Element = HTMLElement>(id: string): E {
  const element = document.querySelector<E>(`#${id}`);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** Makes an element. Strings among its children stay text. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves equal text alone, so that a screen reader does not announce it again. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showError(error: unknown): void {
  setText("error", messageOf(error));
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function bytes(count: number): string {
  return count < 2 ** 20 ? `${(count / 2 ** 10).toFixed(1)}\u00a0KiB` : `${(count / 2 ** 20).toFixed(2)}\u00a0MiB`;
}

/** As downloads are measured. */
export function megabytes(count: number): string {
  return `${whole(count / 1e6)} MB`;
}

/** Not `disabled`, which would take the keyboard's focus away. */
export function setOff(id: string, off: boolean): void {
  byId(id).ariaDisabled = String(off);
}

export function isOff(id: string): boolean {
  return byId(id).ariaDisabled === "true";
}

/** Calls that come while `work` runs lead to one more run, however many they are. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let [isRunning, isStale] = [false, false];
  return async (): Promise<void> => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isStale) {
        isStale = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
