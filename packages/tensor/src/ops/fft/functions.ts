export { melSpectrogram, stft } from "./spectrograms.ts";
export { fft, fft2, ifft, ifft2, irfft, irfft2, rfft, rfft2 } from "./transforms.ts";
export { blackmanWindow, hammingWindow, hannWindow } from "./windows.ts";
