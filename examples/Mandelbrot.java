import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws the Mandelbrot set, with its rows spread over the machine's processors. */
public class Mandelbrot {
    private static final int WIDTH = 78, HEIGHT = 25, MAX_STEPS = 500;
    private static final String SHADES = "  ..,:;-=+*%";

    record Complex(double re, double im) {
        Complex squarePlus(Complex c) {
            return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
        }

        boolean escaped() {
            return re * re + im * im > 4;
        }
    }

    /** The longer a point takes to escape, the darker it is. */
    static char shade(Complex c) {
        Complex z = c;
        for (int step = 0; step < MAX_STEPS; step++) {
            if (z.escaped()) {
                return SHADES.charAt(Math.min(step / 2, SHADES.length() - 1));
            }
            z = z.squarePlus(c);
        }
        return '@';
    }

    static String row(int y) {
        var row = new StringBuilder();
        for (int x = 0; x < WIDTH; x++) {
            row.append(shade(new Complex(-2.1 + 2.9 * x / WIDTH, 2.3 * (y - HEIGHT / 2) / HEIGHT)));
        }
        return row.toString().stripTrailing();
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(0, HEIGHT).parallel().mapToObj(Mandelbrot::row).collect(Collectors.joining("\n")));
        System.out.printf("%nDrawn by %s on the class library of Java %d.%n", System.getProperty("java.vm.name"), Runtime.version().feature());
    }
}
