import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Has lasting code optimized for a class that is then unloaded, and prints by how much the code cache shrinks. */
public class Redeploy {
    public static class Plugin implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            return x * 31 + 1;
        }
    }

    static IntUnaryOperator plugin;

    static int serve(int n) {
        if (n % 100 == 0) Thread.yield();
        int sum = IntStream.range(0, 3).map(plugin).sum();
        for (int i = 0; i < 2; i++) sum += new StringBuilder().append(plugin.applyAsInt(n)).append('x').reverse().toString().hashCode();
        return sum;
    }

    static long used() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().startsWith("Code"))
                .mapToLong(pool -> pool.getUsage().getUsed()).sum();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod(args[0]).invoke(null);
        // This one waits in compiled code throughout.
        Semaphore end = new Semaphore(0);
        Future<Integer> waiter = threads.submit(() -> IntStream.range(0, 50_000).map(n -> {
            if (n % 1000 == 0 || n == 49_999) end.acquireUninterruptibly();
            return n;
        }).sum());
        end.release(50);
        URL[] path = {Redeploy.class.getProtectionDomain().getCodeSource().getLocation()};
        plugin = (IntUnaryOperator) new URLClassLoader(path, null).loadClass("Redeploy$Plugin").getConstructor().newInstance();
        threads.submit(() -> IntStream.range(0, 50_000).map(Redeploy::serve).sum()).get();
        used();
        long before = used();
        plugin = null;
        System.gc();
        System.out.println(before - used());
        end.release();
        System.out.println(waiter.get());
        threads.shutdown();
    }
}
