import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.util.Arrays;

public class Jni {
    boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
    static boolean sz; static byte sb; static char sc; static short ss; static int si; static long sj;
    static float sf; static double sd; static Object sl;

    boolean same(boolean v) { return v; }
    byte same(byte v) { return v; }
    char same(char v) { return v; }
    short same(short v) { return v; }
    int same(int v) { return v; }
    long same(long v) { return v; }
    float same(float v) { return v; }
    double same(double v) { return v; }
    String who() { return "base"; }
    static class Sub extends Jni { String who() { return "sub"; } }
    static class Defined { public String toString() { return "defined"; } }

    static String many(boolean z, byte b, char c, short s, int i, long j, float f, double d, String l, double d2, double d3,
            double d4, double d5, double d6, double d7, float f2, int last) {
        return Arrays.asList(z, b, c, s, i, j, f, d, l, d2, d3, d4, d5, d6, d7, f2, last).toString();
    }
    static void show(Object o) { System.out.println(o instanceof Object[] a ? Arrays.deepToString(a) : o); }
    static void collect() { System.gc(); }
    static String describeThread() {
        Thread t = Thread.currentThread();
        attached = t;
        System.gc();
        return t.getName() + " " + t.isDaemon() + " " + t.getThreadGroup().getName() + ", detach inside " + detach() + ", " + overflow();
    }
    static Thread attached;
    static String overflow() {
        try { return recurse(); } catch (StackOverflowError e) { return "overflow"; }
    }
    static String recurse() { return recurse().trim(); }

    Jni() {}
    Jni(int i, Object l) { this.i = i; this.l = l; }
    synchronized String label(int n, double weight, String text) {
        if (n % 1000 == 7) throw new IllegalStateException(text);
        return text + (n % 3 == 0 ? "é" : "") + (long) weight;
    }

    static native void values(Jni target);
    static native void calls(Jni sub);
    static native void arrays();
    static native void strings(String s);
    static native void errors();
    static native void references();
    static native void reflection(Method m, Field f);
    static native void buffers(ByteBuffer direct, ByteBuffer heap);
    static native void threads();
    static native Class<?> define(byte[] bytes, ClassLoader loader);
    static native int detach();
    static native int registered();
    static native int missing(String s);
    static native void register(boolean on);
    static native long churn(Jni holder, int rounds);
    static native void increment(int[] first, int[] second);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("probe");
        // The many calls of references() make Kopi generate code for the common functions, which the later rounds then use.
        for (int round = 0; round < 3; round++) {
            values(new Jni());
            calls(new Sub());
            arrays();
            strings("a\0é€😀");
            strings("plain text");
            errors();
            references();
        }
        reflection(Jni.class.getDeclaredMethod("who"), Jni.class.getDeclaredField("sj"));
        buffers(ByteBuffer.allocateDirect(5), ByteBuffer.allocate(5));
        Class<?> defined = define(Jni.class.getResourceAsStream("Jni$Defined.class").readAllBytes(), new ClassLoader(null) {});
        show(defined.getName() + " " + (defined == Defined.class));
        register(true);
        show(registered());
        register(false);
        try { registered(); } catch (UnsatisfiedLinkError e) { show(e); }
        try { missing(""); } catch (UnsatisfiedLinkError e) { show(e); }
        threads();
        show("alive after its destructor: " + attached.isAlive());

        Thread collector = new Thread(() -> { for (int n = 0; n < 10; n++) System.gc(); });
        collector.start();
        boolean intact = true;
        do {
            int[] first = new int[5000], second = new int[5000];
            increment(first, second);
            intact &= Arrays.stream(first).sum() == 5000 && Arrays.stream(second).sum() == 10000;
        } while (collector.isAlive());
        show("critical arrays stay in place: " + intact);

        collector = new Thread(() -> { for (int n = 0; n < 20; n++) System.gc(); });
        collector.start();
        show("while objects move: " + churn(new Sub(), 200_000));
    }
}
