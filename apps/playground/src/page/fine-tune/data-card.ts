import type { Remote } from "comlink";
import type { data } from "kindling";
import type { FineTuner } from "../../engine/fine-tune/fine-tuner.ts";
import { type Choice, type Examples, messageOf } from "../../protocol.ts";
import { byId, h, oneAtATime, setText, whole } from "../dom.ts";
import example from "./example.csv?raw";

const [SHOWN_LABELS, SHOWN_NOTES] = [12, 5];

/** Takes a CSV file, and the choice of its columns. */
export class DataCard {
  /** Null until the file and its columns are fit to train on. */
  choice: Choice | null = null;
  readonly #tuner: Remote<FineTuner>;
  readonly #onChange: () => void;
  readonly #options = byId<HTMLFormElement>("csv-options");
  readonly #selects = { text: byId<HTMLSelectElement>("text-column"), label: byId<HTMLSelectElement>("label-column") };
  #file!: File;
  #mustRead = false;
  readonly #update = oneAtATime(() => this.#examine());

  constructor(tuner: Remote<FineTuner>, onChange: () => void) {
    this.#tuner = tuner;
    this.#onChange = onChange;
    const input = byId<HTMLInputElement>("file");
    byId("choose-file").addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      if (input.files?.[0]) this.open([...input.files]);
      // So that the same file can be chosen again, once it is mended.
      input.value = "";
    });
    byId("use-example").addEventListener("click", () => this.open([new File([example], "example.csv")]));
    byId("columns").addEventListener("change", this.#update);
    this.#options.addEventListener("submit", (event) => event.preventDefault());
    this.#options.addEventListener("change", () => this.#options.reportValidity() && this.#read());
  }

  open(files: readonly File[]): void {
    if (byId<HTMLFieldSetElement>("data").disabled) setText("data-problem", "Stop training to use another file.");
    else if (files.length > 1) setText("data-problem", "Drop one file at a time.");
    else {
      [this.#file] = files;
      this.#options.reset();
      for (const select of Object.values(this.#selects)) select.value = "";
      byId<HTMLDetailsElement>("reading").open = false;
      this.#read();
    }
  }

  #read(): void {
    this.#mustRead = true;
    this.#update();
  }

  async #examine(): Promise<void> {
    this.#show(null, `Reading ${this.#file.name}…`);
    try {
      if (this.#mustRead) await this.#readColumns();
      const { text, label } = this.#selects;
      const choice = await this.#tuner.complete({ text: text.value, label: label.value });
      // The visitor may have chosen others meanwhile, which are examined next.
      text.value ||= choice.text;
      label.value ||= choice.label;
      const missing = [!choice.text && "texts", !choice.label && "labels"]
        .filter(Boolean)
        .join(", and the one with the ");
      if (missing) return this.#show(null, `Choose the column with the ${missing}.`);
      const examples = await this.#tuner.examples(choice);
      const counts = `${whole(examples.train)} rows to learn from, and ${whole(examples.heldOut)} held out to score it`;
      this.#show({ choice, examples }, `${this.#file.name}: ${counts}.`);
    } catch (error) {
      this.#show(null, "");
      setText("data-problem", this.#inThePagesWords(messageOf(error)));
    }
  }

  async #readColumns(): Promise<void> {
    this.#mustRead = false;
    [byId("columns").hidden, byId("reading").hidden] = [true, false];
    const names = await this.#tuner.read(this.#file, this.#csvOptions());
    for (const select of Object.values(this.#selects)) {
      const options = names.map((name) => new Option(name, name, false, name === select.value));
      select.replaceChildren(new Option("Choose…", ""), ...options);
    }
    byId("columns").hidden = false;
  }

  /** Each field is named as the option of `loadCsv` that it sets. */
  #csvOptions(): data.CsvOptions {
    const parse = (name: string, value: string): unknown => {
      if (name === "columns") return value.split(",").map((column) => column.trim());
      if (name === "quotes") return value === "true";
      return (this.#options.elements.namedItem(name) as HTMLInputElement).type === "number" ? Number(value) : value;
    };
    const fields = [...this.#options.elements] as HTMLInputElement[];
    return Object.fromEntries(fields.flatMap(({ name, value }) => (value ? [[name, parse(name, value)]] : [])));
  }

  /** Names an option by its field's label, and shows the fields. */
  #inThePagesWords(message: string): string {
    return message.replace(/the (\w+) option/g, (words, name: string) => {
      const field = this.#options.elements.namedItem(name) as HTMLInputElement | null;
      if (field) byId<HTMLDetailsElement>("reading").open = true;
      return field ? `the “${field.labels?.[0].firstChild?.textContent?.trim()}” option` : words;
    });
  }

  #show(ready: { choice: Choice; examples: Examples } | null, status: string): void {
    this.choice = ready?.choice ?? null;
    setText("data-status", status);
    setText("data-problem", "");
    byId("examples").replaceChildren(...(ready ? preview(ready.examples) : []));
    this.#onChange();
  }
}

function preview({ first, labels, notes }: Examples): HTMLElement[] {
  const firstOf = (items: HTMLElement[], count: number): HTMLElement[] =>
    items.length > count ? [...items.slice(0, count), h("li", {}, `and ${whole(items.length - count)} more`)] : items;
  const chips = labels.map(([label, count]) => h("li", {}, h("bdi", {}, label), h("small", {}, ` ${whole(count)}`)));
  const rows = first.map(({ text, label }) =>
    h("tr", {}, ...[text, label].map((cell) => h("td", { dir: "auto" }, cell))),
  );
  // The gravest come last, after any number of labels' spellings.
  const remarks = notes.toReversed().map((note) => h("li", {}, note));
  return [
    h("table", { ariaLabel: "The first rows" }, h("tbody", {}, ...rows)),
    h("ul", { className: "ops", ariaLabel: "Labels, and their rows" }, ...firstOf(chips, SHOWN_LABELS)),
    h("ul", { className: "notes", ariaLabel: "What was changed" }, ...firstOf(remarks, SHOWN_NOTES)),
  ];
}
