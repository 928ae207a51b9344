// Library methods and instructions that compiled code expands in line, run hot on their edge values.
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.util.*;
import java.util.function.*;

public class HotLibrary {
    static final long[] LONGS = {0, 1, -1, 2, 46341, -46341, Integer.MAX_VALUE, Integer.MIN_VALUE, 3037000500L, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] DOUBLES = {0, -0.0, 1, -1, 0.1, -7.5, 3, 360, 1e-310, Double.MIN_VALUE, 0x1p52, 0x1p53 + 2, -0x1p63, 1e18, 1e300,
        123456789.125, Double.MAX_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final Class<?>[] CLASSES = {Object.class, int.class, void.class, String.class, CharSequence.class, List.class, Collection.class,
        AbstractList.class, ArrayList.class, Object[].class, String[].class, CharSequence[].class, int[].class, Cloneable.class,
        Deep.class, D9.class, D8.class, D1.class, null};
    static final String[] STRINGS = {"", "a", "b", "ab", "é", "€", "a".repeat(40), "a".repeat(39) + "b", new String("ab")};

    static class D1 {} static class D2 extends D1 {} static class D3 extends D2 {} static class D4 extends D3 {} static class D5 extends D4 {}
    static class D6 extends D5 {} static class D7 extends D6 {} static class D8 extends D7 {} static class D9 extends D8 {}
    static class Deep extends D9 {}

    interface Pair { long of(int i, int j); }

    /** Each round must give the first one's answers. The first half of the rounds leave out the values that fail. */
    static void check(String name, int size, Pair pair) {
        long[] first = new long[size * size];
        BitSet fails = new BitSet();
        int differences = 0, rounds = 400_000 / first.length;
        for (int round = 0; round < rounds; round++) {
            for (int n = 0; n < first.length; n++) {
                if (fails.get(n) && round < rounds / 2) continue;
                long answer;
                try {
                    answer = pair.of(n / size, n % size);
                } catch (RuntimeException e) {
                    answer = e.getClass().getName().hashCode();
                    fails.set(n);
                }
                if (round == 0) first[n] = answer;
                else if (first[n] != answer) differences++;
            }
        }
        System.out.println(name + " " + Arrays.hashCode(first) + ", " + fails.cardinality() + " fail, " + differences + " differ");
    }

    static Object[] arrays() {
        return new Object[] {new boolean[2], new byte[] {1, -2}, new char[] {'a', 65000}, new short[] {3, -300}, new int[] {4, 70000},
            new long[] {5, 1L << 40}, new float[] {1.5f, 2}, new double[] {2.5, 3}, new String[] {"s", null}, new Object[] {7, "o"}, "none", null};
    }

    public static void main(String[] args) {
        int n = LONGS.length;
        check("addExact", n, (i, j) -> Math.addExact((int) LONGS[i], (int) LONGS[j]) + Math.addExact(LONGS[i], LONGS[j]));
        check("subtractExact", n, (i, j) -> Math.subtractExact((int) LONGS[i], (int) LONGS[j]) + Math.subtractExact(LONGS[i], LONGS[j]));
        check("multiplyExact", n, (i, j) -> Math.multiplyExact((int) LONGS[i], (int) LONGS[j]));
        check("multiplyExact long", n, (i, j) -> Math.multiplyExact(LONGS[i], LONGS[j]) + Math.addExact(LONGS[i], 1));
        check("drem", DOUBLES.length, (i, j) -> Double.doubleToLongBits(DOUBLES[i] % DOUBLES[j]));
        check("frem", DOUBLES.length, (i, j) -> Float.floatToIntBits((float) DOUBLES[i] % (float) DOUBLES[j]));
        check("isAssignableFrom", CLASSES.length, (i, j) -> CLASSES[i].isAssignableFrom(CLASSES[j]) ? 1 : 0);
        check("isAssignableFrom, half known", CLASSES.length, (i, j) -> (Object.class.isAssignableFrom(CLASSES[i]) ? 1 : 0)
            + (List.class.isAssignableFrom(CLASSES[i]) ? 2 : 0) + (int.class.isAssignableFrom(CLASSES[i]) ? 4 : 0)
            + (CLASSES[j].isAssignableFrom(Deep.class) ? 8 : 0) + (CLASSES[j].isAssignableFrom(int.class) ? 16 : 0));
        Object[] objects = {"s", new ArrayList<>(), new Deep(), new D8(), new String[0], new int[0], null};
        check("isAssignableFrom an object's class", CLASSES.length, (i, j) -> CLASSES[i].isAssignableFrom(objects[j % 7].getClass()) ? 1 : 0);
        check("multiplyExact of ints", n, (i, j) -> Math.multiplyExact((long) (int) LONGS[i], (long) (int) LONGS[j]));
        check("equals", STRINGS.length, (i, j) -> STRINGS[i].equals(STRINGS[j]) ? 1 : 0);

        Reference<?>[] references = {new WeakReference<>(STRINGS[1]), new SoftReference<>(STRINGS[2]), new WeakReference<>(null),
            new PhantomReference<>(STRINGS[0], null)};
        check("refersTo", references.length, (i, j) -> ((Reference<Object>) references[i]).refersTo(j == 3 ? null : STRINGS[j]) ? 1 : 0);

        Object[] read = arrays(), written = arrays();
        Object[] values = {true, (byte) -3, 'c', (short) 300, 1 << 20, 1L << 41, 0.5f, 0.25, "t", null, new int[0], List.of()};
        check("Array.get", read.length, (i, j) -> String.valueOf(Array.get(read[i], j % 4 - 1)).hashCode());
        check("Array.set", read.length, (i, j) -> {
            Array.set(written[i], j % 3, values[j]);
            return Array.get(written[i], j % 3) instanceof int[] ? 0 : String.valueOf(Array.get(written[i], j % 3)).hashCode();
        });

        Random random = new Random(1);
        long hash = 0;
        for (int i = 0; i < 300_000; i++) {
            double x = Math.scalb(random.nextDouble() - 0.5, random.nextInt(80) - 10), y = Math.scalb(random.nextDouble() - 0.5, random.nextInt(40) - 10);
            hash = hash * 31 + Double.doubleToLongBits(x % y) + Double.doubleToLongBits(Math.rint(x) % Math.rint(y));
        }
        System.out.println("random remainders " + hash);
    }
}
