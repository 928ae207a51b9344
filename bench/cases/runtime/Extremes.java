// Weak references, finalizers, huge arrays, megamorphic calls, and arithmetic and strings off the beaten track.
// run: -Dwork=weak
// run: -Dwork=soft
// run: -Dwork=finalized
// run: -Dwork=cleaned
// run: -Dwork=hugeArrays
// run: -Dwork=hugeTable
// run: -Dwork=virtualCalls
// run: -Dwork=interfaceCalls
// run: -Dwork=exact
// run: -Dwork=remainders
// run: -Dwork=concatenated
// run: -Dwork=identities
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

public class Extremes {
    public static void main(String[] args) throws Throwable {
        System.out.println(switch (System.getProperty("work")) {
            case "weak" -> weak();
            case "soft" -> soft();
            case "finalized" -> finalized();
            case "cleaned" -> cleaned();
            case "hugeArrays" -> hugeArrays();
            case "hugeTable" -> hugeTable();
            case "virtualCalls" -> virtualCalls();
            case "interfaceCalls" -> interfaceCalls();
            case "exact" -> exact();
            case "remainders" -> remainders();
            case "concatenated" -> concatenated();
            case "identities" -> identities();
            default -> throw new IllegalArgumentException();
        });
    }

    static long weak() {
        Map<Object, Integer> map = new WeakHashMap<>();
        Object[] keys = new Object[50_000];
        long found = 0;
        for (int i = 0; i < 1_500_000; i++) {
            map.put(keys[i % keys.length] = new Object(), i);
            found += map.containsKey(keys[i * 7 % keys.length]) && i > keys.length ? 1 : 0;
        }
        return found;
    }

    static long soft() {
        List<SoftReference<int[]>> cache = new ArrayList<>();
        for (int i = 0; i < 100_000; i++) cache.add(new SoftReference<>(new int[4]));
        for (int i = 0; i < 30_000_000; i++) {
            int slot = i * 31 & 0xffff;
            if (cache.get(slot).get() == null || i % 16 == 0) cache.set(slot, new SoftReference<>(new int[4]));
        }
        return cache.size();
    }

    static final AtomicLong ENDED = new AtomicLong();

    static final class Handle {
        @Override
        @SuppressWarnings("removal")
        protected void finalize() { ENDED.incrementAndGet(); }
    }

    static long ended(int count, Runnable make) throws InterruptedException {
        for (int i = 0; i < count; i++) make.run();
        while (ENDED.get() < count) {
            System.gc();
            Thread.sleep(20);
        }
        return ENDED.get();
    }

    static long finalized() throws InterruptedException { return ended(700_000, Handle::new); }

    static long cleaned() throws InterruptedException {
        Cleaner cleaner = Cleaner.create();
        return ended(700_000, () -> cleaner.register(new Object(), ENDED::incrementAndGet));
    }

    static long hugeArrays() {
        long sum = 0;
        for (int round = 0; round < 6; round++) {
            long[] values = new long[20_000_000];
            for (int i = 0; i < values.length; i++) values[i] = i ^ round;
            sum += Arrays.copyOf(values, values.length + round)[round * 1000];
        }
        return sum;
    }

    static long hugeTable() {
        Object[] table = new Object[20_000_000];
        for (int i = 0; i < 6_000_000; i++) table[(int) (i * 2654435761L % table.length)] = new int[] {i};
        return Arrays.stream(table).filter(Objects::nonNull).count();
    }

    abstract static class Shape implements IntUnaryOperator {
        abstract int sides();
    }

    static Shape[] shapes() {
        Shape[] kinds = {
            new Shape() { int sides() { return 3; } public int applyAsInt(int x) { return x + 1; } },
            new Shape() { int sides() { return 4; } public int applyAsInt(int x) { return x * 3; } },
            new Shape() { int sides() { return 5; } public int applyAsInt(int x) { return x ^ 5; } },
            new Shape() { int sides() { return 6; } public int applyAsInt(int x) { return x - 7; } },
            new Shape() { int sides() { return 7; } public int applyAsInt(int x) { return x >> 1; } },
            new Shape() { int sides() { return 8; } public int applyAsInt(int x) { return x | 9; } },
            new Shape() { int sides() { return 9; } public int applyAsInt(int x) { return x * 11; } },
            new Shape() { int sides() { return 10; } public int applyAsInt(int x) { return x + 13; } },
        };
        Shape[] all = new Shape[64];
        for (int i = 0; i < all.length; i++) all[i] = kinds[i * i % 11 % kinds.length];
        return all;
    }

    static long virtualCalls() {
        Shape[] all = shapes();
        long sum = 0;
        for (int i = 0; i < 150_000_000; i++) sum += all[i & 63].sides();
        return sum;
    }

    static long interfaceCalls() {
        IntUnaryOperator[] all = shapes();
        int x = 1;
        for (int i = 0; i < 120_000_000; i++) x = all[i & 63].applyAsInt(x);
        return x;
    }

    static long exact() {
        long sum = 0;
        for (int i = 1; i < 250_000_000; i++) sum = Math.addExact(sum >> 1, Math.multiplyExact((long) i, (long) Math.addExact(i, 3)));
        return sum;
    }

    static long remainders() {
        double sum = 0;
        for (int i = 1; i < 50_000_000; i++) sum += i * 0.37 % 6.28;
        return (long) sum;
    }

    static long concatenated() {
        String[] words = {"a", "be", "sea", "deed"};
        long sum = 0;
        for (int i = 0; i < 25_000_000; i++) sum += (words[i & 3] + ":" + (i & 1023)).hashCode();
        return sum;
    }

    static long identities() {
        Map<Object, Object> seen = new IdentityHashMap<>();
        long sum = 0;
        for (int i = 0; i < 12_000_000; i++) {
            seen.put(new Date(i).clone(), seen);
            if (i % 1000 == 999) {
                sum += seen.size();
                seen.clear();
            }
        }
        return sum;
    }
}
