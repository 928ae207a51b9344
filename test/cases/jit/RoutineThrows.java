// Checks that fail all the time throw the right class, and keep their stack traces if a flag asks for that.
// run: -XX:+OmitStackTraceInFastThrow
// run: -XX:-OmitStackTraceInFastThrow -Dtraces=true
import java.util.*;

public class RoutineThrows {
    static final Object[] STRINGS = new String[1];
    static final int[] ONE = {1};

    static int attempt(int kind, int zero, Object nothing) {
        switch (kind) {
            case 0: return nothing.hashCode();
            case 1: return ONE[zero + 1];
            case 2: return kind / zero;
            case 3: return ((String) (Object) ONE).length();
            case 4: STRINGS[zero] = ONE;
            default: return kind;
        }
    }

    public static void main(String[] args) {
        Map<String, Integer> caught = new TreeMap<>();
        int sum = 0, bare = 0;
        for (int i = 0; i < 600_000; i++) {
            try {
                sum += attempt(i % 6, 0, null);
            } catch (RuntimeException e) {
                caught.merge(e.getClass().getName(), 1, Integer::sum);
                if (i % 1000 < 6) {
                    e.addSuppressed(new Error());
                    if (e.getSuppressed().length > 1) throw new AssertionError("one throw shows in another", e);
                    if (e.getStackTrace().length == 0) bare++;
                }
            }
        }
        System.out.println(sum + " " + caught);
        if (Boolean.getBoolean("traces")) System.out.println(bare + " without a trace");
    }
}
