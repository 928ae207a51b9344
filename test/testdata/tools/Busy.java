/** Spends its time, and allocates, in known places and proportions. */
public class Busy {
    static volatile Object sink;

    record Small(long a, long b, long c) {}

    // Neither has a call, a check or a poll, so a sampler that waits for a safepoint would never see them.
    static long thrice(long x) {
        return x / (x & 7 | 1) + x / (x & 31 | 3) + x / (x & 63 | 5);
    }

    static long mix(long x) {
        return x * 6364136223846793005L + 1442695040888963407L;
    }

    static long spin(long x) {
        for (int i = 0; i < 10_000; i++) {
            x = mix(x) ^ thrice(x);
        }
        return x;
    }

    static void small() {
        for (int i = 0; i < 1024; i++) {
            sink = new Small(i, i, i); // 32 bytes
        }
    }

    static void large() {
        sink = new byte[16 * 1024 - 16];
    }

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> {
            var clock = java.lang.management.ManagementFactory.getThreadMXBean();
            for (long x = 1; clock.getCurrentThreadCpuTime() < 1_000_000_000L; ) {
                for (int i = 0; i < 100; i++) {
                    sink = x = spin(x);
                }
            }
        });
        worker.start();
        for (int i = 0; i < 8192; i++) { // 256 MiB and 128 MiB
            small();
            large();
        }
        worker.join();
        System.exit(7);
    }
}
