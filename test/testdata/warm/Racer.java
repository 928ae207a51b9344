/** With the property "slow", hot code runs in a class's initializer, and then in a thread that must wait for that to end. */
public class Racer {
    static long first, second;

    static class Late {
        static final Thread OTHER = new Thread(Racer::runOther);
        static final boolean IS_READY;
        static int value;

        static {
            if (Boolean.getBoolean("slow")) {
                first = total();
                OTHER.start();
                for (int i = 0; i < 20; i++) first += total();
            }
            value = 3;
            IS_READY = true;
        }

        static int get() { return IS_READY ? value : -1; }
    }

    static int step() { return Late.get() + Late.value; }
    static void runOther() { second = total(); }

    static long total() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += step();
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Late.OTHER.join();
        System.err.println(first + " " + second + " " + total());
    }
}
