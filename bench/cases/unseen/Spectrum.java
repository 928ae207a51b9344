// Finds the loudest frequencies in overlapping windows of a signal, with a recursive FFT on complex numbers.
import java.util.*;

public class Spectrum {
    static final int ROUNDS = 220;
    static final int WINDOW = 1024;

    record Complex(double re, double im) {
        Complex plus(Complex o) { return new Complex(re + o.re, im + o.im); }
        Complex minus(Complex o) { return new Complex(re - o.re, im - o.im); }
        Complex times(Complex o) { return new Complex(re * o.re - im * o.im, re * o.im + im * o.re); }
        double abs() { return Math.sqrt(re * re + im * im); }
    }

    /** The primitive root of unity of order n, by the half-angle formulas. */
    static Complex root(int n) {
        if (n == 2) return new Complex(-1, 0);
        double cosine = root(n / 2).re();
        return new Complex(Math.sqrt((1 + cosine) / 2), -Math.sqrt((1 - cosine) / 2));
    }

    static Complex[] fft(Complex[] x, Complex root) {
        if (x.length == 1) return x;
        int half = x.length / 2;
        Complex[] even = new Complex[half], odd = new Complex[half], out = new Complex[x.length];
        for (int i = 0; i < half; i++) {
            even[i] = x[2 * i];
            odd[i] = x[2 * i + 1];
        }
        Complex square = root.times(root), w = new Complex(1, 0);
        even = fft(even, square);
        odd = fft(odd, square);
        for (int i = 0; i < half; i++, w = w.times(root)) {
            Complex t = w.times(odd[i]);
            out[i] = even[i].plus(t);
            out[i + half] = even[i].minus(t);
        }
        return out;
    }

    static short[] record(Random random) {
        short[] samples = new short[16 * WINDOW];
        for (int voice = 0; voice < 3; voice++) {
            int period = 8 + random.nextInt(200);
            for (int i = 0; i < samples.length; i++) samples[i] += i % period * 8000 / period - 4000 + random.nextInt(200);
        }
        return samples;
    }

    public static void main(String[] args) {
        Random random = new Random(17);
        long peaks = 0, energy = 0;
        for (int round = 0; round < ROUNDS; round++) {
            short[] samples = record(random);
            for (int start = 0; start + WINDOW <= samples.length; start += WINDOW / 4) {
                Complex[] window = new Complex[WINDOW];
                for (int i = 0; i < WINDOW; i++) window[i] = new Complex(samples[start + i] * (1 - Math.abs(2.0 * i / WINDOW - 1)), 0);
                List<Complex> bins = Arrays.asList(fft(window, root(WINDOW))).subList(1, WINDOW / 2);
                Complex loudest = Collections.max(bins, Comparator.comparingDouble(Complex::abs));
                peaks = peaks * 31 + bins.indexOf(loudest);
                energy += Math.round(loudest.abs());
            }
        }
        System.out.println(peaks + " " + energy);
    }
}
