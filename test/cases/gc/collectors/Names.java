import java.lang.management.*;

public class Names {
    static Object garbage;

    public static void main(String[] args) {
        for (int i = 0; i < 40_000; i++) garbage = new byte[1000];
        System.gc();
        ManagementFactory.getGarbageCollectorMXBeans().stream().filter(c -> c.getCollectionCount() > 0 && !c.getName().contains("Concurrent"))
                .map(GarbageCollectorMXBean::getName).sorted().forEach(System.out::println);
        ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getName).sorted().forEach(System.out::println);
    }
}
