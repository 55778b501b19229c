import { encode } from "fast-png";
import { Callback, io, noGrad, randn, scope, type Trainer } from "kindling";
import { type Gan, LATENT, SIDE } from "./gan.ts";

const COLUMNS = 10;

/** After each epoch, draws the same hundred latent points into a PNG file. */
export class SampleGrid extends Callback {
  readonly #noise = randn([COLUMNS * COLUMNS, LATENT]);
  path = "";

  override async onTrainEpochEnd(trainer: Trainer, { generator }: Gan): Promise<void> {
    generator.eval();
    const grid = scope(() => {
      const images = noGrad(() => generator.forward(this.#noise)).reshape([COLUMNS, COLUMNS, SIDE, SIDE]);
      return images.transpose(1, 2).add(1).mul(127.5).round().to("uint8");
    });
    generator.train();
    const data = Uint8Array.from(await grid.data());
    grid.dispose();
    this.path = `${trainer.logDir}/samples-${trainer.currentEpoch + 1}.png`;
    await io.storage.write(this.path, encode({ width: COLUMNS * SIDE, height: COLUMNS * SIDE, channels: 1, data }));
  }
}
