// A class that is its own supertype is refused without asking its loader, which may know no class by name.
import java.nio.charset.StandardCharsets;
import java.util.concurrent.*;

public class Circularity {
    static class Parent {}
    interface Marker {}
    static class Child1 extends Parent {}
    static class Child2 implements Marker {}

    static class Child3 extends Parent {}

    static byte[] withSupertype(String name, String old, String replacement) throws java.io.IOException {
        byte[] file = Circularity.class.getResourceAsStream("Circularity$" + name + ".class").readAllBytes();
        return new String(file, StandardCharsets.ISO_8859_1).replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Child1 and Child3 extend each other. One thread holds the lock of Child1 and waits for that of Child3, whose holder then needs Child1. */
    static class Crossed extends ClassLoader {
        static { registerAsParallelCapable(); }

        final byte[] first = withSupertype("Child1", "Parent", "Child3"), second = withSupertype("Child3", "Parent", "Child1");
        final CompletableFuture<Void> secondLocked = new CompletableFuture<>(), firstDeriving = new CompletableFuture<>();

        Crossed() throws java.io.IOException { super(null); }

        @Override public Class<?> loadClass(String name) {
            boolean isFirst = name.endsWith("1");
            if (!isFirst && secondLocked.isDone()) firstDeriving.complete(null);
            synchronized (getClassLoadingLock(name)) {
                if (!isFirst && secondLocked.complete(null)) firstDeriving.join();
                byte[] file = isFirst ? first : second;
                return defineClass(name, file, 0, file.length);
            }
        }

        void attempt(String name) {
            try {
                loadClass(name);
            } catch (LinkageError e) {
                System.out.println(e.getClass());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Crossed crossed = new Crossed();
        Thread other = new Thread(() -> crossed.attempt("Circularity$Child3"));
        other.start();
        crossed.secondLocked.join();
        crossed.attempt("Circularity$Child1");
        other.join();

        for (String[] pair : new String[][] {{"Child1", "Parent"}, {"Child2", "Marker"}}) {
            byte[] circular = withSupertype(pair[0], pair[1], pair[0]);
            try {
                new ClassLoader(null) {{ defineClass(null, circular, 0, circular.length); }};
            } catch (LinkageError e) {
                System.out.println(e);
            }
        }
    }
}
