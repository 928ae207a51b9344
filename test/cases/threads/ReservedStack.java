// run: -Xss256k
import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow inside lock or unlock never leaves a lock taken without an owner (JEP 270). */
public class ReservedStack {
    static ReentrantLock[] locks;
    static int next;

    static void descend(boolean unlocks) {
        ReentrantLock lock = locks[next++ % locks.length];
        lock.lock();
        if (unlocks) lock.unlock();
        descend(unlocks);
    }

    /** Moves the place at which the stack ends. */
    static void shift(int frames, boolean unlocks) {
        if (frames > 0) shift(frames - 1, unlocks);
        else descend(unlocks);
    }

    public static void main(String[] args) {
        int broken = 0;
        for (int round = 0; round < 60; round++) {
            locks = new ReentrantLock[20_000];
            for (int i = 0; i < locks.length; i++) locks[i] = new ReentrantLock(round % 4 > 1);
            try {
                shift(round, round % 2 == 0);
            } catch (StackOverflowError e) {
                for (ReentrantLock lock : locks) {
                    if (lock.isLocked() != lock.isHeldByCurrentThread()) broken++;
                }
            }
        }
        System.out.println("broken locks: " + broken);
    }
}
