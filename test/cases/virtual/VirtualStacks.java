// A virtual thread's stack is its own, mounted or not, and so is its carrier's.
// jdk: 21 25
// run: -Djdk.virtualThreadScheduler.parallelism=1
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

public class VirtualStacks {
    static volatile boolean spinning, released;

    static void show(String what, Stream<StackTraceElement> trace) {
        System.out.println(what + " " + trace.map(f -> f.getClassName() + "." + f.getMethodName()).toList());
    }

    static void spin() { spinning = true; while (!released) {} }

    static void work() {
        show("thrown", Stream.of(new Throwable().getStackTrace()));
        show("walked", StackWalker.getInstance().walk(Stream::toList).stream().map(StackWalker.StackFrame::toStackTraceElement));
        spin();
        while (!Thread.interrupted()) LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        Thread t = Thread.startVirtualThread(VirtualStacks::work);
        while (!spinning) Thread.sleep(1);
        show("mounted", Stream.of(t.getStackTrace()));
        Thread.getAllStackTraces().forEach((carrier, trace) -> {
            if (!carrier.getName().equals("ForkJoinPool-1-worker-1")) return;
            show("carrier", Stream.of(carrier.getStackTrace()).limit(2));
            var info = java.lang.management.ManagementFactory.getThreadMXBean().getThreadInfo(carrier.threadId());
            System.out.println(info.getThreadState() + " " + (info.getLockOwnerId() == t.threadId()));
            System.out.println(Stream.of(trace).anyMatch(f -> f.getMethodName().equals("spin")));
        });
        released = true;
        while (t.getState() != Thread.State.WAITING) Thread.sleep(1);
        show("unmounted", Stream.of(t.getStackTrace()));
        t.interrupt();
        t.join();
        show("ended", Stream.of(t.getStackTrace()));
    }
}
