import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Has one of each thing that the inspector shows. Then it drops its exhibit at the first line of input, and ends at the second. */
public class Zoo {
    static final String MARKUP = "<img src=x onerror=alert(1)>";

    static class Exhibit {
        final long weight = 1L << 40;
        final String sign = MARKUP;
        final char grade = 'A';
        final double[] meals = {0.5, 2};
    }

    static class Visitor {}

    /** Its whole name is as long as MARKUP, which takes its place in the class file. */
    public static class PlaceholderForSomeMarkup {}

    static class Keeper extends ClassLoader {
        Keeper() {
            super("<b>keeper</b>", Zoo.class.getClassLoader());
        }

        Class<?> define() throws Exception {
            String name = "Zoo$PlaceholderForSomeMarkup";
            try (InputStream in = Zoo.class.getResourceAsStream(name + ".class")) {
                String file = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
                byte[] bytes = file.replace(name, MARKUP).getBytes(StandardCharsets.ISO_8859_1);
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static class Point {
        int x;

        /** It is too large to inline. */
        int lent() {
            int h = x;
            h = h * 31 + x * x + (h >>> 7) + (h << 9) + (h ^ x) * (h | x) * (h & x) + x * x * x * x * x * x * x * x * x * x * x;
            h = h * 31 + x * x + (h >>> 7) + (h << 9) + (h ^ x) * (h | x) * (h & x) + x * x * x * x * x * x * x * x * x * x * x;
            h = h * 31 + x * x + (h >>> 7) + (h << 9) + (h ^ x) * (h | x) * (h & x) + x * x * x * x * x * x * x * x * x * x * x;
            h = h * 31 + x * x + (h >>> 7) + (h << 9) + (h ^ x) * (h | x) * (h & x) + x * x * x * x * x * x * x * x * x * x * x;
            return h;
        }
    }

    static class Scratch extends Point {}

    static class Lent extends Point {}

    static class Published extends Point {}

    static class Seldom extends Point {}

    static class Animal {
        int legs() {
            return 4;
        }
    }

    static class Bird extends Animal {
        @Override
        int legs() {
            return 2;
        }
    }

    static final List<Exhibit> cages = new ArrayList<>(List.of(new Exhibit()));
    static final ByteBuffer direct = ByteBuffer.allocateDirect(3 << 20);
    static Object published, marked, garbage;
    static int sink;

    static int twice(int n) {
        return 2 * n;
    }

    static int escapes(int n) {
        Point scratch = new Scratch(), lent = new Lent(), kept = new Published(), seldom = new Seldom();
        int[] table = new int[8];
        table[n & 7] = n;
        synchronized (scratch) {
            scratch.x = twice(n);
        }
        published = kept;
        synchronized (kept) {
            kept.x = n;
        }
        if (n % 10 == 0) {
            published = seldom;
        }
        return scratch.x + lent.lent() + table[n >> 3 & 7];
    }

    static int sign(int n) {
        return n < 0 ? -1 : 1;
    }

    static int count(Animal animal) {
        return animal.legs();
    }

    static void burn() {
        for (int i = 0; i < 200_000_000; i++) {
            sink = sink * 31 + (sink >>> 7) + i;
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void deadlock() {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        Runnable meet = () -> {
            for (both.countDown(); both.getCount() > 0; ) {
                Thread.yield();
            }
        };
        start("left", () -> {
            synchronized (monitor) {
                meet.run();
                lock.lock();
            }
        });
        start(MARKUP, () -> {
            lock.lock();
            meet.run();
            synchronized (monitor) {}
        });
    }

    /** Causes minor collections for ever, since the VM would compact the heap of an idle program. */
    static void litter() {
        while (true) {
            garbage = new byte[100_000];
            LockSupport.parkNanos(50_000_000);
        }
    }

    static void pose(Exhibit exhibit) throws Exception {
        synchronized (exhibit) {
            System.out.printf("ready %x%n", System.identityHashCode(exhibit));
            System.in.read();
        }
    }

    public static void main(String[] args) throws Exception {
        Visitor visitor = new Visitor();
        marked = new Keeper().define();
        deadlock();
        ReentrantLock forgotten = new ReentrantLock();
        start("gone", forgotten::lock).join();
        start("hopeful".repeat(99), forgotten::lock);
        Animal animal = new Animal();
        for (int i = 0; i < 20_000; i++) {
            sink += escapes(i) + sign(i) + count(animal);
        }
        sink += sign(-1);
        Class.forName("Zoo$Bird");
        burn();
        System.gc();
        for (int i = 0; i < 20_000; i++) {
            garbage = new byte[1000];
        }
        start("litter", Zoo::litter);
        pose(cages.get(0));
        cages.clear();
        System.gc();
        System.in.read();
        System.out.println(visitor);
    }
}
