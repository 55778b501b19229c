import { nn, type Tensor } from "kindling";
import { CLASSES, type LstmSize } from "../../workloads.ts";

/** Classifies `[batch, length, features]` by the last hidden state. */
export class LstmClassifier extends nn.Module {
  lstm: nn.LSTM;
  head: nn.Linear;

  constructor({ features, hidden }: LstmSize) {
    super();
    this.lstm = new nn.LSTM(features, hidden, { batchFirst: true });
    this.head = new nn.Linear(hidden, CLASSES);
  }

  forward(x: Tensor): Tensor {
    const [states] = this.lstm.forward(x);
    return this.head.forward(states.select(1, -1));
  }
}
