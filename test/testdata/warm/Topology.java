import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.function.IntUnaryOperator;

/**
 * Runs the same class files in a loader and its parent. The property "parent" lists those that it leaves to the parent,
 * and each defines the rest for itself. With "rounds", new loaders follow those that are unloaded.
 */
public class Topology extends ClassLoader {
    static final List<String> PARENT = List.of(System.getProperty("parent", "").split(","));
    final Topology above;

    Topology(Topology above) {
        super(null);
        this.above = above;
    }

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (findLoadedClass(name) != null) return findLoadedClass(name);
        if (name.startsWith("java.")) return super.loadClass(name, resolve);
        if (above != null && PARENT.contains(name)) return above.loadClass(name);
        byte[] bytes = read(name);
        return defineClass(name, bytes, 0, bytes.length, Topology.class.getProtectionDomain());
    }

    static byte[] read(String name) throws ClassNotFoundException {
        try (var in = getSystemResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new ClassNotFoundException(name);
        }
    }

    static WeakReference<Topology> round() throws Exception {
        Topology loader = new Topology(new Topology(null));
        for (String name : new String[] {"Packaged", "Nested", "Constrained", "Overriding", "Guarded", "Permitted", "Concealed"}) {
            try {
                IntUnaryOperator use = (IntUnaryOperator) loader.loadClass("Uses$" + name).getConstructor().newInstance();
                int sum = 0;
                for (int i = 0; i < 10_000; i++) sum += use.applyAsInt(i);
                System.err.println(name + " " + sum);
            } catch (LinkageError e) {
                System.err.println(name + " " + e.getClass().getName());
            }
        }
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Exception {
        for (int i = Integer.getInteger("rounds", 1); i > 0; i--) {
            for (var loader = round(); i > 1 && loader.get() != null; ) System.gc();
        }
    }
}
