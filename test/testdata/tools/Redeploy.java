import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Executors;
import java.util.concurrent.ExecutorService;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Has lasting code optimized for one short-lived class after another. Prints how much the VM's own memory grows meanwhile. */
public class Redeploy {
    public static class Plugin implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            return x * 31 + 1;
        }
    }

    static int serve(IntUnaryOperator plugin, int n) {
        if (n % 500 == 0) Thread.yield();
        return Integer.toString(plugin.applyAsInt(n)).concat("x").hashCode() + IntStream.range(0, 3).map(plugin).sum();
    }

    static long used(String name) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().startsWith(name))
                .map(MemoryPoolMXBean::getUsage).mapToLong(usage -> usage.getUsed()).sum();
    }

    static void deploy(ExecutorService threads, int times) throws Exception {
        URL[] path = {Redeploy.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < times; i++) {
            IntUnaryOperator plugin = (IntUnaryOperator) new URLClassLoader(path, null).loadClass("Redeploy$Plugin").getConstructor().newInstance();
            IntUnaryOperator[] box = {plugin};
            threads.submit(() -> {
                int sum = 0;
                for (int n = 0; n < 4000; n++) sum += serve(box[0], n) - serve(box[0], n);
                return sum;
            }).get();
            box[0] = plugin = null;
            System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod(args[0]).invoke(null);
        used("");
        deploy(threads, 50);
        long code = used("Code"), metaspace = used("Metaspace");
        deploy(threads, 150);
        System.out.println((used("Code") - code) / 1024 + " " + (used("Metaspace") - metaspace) / 1024);
        threads.shutdown();
    }
}
