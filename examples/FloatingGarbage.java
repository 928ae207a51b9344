import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;

/** An object that dies after a concurrent cycle has marked it stays until the next cycle. */
public class FloatingGarbage {
    static final List<Object> SLOW_TO_MARK = new LinkedList<>(Collections.nCopies(1_000_000, ""));
    static final List<GarbageCollectorMXBean> BEANS = ManagementFactory.getGarbageCollectorMXBeans();
    static WeakReference<Object> watcher;

    /** Reports whether it dropped an object between a cycle's initial mark and its final mark. */
    static boolean dropDuringCycle() throws InterruptedException {
        Object doomed = new Object();
        watcher = new WeakReference<>(doomed);
        System.gc(); // which makes it old

        GarbageCollectorMXBean young = BEANS.get(0), old = BEANS.get(1);
        long youngPauses = young.getCollectionCount(), finalMarks = old.getCollectionCount();
        Thread cycle = new Thread(System::gc);
        cycle.start();
        while (young.getCollectionCount() == youngPauses) { // The initial mark is a young collection.
            Thread.onSpinWait();
        }
        Reference.reachabilityFence(doomed);
        doomed = null;
        boolean inTime = old.getCollectionCount() == finalMarks;
        cycle.join();
        return inTime;
    }

    public static void main(String[] args) throws InterruptedException {
        while (!dropDuringCycle()) {}
        System.out.println("after the cycle in which it died, collected: " + watcher.refersTo(null));
        System.gc();
        System.out.println("after the next cycle, collected: " + watcher.refersTo(null));
    }
}
