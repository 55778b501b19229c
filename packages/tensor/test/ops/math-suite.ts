import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { fft, linalg, randn, type Tensor, tensor } from "../../src/index.ts";

const T = (a: Tensor) => a.transpose(-1, -2);

/** Relative to the largest expected element. */
async function expectNear(actual: Tensor, expected: Tensor, tolerance = 2e-5) {
  expect(actual.shape).toEqual(expected.shape);
  const [error, size] = await Promise.all([actual.sub(expected), expected].map((each) => each.abs().amax().item()));
  expect(error).toBeLessThanOrEqual(tolerance * size);
}

const expectOrthonormal = (q: Tensor) => expectNear(T(q).matmul(q), k.eye(q.size(-1)));

/** A GPU reports a failed check at the next read. */
const failure = (fn: () => Tensor | Tensor[]) => expect(async () => [fn()].flat()[0].data()).rejects;

/** What recorded cases are too small or too tame to show, on the default device. Matrices of `n` should span its blocks. */
export function testMath(n: number, lengths: number[]): void {
  k.manualSeed(0);

  describe("fft", () => {
    test.each(lengths)("of %i points is the sum that defines it", async (points) => {
      const x = randn([points, 2]);
      const spectrum = fft.fft(x);
      const [given, found] = await Promise.all([x.data(), spectrum.data()]);
      for (const bin of [0, 1, points >> 1, points - 7]) {
        let [real, imaginary] = [0, 0];
        for (let j = 0; j < points; j++) {
          const angle = (-2 * Math.PI * ((j * bin) % points)) / points;
          real += given[2 * j] * Math.cos(angle) - given[2 * j + 1] * Math.sin(angle);
          imaginary += given[2 * j] * Math.sin(angle) + given[2 * j + 1] * Math.cos(angle);
        }
        expect(Math.hypot(found[2 * bin] - real, found[2 * bin + 1] - imaginary)).toBeLessThan(
          3e-6 * Math.sqrt(points),
        );
      }
      await expectNear(fft.ifft(spectrum), x, 2e-6);
    });

    test("of a power of two agrees between complex and real signals, padded and under vmap", async () => {
      const x = randn([3, 5, 100]);
      const z = k.stack([x, k.zerosLike(x)], -1);
      const mapped = k.vmap((each: Tensor) => fft.fft(each, 128, { norm: "ortho" }));
      await expectNear(mapped(z).narrow(2, 0, 65), fft.rfft(x, 128, { norm: "ortho" }), 2e-6);
      expect(mapped(z.narrow(0, 0, 0)).shape).toEqual([0, 5, 128, 2]);
    });

    test("takes -1 for a length that stays", () => {
      expect(fft.fft2(randn([5, 6, 2]), [-1, 8]).shape).toEqual([5, 8, 2]);
      expect(fft.irfft2(randn([5, 6, 2]), [4, -1]).shape).toEqual([4, 10]);
    });

    test("keeps float32 in mixed precision, and takes an empty batch", async () => {
      const x = randn([2, 100]);
      await expectNear(
        k.withPrecision("mixed-bfloat16", () => fft.irfft(fft.rfft(x))),
        x,
        2e-6,
      );
      expect(fft.rfft(randn([0, 100])).shape).toEqual([0, 51, 2]);
    });

    test("names what is wrong", () => {
      expect(() => fft.fft(randn([4, 3]))).toThrow("fft.fft: complex numbers are a last dimension of 2");
      expect(() => fft.irfft(randn([1, 2]))).toThrow("needs 1 point or more, not 0");
      expect(() => fft.fft2(randn([3, 3, 2]), { dim: [1, -1] })).toThrow("names one dimension twice");
      expect(() => fft.stft(randn([3]), 8)).toThrow("nFft 8 needs signals of 5 samples or more");
      expect(() => fft.melSpectrogram(randn([800]), { fMin: 9000 })).toThrow("fMin must be from 0 to below fMax");
    });
  });

  describe("linalg", () => {
    test("solves across blocks, in mixed precision too", async () => {
      const [a, x] = [randn([2, n, n]), randn([2, n, 12])];
      const b = a.matmul(x);
      await expectNear(a.matmul(k.withPrecision("mixed-bfloat16", () => linalg.solve(a, b))), b, 1e-4);
      const definite = a.matmul(T(a)).add(k.eye(n).mul(n));
      const lower = linalg.cholesky(definite);
      await expectNear(lower.matmul(T(lower)), definite);
      await expectNear(linalg.solveTriangular(lower, lower.matmul(x), { upper: false }), x);
      const [sign, logarithm] = linalg.slogdet(definite.flip([1]));
      expect([...(await sign.data())]).toEqual(Array(2).fill((-1) ** (n >> 1)));
      await expectNear(logarithm, lower.diagonal(0, 1, 2).log().sum(1).mul(2));
    });

    test("solves a batch that threads share", async () => {
      const [a, x] = [randn([1001, 5, 5]).add(k.eye(5).flip([0]).mul(9)), randn([1001, 5, 3])];
      await expectNear(linalg.solve(a, a.matmul(x)), x);
    });

    test("solves whatever the units of rows and columns", async () => {
      const [a, b] = [randn([3, 3]).add(k.eye(3).mul(4)), randn([3, 1])];
      const [rows, columns] = [tensor([[1e-15], [1], [1e12]]), tensor([[1e9, 1e-9, 1]])];
      await expectNear(linalg.solve(a.mul(rows).mul(columns), b.mul(rows)).mul(T(columns)), linalg.solve(a, b));
    });

    test("refuses what is singular, though rounding leaves no pivot of 0", async () => {
      const counting = k.arange(9, { dtype: "float32" }).add(1).reshape([3, 3]);
      await failure(() => linalg.inv(counting)).toThrow("linalg.inv: the matrix is singular");
      await failure(() => linalg.inv(k.stack([k.eye(3), counting.mul(0)]))).toThrow(
        "matrix 1 of the batch is singular",
      );
      await failure(() => linalg.inv(counting.div(0))).toThrow("not finite");
      for (let i = 0; i < 5; i++) {
        const deficient = randn([n, n - 1])
          .mul(4)
          .round()
          .matmul(
            randn([n - 1, n])
              .mul(4)
              .round(),
          );
        await failure(() => linalg.solve(deficient, randn([n]))).toThrow("is singular");
      }
      await failure(() => linalg.solveTriangular(counting.triu(1), counting, { upper: true })).toThrow("is singular");
    });

    test("refuses what is indefinite or not finite, and goes on", async () => {
      const indefinite = k.eye(n).mul(
        k
          .arange(n)
          .lt(n - 2)
          .mul(2)
          .sub(1),
      );
      await failure(() => linalg.cholesky(indefinite)).toThrow("is not positive definite");
      const spoilt = tensor([1, 0, Number.NaN, 1], { shape: [2, 2] });
      await failure(() => linalg.cholesky(spoilt)).toThrow("is not positive definite");
      await failure(() => linalg.qr(spoilt.narrow(1, 0, 1))[1]).toThrow("holds NaN or an infinity");
      await failure(() => linalg.eigh(spoilt)).toThrow("holds NaN or an infinity");
      await failure(() => linalg.svd(spoilt)).toThrow("holds NaN or an infinity");
      await expectNear(linalg.eigh(T(spoilt))[0], k.ones([2]));
    });

    const size = n >> 1;
    const graded = () => k.linspace(0, -25, size).exp();
    test.each<[string, () => Tensor]>([
      ["random", () => randn([size, size])],
      ["of rank 1", () => k.ones([size, size])],
      ["of rank 3", () => randn([size, 3]).matmul(randn([3, size]))],
      ["zero", () => k.zeros([size, size])],
      ["with equal values", () => k.eye(size).flip([0])],
      ["graded", () => randn([size, size]).mul(graded()).mul(graded().unsqueeze(1))],
      ["huge", () => randn([size, size]).mul(1e30)],
      ["tiny", () => randn([size, size]).mul(1e-30)],
    ])("factors a matrix that is %s", async (_, make) => {
      const square = make();
      const tall = k.cat([square, square.narrow(0, 0, 3)]);
      const [q, r] = linalg.qr(tall, "complete");
      await expectOrthonormal(q);
      await expectNear(q.matmul(r), tall);

      const [u, s, vh] = linalg.svd(tall);
      for (const vectors of [u, vh]) await expectOrthonormal(vectors);
      await expectNear(u.narrow(1, 0, size).mul(s).matmul(vh), tall);
      await expectNear(s, s.abs().sort({ descending: true })[0], 0);

      const symmetric = square.add(T(square));
      const [values, vectors] = linalg.eigh(symmetric);
      await expectOrthonormal(vectors);
      await expectNear(vectors.mul(values).matmul(T(vectors)), symmetric);
      await expectNear(values, values.sort()[0], 0);
    });

    test("values have gradients where they are equal", async () => {
      const a = k.eye(3, { requiresGrad: true });
      await expectNear(k.grad(linalg.eigh(a)[0].sum().add(linalg.svd(a)[1].sum()), a)[0], a.mul(2));
    });

    test("the further columns of a full U have the gradient of the space that they span", async () => {
      const [a, weights] = [randn([5, 2], { requiresGrad: true }), randn([5, 5])];
      const projection = (start: number, count: number) => {
        const columns = linalg.svd(a)[0].narrow(1, start, count);
        return k.grad(columns.matmul(T(columns)).mul(weights).sum(), a)[0];
      };
      await expectNear(projection(2, 3), projection(0, 2).neg());
      expect(() => linalg.qr(a, "complete")[0].sum().backward()).toThrow('a "complete" Q have no gradient');
    });

    test("takes empty batches and matrices, and names what is wrong", () => {
      for (const a of [randn([0, 3, 3]), randn([2, 0, 0])]) {
        const results = [linalg.inv(a), linalg.cholesky(a), ...linalg.qr(a), linalg.eigh(a)[1], linalg.svd(a)[0]];
        expect(results.map(({ shape }) => shape)).toEqual(results.map(() => a.shape));
        expect(linalg.slogdet(a)[1].shape).toEqual(a.shape.slice(0, 1));
      }
      expect(() => linalg.inv(randn([2, 3]))).toThrow("linalg.inv: the matrices must be square");
      expect(() => linalg.solve(randn([3, 3]), randn([2, 2]))).toThrow("other needs 3 rows, but it is [2, 2]");
      expect(() => linalg.qr(k.ones([2, 2], { dtype: "int32" }))).toThrow("input must be float32");
    });

    test("runs under vmap", async () => {
      const [a, b] = [randn([3, 2, 4, 4]).add(k.eye(4).mul(5)), randn([4])];
      await expectNear(k.vmap((each: Tensor) => linalg.solve(each, b))(a), linalg.solve(a, b));
    });
  });
}
