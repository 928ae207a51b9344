// Litmus tests for volatile, final and monitors. Each counts the outcomes that the memory model forbids, as its code
// passes through the tiers.
import java.util.concurrent.*;
import java.util.function.*;

public class Litmus {
    static final int BATCH = 20_000, BATCHES = 8;

    static final class Frozen { final int value; final int[] cells; Frozen(int v) { value = v; cells = new int[] {v}; } }
    static final class State { int a, b, r1, r2; volatile int x, y; volatile long wide; Frozen published; }

    static void test(String name, Consumer<State> first, Consumer<State> second, Predicate<State> forbidden) throws Exception {
        int seen = 0;
        for (int round = 0; round < BATCHES; round++) {
            State[] states = new State[BATCH];
            for (int i = 0; i < BATCH; i++) states[i] = new State();
            Phaser start = new Phaser(2);
            Thread other = new Thread(() -> { start.arriveAndAwaitAdvance(); for (State s : states) second.accept(s); });
            other.start();
            start.arriveAndAwaitAdvance();
            for (State s : states) first.accept(s);
            other.join();
            for (State s : states) if (forbidden.test(s)) seen++;
        }
        System.out.println(name + ": " + seen);
    }

    public static void main(String[] args) throws Exception {
        test("store buffering", s -> { s.x = 1; s.r1 = s.y; }, s -> { s.y = 1; s.r2 = s.x; }, s -> s.r1 == 0 && s.r2 == 0);
        test("message passing", s -> { s.a = 1; s.x = 1; }, s -> { s.b = s.a; s.r1 = s.x; s.r2 = s.a; }, s -> s.r1 == 1 && s.r2 == 0);
        test("load buffering", s -> { s.r1 = s.x; s.y = 1; }, s -> { s.r2 = s.y; s.x = 1; }, s -> s.r1 == 1 && s.r2 == 1);
        test("coherence", s -> { s.x = 1; s.x = 2; }, s -> { s.r1 = s.x; s.r2 = s.x; }, s -> s.r2 < s.r1);
        test("whole longs", s -> s.wide = -1, s -> { long w = s.wide; s.r1 = (int) w; s.r2 = (int) (w >> 32); }, s -> s.r1 != s.r2);
        test("final fields", s -> s.published = new Frozen(7), s -> { Frozen f = s.published; s.r1 = f == null ? 14 : f.value + f.cells[0]; }, s -> s.r1 != 14);
        test("atomic under a monitor", s -> { synchronized (s) { s.a = 1; s.b = 1; } }, s -> { synchronized (s) { s.r1 = s.a; s.r2 = s.b; } }, s -> s.r1 != s.r2);
        test("no lost update", s -> { synchronized (s) { s.a++; } }, s -> { synchronized (s) { s.a++; } }, s -> s.a != 2);
    }
}
