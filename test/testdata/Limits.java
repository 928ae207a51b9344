import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Uses up one thing that the system limits, goes on working without it, and then gives it back. */
public class Limits {
    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 2; round++) {
            switch (args[0]) {
                case "files" -> files();
                case "threads" -> threads(0);
                case "stacks" -> threads(64 << 20);
                case "malloc" -> malloc();
                case "direct" -> direct();
                case "map" -> map();
                default -> heap();
            }
            work();
        }
    }

    /** Loads and compiles code, collects, and sleeps. */
    static void work() throws InterruptedException {
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            sum += IntStream.range(0, 2000).boxed().collect(Collectors.groupingBy(n -> "k" + n % 100)).size();
        }
        System.gc();
        Thread.sleep(5);
        System.out.println("works: " + sum);
    }

    static void files() throws Exception {
        List<FileInputStream> open = new ArrayList<>();
        try {
            while (true) open.add(new FileInputStream("/dev/null"));
        } catch (IOException e) {
            System.out.println(e);
        }
        work();
        Thread thread = new Thread(() -> System.out.println("a thread starts"));
        thread.start();
        thread.join();
        for (FileInputStream file : open) file.close();
    }

    static void threads(long stack) throws Exception {
        CountDownLatch end = new CountDownLatch(1);
        List<Thread> all = new ArrayList<>();
        try {
            while (true) {
                Thread thread = new Thread(null, () -> {
                    try {
                        end.await();
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }, "idle", stack);
                thread.start();
                all.add(thread);
            }
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
        work();
        end.countDown();
        for (Thread thread : all) thread.join();
    }

    static void malloc() throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        List<Long> blocks = new ArrayList<>();
        try {
            while (true) blocks.add(unsafe.allocateMemory(16 << 20));
        } catch (OutOfMemoryError e) {
            System.out.println(e.getClass());
        }
        work();
        for (long block : blocks) unsafe.freeMemory(block);
    }

    static void direct() {
        List<ByteBuffer> buffers = new ArrayList<>();
        try {
            while (true) buffers.add(ByteBuffer.allocateDirect(16 << 20));
        } catch (OutOfMemoryError e) {
            System.out.println(e.getClass());
        }
    }

    static void map() throws Exception {
        Path path = Path.of("sparse");
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(1 << 28);
            List<ByteBuffer> views = new ArrayList<>();
            while (true) views.add(file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, 1 << 28));
        } catch (IOException e) {
            System.out.println(e + ", from " + e.getCause());
        }
        Files.delete(path);
    }

    static void heap() {
        List<long[]> kept = new ArrayList<>();
        try {
            while (true) kept.add(new long[1 << 16]);
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println(e);
        }
    }
}
