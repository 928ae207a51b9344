// The management beans beyond their getters: notifications, thresholds, contention, the frames of monitors, and options.
// run: -Xmx64m -XX:+UseSerialGC -XX:MaxJavaStackTraceDepth=77
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class Beans {
    static final com.sun.management.ThreadMXBean THREADS = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final class Outer { }
    static final class Inner { }
    static final class Gate { synchronized void pass() { } }
    static Object kept;

    static void await(Thread t, Thread.State state) throws Exception { while (t.getState() != state) Thread.sleep(1); }
    static void refused(Runnable r) { try { r.run(); System.out.println("accepted"); } catch (RuntimeException e) { System.out.println(e.getClass()); } }
    static List<String> monitors(Thread t) {
        return Arrays.stream(THREADS.getThreadInfo(new long[] {t.getId()}, true, false)[0].getLockedMonitors())
            .map(m -> m.getClassName() + " in " + m.getLockedStackFrame().getMethodName()).toList();
    }

    static synchronized void outer(Object a, Object b, Gate gate) {
        try { synchronized (a) { throw new IllegalStateException(); } } catch (IllegalStateException e) { synchronized (a) { inner(a, b, gate); } }
    }
    static void inner(Object a, Object b, Gate gate) {
        synchronized (a) { synchronized (b) { gate.pass(); try { b.wait(); } catch (InterruptedException e) { kept = new byte[3 << 20]; } } }
    }

    static void threads() throws Exception {
        THREADS.setThreadContentionMonitoringEnabled(true);
        Gate gate = new Gate();
        Thread worker = new Thread(() -> outer(new Outer(), new Inner(), gate));
        long started = THREADS.getTotalStartedThreadCount(), allocated = THREADS.getTotalThreadAllocatedBytes();
        synchronized (gate) {
            worker.start();
            await(worker, Thread.State.BLOCKED);
            Thread.sleep(30);
            ThreadInfo info = THREADS.getThreadInfo(worker.getId(), 1);
            System.out.println(List.of(info.getLockOwnerName(), info.getBlockedCount(), info.getBlockedTime() >= 25, info.getWaitedCount(), info.getStackTrace().length));
            System.out.println(monitors(worker));
        }
        await(worker, Thread.State.WAITING);
        Thread.sleep(30);
        ThreadInfo info = THREADS.getThreadInfo(worker.getId());
        System.out.println(info.getLockInfo().getClassName() + " " + info.getLockOwnerName() + " " + info.getWaitedCount() + " " + (info.getWaitedTime() >= 25) + " " + monitors(worker));
        System.out.println("started " + (THREADS.getTotalStartedThreadCount() > started) + ", time " + (THREADS.getThreadCpuTime(new long[] {worker.getId()})[0] > 0)
            + ", bytes " + (THREADS.getThreadAllocatedBytes(worker.getId()) < 1 << 20));
        worker.interrupt();
        worker.join();
        System.out.println("ended " + THREADS.getThreadInfo(worker.getId()) + " " + THREADS.getThreadCpuTime(worker.getId()));
        while (THREADS.getTotalThreadAllocatedBytes() - allocated < 3 << 20) Thread.sleep(1);
        THREADS.setThreadCpuTimeEnabled(false);
        System.out.println("switched off " + THREADS.getCurrentThreadCpuTime());
    }

    static void memory() throws Exception {
        BlockingQueue<Notification> collections = new LinkedBlockingQueue<>(), crossings = new LinkedBlockingQueue<>();
        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
        ((NotificationEmitter) full).addNotificationListener((n, x) -> collections.add(n), null, null);
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((n, x) -> crossings.add(n), null, null);
        System.gc();
        var told = GarbageCollectionNotificationInfo.from((CompositeData) collections.take().getUserData());
        GcInfo last = full.getLastGcInfo();
        System.out.println(List.of(told.getGcName(), told.getGcAction(), told.getGcCause(), told.getGcInfo().getId() == last.getId(), last.getId() == full.getCollectionCount(),
            last.getMemoryUsageAfterGc().get("Eden Space").getUsed() < last.getMemoryUsageBeforeGc().get("Eden Space").getUsed(),
            last.getMemoryUsageBeforeGc().get("Metaspace").getUsed() > 0, last.get("GcThreadCount")));

        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans().stream().sorted(Comparator.comparing(MemoryPoolMXBean::getName)).toList()) {
            if (pool.getType() == MemoryType.HEAP || pool.getName().equals("Metaspace"))
                System.out.println(pool.getName() + " " + new TreeSet<>(List.of(pool.getMemoryManagerNames())) + " " + pool.isUsageThresholdSupported() + " " + (pool.getCollectionUsage() != null));
            if (!pool.getName().equals("Tenured Gen")) continue;
            long threshold = pool.getUsage().getUsed() + (4 << 20);
            pool.setUsageThreshold(threshold);
            pool.setCollectionUsageThreshold(threshold);
            kept = new byte[8 << 20];
            System.gc();
            System.out.println(new TreeSet<>(List.of(crossings.take().getType(), crossings.take().getType())) + " " + pool.getUsageThresholdCount());
            kept = null;
            System.gc();
            System.out.print("peak " + (pool.getPeakUsage().getUsed() >= threshold));
            pool.resetPeakUsage();
            System.out.println(", after a reset " + (pool.getPeakUsage().getUsed() >= threshold));
        }
    }

    static void options() throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("MaxJavaStackTraceDepth", "MaxHeapSize", "UseSerialGC", "ObjectAlignmentInBytes")) System.out.println(vm.getVMOption(name));
        refused(() -> vm.getVMOption("NoSuchFlag"));
        refused(() -> vm.setVMOption("MaxHeapSize", "1"));
        vm.setVMOption("ShowCodeDetailsInExceptionMessages", "false");
        System.out.println(vm.getDiagnosticOptions().stream().filter(o -> o.getName().startsWith("ShowCode")).toList());
        try { kept.hashCode(); } catch (NullPointerException e) { System.out.println(e.getMessage()); }
    }

    public static void main(String[] args) throws Exception {
        threads();
        memory();
        options();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(null, null))
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes())
                try { server.getAttribute(name, attribute.getName()); } catch (RuntimeMBeanException e) { if (!(e.getCause() instanceof UnsupportedOperationException)) throw e; }
        System.out.println("every attribute can be read " + server.isRegistered(new ObjectName("com.sun.management:type=DiagnosticCommand")));
    }
}
