/** Uses a class that its module exports only if an option says so. */
public class Intruder {
    static int step(int i) { return new sun.security.util.BitArray(i & 15).length(); }

    public static void main(String[] args) throws Exception {
        Class.forName("sun.security.util.BitArray"); // So no loader needs to be asked.
        try {
            int sum = 0;
            for (int i = 0; i < 20_000; i++) sum += step(i);
            System.err.println(sum);
        } catch (IllegalAccessError e) {
            System.err.println(e.getClass().getName());
        }
    }
}
