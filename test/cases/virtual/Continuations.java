// Continuations nest, move between threads, say why they are pinned, can be walked, and keep their frames' classes.
// jdk: 21 25
// javac: --add-exports java.base/jdk.internal.vm=ALL-UNNAMED
// run: -esa --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.lang.ref.WeakReference;
import java.util.*;
import jdk.internal.vm.*;

public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");

    static List<String> ours(StackWalker walker) {
        return walker.walk(s -> s.filter(f -> f.getClassName().equals("Continuations") && !f.getMethodName().startsWith("lambda"))
            .map(f -> f.getMethodName() + ":" + f.getLineNumber()).toList());
    }

    static String many(int a, long b, Object c, double d, String e, int f, long g, Object h, float i, String j) {
        Continuation.yield(OUTER);
        return "" + a + b + c + d + e + f + g + h + i + j;
    }

    static void inner() {
        Continuation.yield(INNER);
        System.out.println(ours(StackWalker.getInstance()));
        System.out.println(new StringBuilder("kept ").append(many(1, 2, List.of(3), 4, "5", 6, 7, Set.of(8), 9, "10")));
        throw new IllegalStateException("from inner");
    }

    static void outer() {
        Continuation c = new Continuation(INNER, Continuations::inner);
        while (!c.isDone()) c.run();
    }

    static void runAt(int depth, Continuation c) { if (depth == 0) c.run(); else runAt(depth - 1, c); }

    static void tryYield() {
        try { System.out.println(Continuation.isPinned(OUTER)); Continuation.yield(OUTER); } catch (IllegalStateException e) { System.out.println(e.getMessage()); }
    }

    static class Initializing {
        static { tryYield(); }
    }

    public static class Guest {
        public static void pause(Runnable yield) { yield.run(); System.out.println("guest resumed"); }
    }

    public static void main(String[] args) throws Exception {
        Continuation c = new Continuation(OUTER, Continuations::outer);
        runAt(2, c);
        System.out.println(ours(c.stackWalker()));
        System.gc();
        Thread other = new Thread(() -> { try { runAt(50, c); } catch (IllegalStateException e) { System.out.println(e + " " + c.isDone()); } });
        other.start();
        other.join();

        new Continuation(OUTER, () -> {
            Continuation.pin();
            tryYield();
            new Continuation(INNER, Continuations::tryYield).run();
            Continuation.unpin();
            try { Continuation.unpin(); } catch (IllegalStateException e) { System.out.println("not pinned"); }
            new Initializing();
            if (Runtime.version().feature() == 21) synchronized (OUTER) { tryYield(); }
            Continuation.yield(OUTER);
            System.out.println("never reached");
        }).run();

        byte[] bytes = Continuations.class.getResourceAsStream("Continuations$Guest.class").readAllBytes();
        List<Class<?>> classes = new ArrayList<>(List.of(new ClassLoader(null) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define()));
        WeakReference<Class<?>> guest = new WeakReference<>(classes.get(0));
        Continuation paused = new Continuation(OUTER, () -> {
            try {
                classes.remove(0).getMethod("pause", Runnable.class).invoke(null, (Runnable) () -> Continuation.yield(OUTER));
            } catch (ReflectiveOperationException e) { throw new AssertionError(e); }
        });
        paused.run();
        System.gc();
        System.out.println("class kept " + (guest.get() != null));
        paused.run();
    }
}
