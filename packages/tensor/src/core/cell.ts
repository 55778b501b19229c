import type { View } from "@kindling/graph";
import type { Edge } from "../autograd/node.ts";

/**
 * What a handle refers to, or a leaf's gradient. It is apart from the handle so that it can be released once the
 * handle is collected.
 */
export class Cell {
  /** Null while it is empty. */
  view: View | null = null;
  /** Where the handle's gradient goes. */
  edge: Edge | null = null;
  /** Whether it is empty for good. */
  isReleased = false;
  /** Counts the changes that no rollback may undo. */
  version = 0;

  constructor(view: View | null) {
    this.rebind(view);
  }

  rebind(view: View | null): void {
    view?.storage.retain();
    this.view?.storage.release();
    this.view = view;
  }

  connect(edge: Edge | null): void {
    edge?.node.retain();
    this.edge?.node.release();
    this.edge = edge;
  }

  empty(): void {
    this.rebind(null);
    if (this.edge) this.connect(null);
  }

  release(): void {
    this.isReleased = true;
    this.empty();
  }
}
