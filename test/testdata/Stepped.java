import java.util.concurrent.Executors;
import java.util.function.IntUnaryOperator;

/** Has the places where a step must find its way: a lambda, an exception, a sleep, and a second thread at the breakpoint. */
public class Stepped {
    static void fail() {
        throw new IllegalStateException();
    }

    static void work() {
        IntUnaryOperator twice = n -> 2 * n;
        twice.applyAsInt(21);
        try {
            fail();
        } catch (IllegalStateException e) {
            nap();
        }
    }

    static void nap() {
        java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2; i++) {
            if (Runtime.version().feature() >= 21) {
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, (Runnable) Stepped::work)).join();
            } else {
                Executors.defaultThreadFactory().newThread(Stepped::work).start();
            }
        }
    }
}
