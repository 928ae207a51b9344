// On JDK 21 a virtual thread that holds a monitor parks on its carrier, and the library can say which frames hold it.
// jdk: 21
// run: -Djdk.tracePinnedThreads=short -Djdk.virtualThreadScheduler.parallelism=1
import java.io.*;

public class PinnedThreads {
    static synchronized void outer() { plain(); }

    static void plain() { inner(new Object()); }

    static void inner(Object lock) {
        synchronized (lock) {
            synchronized (PinnedThreads.class) {
                try { Thread.sleep(5); } catch (InterruptedException e) { throw new AssertionError(e); }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        System.setOut(new PrintStream(report));
        Thread.startVirtualThread(PinnedThreads::outer).join();
        if (report.size() == 0) throw new AssertionError("no report");
        out.print(report.toString().replaceAll("#\\d+", ""));
    }
}
