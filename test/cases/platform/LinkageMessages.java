// What linkage errors say about loader constraints, nests, sealed classes and missing methods.
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;

public class LinkageMessages {
    public static class Token {}
    public static class Holder {
        public static Token field;
        public static Token make() { return null; }
        public Token get() { return null; }
    }
    public interface Source { Token get(); }

    public static class ReadsField { { Object o = Holder.field; } }
    public static class CallsMethod { { Holder.make(); } }
    public static class CallsInterface { { ((Source) null).get(); } }
    public static class Overrides extends Holder { public Token get() { return null; } }
    public static class Implements implements Source { public Token get() { return null; } }
    public abstract static class Partial implements Source {}
    public static class Completes extends Partial { public Token get() { return null; } }

    private static void secret() {}
    public static class Stranger { { secret(); } }

    public sealed interface Closed {}
    public static final class Listed implements Closed {}

    public static class Concrete { public void work() {} }
    public abstract static class Reopened extends Concrete { public abstract void work(); }
    public static class Lazy extends Reopened { public void work() {} }
    public interface Plain { void work(); }
    public static class LazyPlain implements Plain { public void work() {} }
    public interface Rich extends Plain { default void rest() {} }
    public static class LazyRich implements Rich { public void work() {} }

    public static class Flaky {}
    public static class NamesFlaky implements Callable<Object> { public Object call() { return Flaky.class; } }

    record Box<T>(T content) {}

    /** Defines its own copies of nested classes, with one name in them replaced. */
    static class Copier extends ClassLoader {
        static { registerAsParallelCapable(); }

        Class<?> copy(String name, String from, String to) throws Exception {
            byte[] file = LinkageMessages.class.getResourceAsStream("LinkageMessages$" + name + ".class").readAllBytes();
            file = new String(file, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
            return defineClass(null, file, 0, file.length);
        }

        Class<?> copy(String name) throws Exception { return copy(name, "", ""); }
    }

    interface Action { void run() throws Exception; }

    static void show(Action action) {
        try {
            action.run();
            System.out.println("no error");
        } catch (Exception | LinkageError e) {
            System.out.println((e instanceof LinkageError ? e : e.getCause()).toString().replaceAll("@\\p{XDigit}+", "@"));
        }
    }

    static Object create(Class<?> c) throws Exception { return c.getConstructor().newInstance(); }

    /** The first thread's loading ends only after the second has finished, and has the other outcome. */
    static void race(boolean slowFails) throws Exception {
        CountDownLatch entered = new CountDownLatch(1);
        Semaphore finished = new Semaphore(0);
        class Racer extends Copier {
            static { registerAsParallelCapable(); }

            @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (!name.endsWith("$Flaky")) return super.loadClass(name);
                boolean slow = entered.getCount() > 0;
                entered.countDown();
                if (slow) finished.acquireUninterruptibly();
                if (slow == slowFails) throw new LinkageError("refused");
                return Flaky.class;
            }
        }
        Callable<?> resolve = (Callable<?>) create(new Racer().copy("NamesFlaky"));
        Thread first = new Thread(() -> show(resolve::call));
        first.start();
        entered.await();
        show(resolve::call);
        finished.release();
        first.join();
    }

    public static void main(String[] args) throws Exception {
        new Token();
        for (String name : List.of("ReadsField", "CallsMethod", "CallsInterface", "Overrides", "Implements", "Completes", "Stranger", "Listed")) {
            Copier loader = new Copier();
            loader.copy("Token");
            show(() -> create(loader.copy(name)));
        }
        show(() -> ((Concrete) create(new Copier().copy("Lazy", "work", "idle"))).work());
        show(() -> ((Plain) create(new Copier().copy("LazyPlain", "work", "idle"))).work());
        show(() -> ((Plain) create(new Copier().copy("LazyRich", "work", "idle"))).work());
        race(true);
        race(false);
        System.out.println(Box.class.getRecordComponents()[0].getGenericSignature() == "TT;");
    }
}
