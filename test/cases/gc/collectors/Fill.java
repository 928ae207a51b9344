import java.lang.management.*;

public class Fill {
    static Object kept, garbage;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) {
        collections();
        long before = collections();
        for (int i = 0; i < 10; i++) System.gc();
        System.out.println("System.gc() collects: " + (collections() - before >= 10));
        try {
            while (true) {
                kept = new Object[] {kept, new byte[1000]};
                garbage = new byte[1000];
            }
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println("caught");
        }
    }
}
