import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Holds threads in each state until its input ends. */
public class Host {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch taken = new CountDownLatch(1);

    static void first() throws InterruptedException {
        synchronized (monitor) { taken.await(); lock.lock(); }
    }

    static void second() {
        lock.lock();
        taken.countDown();
        synchronized (monitor) { lock.unlock(); }
    }

    synchronized void waits() throws InterruptedException { wait(); }

    static class Slow {
        static { java.util.concurrent.locks.LockSupport.park(); }
        static void use() {}
    }

    static void uses() { Slow.use(); }

    interface Body { void run() throws InterruptedException; }

    static void start(String name, Thread.State state, Body body) {
        Thread thread = new Thread(() -> { try { body.run(); } catch (InterruptedException e) { throw new AssertionError(e); } }, name);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != state) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        start("case first", Thread.State.WAITING, Host::first);
        start("case second", Thread.State.BLOCKED, Host::second);
        start("case waits", Thread.State.WAITING, new Host()::waits);
        start("case sleeps", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        start("initializer", Thread.State.WAITING, Host::uses);
        start("user", Thread.State.RUNNABLE, Host::uses);
        System.out.println("ready");
        System.in.read();
        System.out.println("host: " + System.getProperty("visited"));
    }
}
