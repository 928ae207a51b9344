// A thread dump shows the state, frames and monitors of virtual threads, mounted or not.
// jdk: 25
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.concurrent.locks.LockSupport;

public class ThreadDump {
    static class Held {}
    static class Awaited {}
    static class Blocker {}

    static final Object HELD = new Held(), AWAITED = new Awaited(), BLOCKER = new Blocker();
    static volatile boolean spinning, released;

    static void park() { synchronized (HELD) { while (!released) LockSupport.park(BLOCKER); } }
    static void block() { synchronized (HELD) { spinning = false; } }
    static void await() { synchronized (AWAITED) { try { AWAITED.wait(); } catch (InterruptedException e) {} } }
    static synchronized void spin() { spinning = true; while (!released) {} }

    static Thread start(Thread.Builder builder, String name, Runnable task, Thread.State state) throws Exception {
        Thread t = builder.name("our " + name).start(task);
        while (t.getState() != state) Thread.sleep(1);
        return t;
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = {
            start(Thread.ofVirtual(), "parked", ThreadDump::park, Thread.State.WAITING),
            start(Thread.ofVirtual(), "blocked", ThreadDump::block, Thread.State.BLOCKED),
            start(Thread.ofVirtual(), "waiting", ThreadDump::await, Thread.State.WAITING),
            start(Thread.ofPlatform(), "platform", ThreadDump::block, Thread.State.BLOCKED),
            start(Thread.ofVirtual(), "mounted", ThreadDump::spin, Thread.State.RUNNABLE),
        };
        while (!spinning) Thread.sleep(1);
        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads.txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String dump = Files.readString(file);
        Files.delete(file);
        Files.delete(folder);
        dump = dump.replaceAll("#\\d+ |@\\p{XDigit}+| \\d{4}-\\S+|\\(.*\\)", "");
        java.util.Arrays.stream(dump.split("\n\n")).filter(s -> s.startsWith("\"our ")).sorted().forEach(System.out::println);
        released = true;
        for (Thread t : threads) t.interrupt();
        for (Thread t : threads) t.join();
    }
}
