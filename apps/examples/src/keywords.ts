// Keyword spotting from waveforms. Nothing here is recorded speech: the program synthesises each "word" as a buzzing
// voice that glides between two vowels, at a random pitch, time and loudness, in noise.
import {
  arange,
  compile,
  fft,
  init,
  linspace,
  manualSeed,
  nn,
  noGrad,
  optim,
  rand,
  randint,
  randn,
  type Tensor,
  tensor,
} from "kindling";

const [SAMPLE_RATE, SAMPLES, BANDS, BATCH, STEPS] = [8000, 4000, 32, 32, 150];
/** The two resonances of the mouth, in hertz. */
const VOWELS = { a: [750, 1200], e: [500, 1900], i: [300, 2300], o: [500, 900], u: [300, 800] };
const WORDS = ["ai", "ia", "au", "ua", "oi", "io", "eo", "oe"];

await init();
manualSeed(0);
const resonances = tensor(WORDS.map((word) => [...word].map((vowel) => VOWELS[vowel as keyof typeof VOWELS])));

/** `[waveforms, words]` */
function speak(count: number): [Tensor, Tensor] {
  const between = (low: number, high: number): Tensor =>
    rand([count, 1])
      .mul(high - low)
      .add(low);
  const words = randint(WORDS.length, [count]);
  const buzz = fft.rfft(arange(SAMPLES).mul(between(90, 240).div(SAMPLE_RATE)).remainder(1).sub(0.5));
  const hertz = linspace(0, SAMPLE_RATE / 2, SAMPLES / 2 + 1);
  const peaks = resonances.indexSelect(0, words).mul(between(0.9, 1.1).reshape([count, 1, 1]));
  const mouths = hertz.sub(peaks.unsqueeze(-1)).div(80).square().add(1).reciprocal().sum(2).mul(hertz.div(200));
  const [first, second] = fft.irfft(buzz.unsqueeze(1).mul(mouths.unsqueeze(-1))).unbind(1);
  const time = linspace(0, 1, SAMPLES).sub(between(0.3, 0.7));
  const voice = first.add(second.sub(first).mul(time.mul(30).sigmoid())).mul(time.square().mul(-30).exp());
  return [voice.mul(between(0.3, 1)).add(randn([count, SAMPLES]).mul(0.1)), words];
}

class Spotter extends nn.Module {
  layers = new nn.Sequential(
    new nn.BatchNorm1d(BANDS),
    new nn.Conv1d(BANDS, 48, 5, { stride: 2 }),
    new nn.ReLU(),
    new nn.Conv1d(48, 48, 7),
    new nn.ReLU(),
  );
  head = new nn.Linear(48, WORDS.length);

  forward(waveforms: Tensor): Tensor {
    const energies = fft.melSpectrogram(waveforms, { sampleRate: SAMPLE_RATE, nFft: 200, nMels: BANDS });
    return this.head.forward(this.layers.forward(energies.add(1e-3).log()).amax(-1));
  }
}

const model = new Spotter();
const optimizer = new optim.Adam(model.parameters(), { lr: 3e-3 });
const step = compile((): void => {
  const [waveforms, words] = speak(BATCH);
  optimizer.zeroGrad();
  nn.crossEntropy(model.forward(waveforms), words).backward();
  optimizer.step();
});

const [unheard, answers] = speak(256);
for (let i = 1; i <= STEPS; i++) {
  step();
  if (i % 50 > 0) continue;
  const guesses = noGrad(() => model.eval().forward(unheard).argmax(1));
  model.train();
  const accuracy = await guesses.eq(answers).to("float32").mean().item();
  console.log(`step ${i}: accuracy ${accuracy.toFixed(3)}`);
}
