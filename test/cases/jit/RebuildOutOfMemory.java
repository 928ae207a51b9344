// When there is no room for the objects that the compiler had removed, the frame ends and its monitors are released.
// run: -Xmx16m -Xbatch -XX:+UseSerialGC
public class RebuildOutOfMemory {
    static final class Box { long a, b, c, d, e, f, g, h; }

    static final Object outer = new Object(), inner = new Object();
    static Object[] hoard;
    static volatile Object sink;

    static synchronized long work(int i, boolean rare) {
        Box box = new Box();
        box.a = i;
        synchronized (box) {
            synchronized (inner) {
                if (rare) {
                    sink = box;
                }
                return box.a;
            }
        }
    }

    static void fill() {
        for (int size = 1 << 16; size > 0; size /= 4) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = hoard;
                    hoard = more;
                }
            } catch (OutOfMemoryError full) {
                // Smaller arrays may still fit.
            }
        }
    }

    static void report(boolean thrown) {
        System.out.println("thrown " + thrown + ", outer " + Thread.holdsLock(outer) + ", inner " + Thread.holdsLock(inner)
            + ", class " + Thread.holdsLock(RebuildOutOfMemory.class));
    }

    static void warm() {
        for (int i = 0; i < 200_000; i++) {
            work(i, false);
        }
    }

    public static void main(String[] args) {
        warm();
        boolean thrown = false;
        synchronized (outer) {
            fill();
            try {
                work(1, true);
            } catch (OutOfMemoryError e) {
                thrown = true;
            }
            hoard = null;
            report(thrown);
        }
    }
}
