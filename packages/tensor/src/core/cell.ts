import type { View } from "@kindling/graph";
import type { Edge } from "../autograd/node.ts";

/** What a handle refers to. It is apart from the handle so that it can be released once the handle is collected. */
export class Cell {
  /** Null once released. */
  view: View | null;
  /** Where the handle's gradient goes. */
  edge: Edge | null = null;

  constructor(view: View) {
    view.storage.retain();
    this.view = view;
  }

  rebind(view: View): void {
    view.storage.retain();
    this.view?.storage.release();
    this.view = view;
  }

  connect(edge: Edge | null): void {
    edge?.node.retain();
    this.edge?.node.release();
    this.edge = edge;
  }

  release(): void {
    this.view?.storage.release();
    this.view = null;
    if (this.edge) this.connect(null);
  }
}
