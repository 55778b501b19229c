import { nn, type Tensor } from "kindling";
import { CLASSES, type RecurrentSize } from "../../workloads.ts";

/** Classifies `[batch, length, features]` by the last hidden state. */
export class RecurrentClassifier extends nn.Module {
  recurrent: nn.LSTM | nn.GRU;
  head: nn.Linear;

  constructor(Layer: typeof nn.LSTM | typeof nn.GRU, { features, hidden }: RecurrentSize) {
    super();
    this.recurrent = new Layer(features, hidden, { batchFirst: true });
    this.head = new nn.Linear(hidden, CLASSES);
  }

  forward(x: Tensor): Tensor {
    const [states] = this.recurrent.forward(x);
    return this.head.forward(states.select(1, -1));
  }
}
