import java.util.stream.*;

/** Does what is hard for a sampler: short threads, classes that are unloaded, overflowing stacks and exceptions. */
public class Churn {
    public static class Guest implements Runnable {
        public void run() { IntStream.range(0, 20_000).mapToObj(i -> "n" + i).filter(s -> s.endsWith("7")).count(); }
    }

    static int dive(int depth) { return dive(depth + 1) + 1; }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Guest.class").readAllBytes();
        for (int i = 0; i < 150; i++) {
            Class<?> guest = new ClassLoader(null) {
                Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
            }.define();
            Thread t = new Thread((Runnable) guest.getConstructor().newInstance());
            t.start();
            try {
                dive(0);
            } catch (StackOverflowError expected) {
                t.join();
            }
            if (i % 10 == 0) {
                System.gc();
            }
        }
        System.out.println("unloaded " + (java.lang.management.ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 100));
    }
}
