import java.util.Random;

/** Replaces the entries of a cache at random, so that objects grow old before they die. The argument is how many, in millions. */
public class Churn {
    public static void main(String[] args) {
        long replacements = 1_000_000 * (args.length > 0 ? Long.parseLong(args[0]) : 1);
        byte[][] cache = new byte[50_000][];
        Random random = new Random(1);
        for (long i = 0; i < replacements; i++) {
            cache[random.nextInt(cache.length)] = new byte[random.nextInt(500)];
        }
    }
}
