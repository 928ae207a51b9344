import java.io.*;
import java.lang.ref.WeakReference;
import java.net.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

/** What the tests of the Go API call. */
public class Fixture {
    public static final int CONSTANT = 42;
    public static volatile long counter;
    public static int runs;
    public String name;
    public byte small;
    public double[] weights;
    private int hidden;

    public Fixture() { this("nobody"); }
    public Fixture(String name) { this.name = name; }

    public static void main(String[] args) {
        Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {});
        runs++;
        if (args.length > 0) throw new IllegalStateException(args[0] + " " + runs);
    }

    public static int add(int a, int b) { return a + b; }
    public static Object same(Object o) { return o; }
    public static String classOf(Object o) { return o.getClass().getSimpleName(); }
    public static boolean identical(Object a, Object b) { return a == b; }
    public static String all(boolean z, byte b, short s, char c, int i, long j, float f, double d, String t) {
        return "" + z + b + s + c + i + j + f + d + t;
    }

    public static String pick(int x) { return "int"; }
    public static String pick(long x) { return "long"; }
    public static String pick(double x) { return "double"; }
    public static String pick(char x) { return "char"; }
    public static String pick(String x) { return "String"; }
    public static String pick(CharSequence x) { return "CharSequence"; }
    public static String pick(Object x) { return "Object"; }
    public static String pick(int[] x) { return "int[]"; }
    public static String pick(List<?> x) { return "List"; }
    public static String pick(Map<?, ?> x) { return "Map"; }
    public static String pick(Runnable x) { return "Runnable"; }
    public static String pick(Callable<?> x) { return "Callable"; }
    public static String pick(String x, Object... more) { return "String+" + more.length; }
    public static String either(int a, long b) { return "int, long"; }
    public static String either(long a, int b) { return "long, int"; }
    public static String spread(short x) { return "short"; }
    public static String spread(int... x) { return "int..."; }
    public static void increment(int[] to, int[] from) { for (int i = 0; i < to.length; i++) to[i] = from[i] + 1; }
    public static int ofShort(short x) { return x; }
    public static float ofFloat(float x) { return x; }
    public static long ofBox(Long x) { return x; }
    public static int ofSet(Set<?> x) { return x.size(); }
    public static String ofProperties(Properties p) { return p.getProperty("user"); }
    public static long[][] grid(long[][] x) { return x; }
    public static String loneSurrogate() { return "a\ud800"; }
    public static List<Object> containsItself() { List<Object> l = new ArrayList<>(); l.add(l); return l; }

    public static void fail() {
        try {
            throw new IOException("disk");
        } catch (IOException e) {
            throw new IllegalStateException("wrapped", e);
        }
    }
    public static void failInCircles() {
        RuntimeException a = new RuntimeException("a"), b = new RuntimeException("b", a);
        a.initCause(b);
        throw a;
    }
    public static String caught(Callable<?> c) {
        try {
            return "returned " + c.call();
        } catch (Exception e) {
            return "caught " + e;
        }
    }
    public static Object onNewThread(Callable<?> c) throws Exception {
        FutureTask<?> task = new FutureTask<>(c);
        new Thread(task, "other").start();
        return task.get();
    }
    public static int locked(Object lock, IntSupplier s) { synchronized (lock) { return s.getAsInt(); } }
    public static int recurse(int n) { return recurse(n + 1) + 1; }

    public interface Wide {
        double mix(boolean z, byte b, short s, char c, int i, long j, float f, double d, String t, int[] a);
    }
    public static double callWide(Wide w) { return w.mix(true, (byte) -1, (short) -2, 'c', -4, 1L << 40, .5f, .25, "t", new int[] {7}); }
    public static List<Object> drain(Iterator<?> i) { List<Object> l = new ArrayList<>(); i.forEachRemaining(l::add); return l; }
    public static long copy(InputStream in, OutputStream out) throws IOException {
        out.write(in.read());
        long n = in.transferTo(out);
        out.flush();
        return n + 1;
    }

    public static void meet(CountDownLatch all) throws InterruptedException { all.countDown(); all.await(); }
    public static byte[] allocate(int size) { return new byte[size]; }
    public static boolean isCollected(WeakReference<?> r) { System.gc(); return r.get() == null; }
    public static long spin(long millis) {
        long n = 0;
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) n++;
        return n;
    }
    public static int lengthOf(String s) { return s.length(); }

    public static void accept() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) { server.accept(); }
    }
    public static void breakPipe() throws IOException {
        java.nio.channels.Pipe pipe = java.nio.channels.Pipe.open();
        pipe.source().close();
        pipe.sink().write(ByteBuffer.allocate(1));
    }
    public static void exitInside(int status, Runnable notReached) {
        try { System.exit(status); } finally { notReached.run(); }
    }
    public static void exitLater(int status) { new Thread(() -> System.exit(status)).start(); }
    public static class ExitsInInitializer { static { spin(100); System.exit(5); } }
}
