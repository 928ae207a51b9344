import java.util.concurrent.atomic.AtomicInteger;

/** v++ is a read, an addition and a write, and another thread can come between them even if v is volatile. */
public class LostUpdates {
    static final AtomicInteger atomic = new AtomicInteger();
    static volatile int v;

    static void count() {
        for (int i = 0; i < 1_000_000; i++) {
            v++;
            atomic.incrementAndGet();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        int expected = 0;
        for (int round = 0; round < 1000 && v == expected; round++) { // Threads that happen not to overlap lose nothing.
            Thread other = new Thread(LostUpdates::count);
            other.start();
            count();
            other.join();
            expected += 2_000_000;
        }
        System.out.println("v++ lost updates: " + (v < expected));
        System.out.println("incrementAndGet lost updates: " + (atomic.get() < expected));
    }
}
