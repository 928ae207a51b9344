import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.ref.WeakReference;

/** An array that stays alive moves from Eden through the survivor spaces to the old generation. */
public class Aging {
    static final int SIZE = 3 << 20;
    static byte[] garbage;

    /** Nothing else here is so large, so the fullest pool has it. */
    static void find(byte[] array, int collections) {
        MemoryPoolMXBean fullest = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP && (fullest == null || pool.getUsage().getUsed() > fullest.getUsage().getUsed())) {
                fullest = pool;
            }
        }
        System.out.println("after " + collections + " collections: " + fullest.getName());
    }

    static void fillEden() {
        WeakReference<Object> canary = new WeakReference<>(new Object());
        while (!canary.refersTo(null)) {
            garbage = new byte[1024];
        }
    }

    public static void main(String[] args) {
        byte[] array = new byte[SIZE];
        for (int collections = 0; collections <= 3; collections++) {
            find(array, collections);
            fillEden();
        }
    }
}
