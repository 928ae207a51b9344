// Loaders that used lambdas, proxies, method handles, reflection and each other all die, and soft references to them give way.
// run: -Xmx64m -XX:MaxMetaspaceSize=16m
import java.lang.invoke.*;
import java.lang.ref.SoftReference;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.function.*;

public class LoaderChurn {
    public static class Guest extends RuntimeException implements IntSupplier {
        static final ClassValue<Integer> LENGTH = new ClassValue<>() { protected Integer computeValue(Class<?> c) { return 1; } };
        public record Pair(int a, String b) { }
        public int getAsInt() {
            try {
                IntSupplier lambda = () -> ("" + new Pair(1, "x") + this.hashCode() % 1).length();
                var proxy = (IntSupplier) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {IntSupplier.class}, (p, m, a) -> lambda.getAsInt());
                MethodHandle a = MethodHandles.lookup().findVirtual(Pair.class, "a", MethodType.methodType(int.class));
                int sum = proxy.getAsInt() + LENGTH.get(String.class) + (int) Pair.class.getMethod("a").invoke(new Pair(2, ""));
                for (int i = 0; i < 300; i++) try { sum += (int) a.invoke(new Pair(i, "")); if (i % 50 == 0) throw this; } catch (Guest g) { sum++; }
                return sum;
            } catch (Throwable t) { throw new AssertionError(t); }
        }
    }
    public static class Ballast { }

    static final Map<String, byte[]> BYTES = new HashMap<>();
    /** Defines the guest itself, and has a loader that is not its parent define the record. */
    static class Loader extends ClassLoader {
        Loader other;
        Loader(Loader other) { super(null); this.other = other; }
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (other != null && name.endsWith("Pair")) try { return other.loadClass(name); } finally { other = null; }
            byte[] b = BYTES.computeIfAbsent(name, n -> { try (var in = getSystemResourceAsStream(n + ".class")) { return in.readAllBytes(); } catch (Exception e) { throw new AssertionError(e); } });
            return defineClass(name, b, 0, b.length);
        }
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 60; i++) {
            var guest = (IntSupplier) new Loader(new Loader(null)).loadClass("LoaderChurn$Guest").getConstructor().newInstance();
            sum += guest.getAsInt();
            if (i % 25 == 0) System.gc();
            sum += guest.getAsInt();
        }
        System.out.println(sum);
        List<SoftReference<Class<?>>> cache = new ArrayList<>();
        while (cache.size() < 25_000) cache.add(new SoftReference<>(new Loader(null).loadClass("LoaderChurn$Ballast")));
        System.out.println("the first was given up " + cache.get(0).refersTo(null));
    }
}
