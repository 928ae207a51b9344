// Exceptions, stack traces and StackWalker, on shallow and deep stacks.
// run: -Dwork=shallow
// run: -Dwork=deep
// run: -Dwork=traceless
// run: -Dwork=implicit
// run: -Dwork=parsing
// run: -Dwork=printed
// run: -Dwork=walked
// run: -Dwork=caller
import java.io.*;
import java.util.*;

public class Throwing {
    public static void main(String[] args) throws Throwable {
        System.out.println(switch (System.getProperty("work")) {
            case "shallow" -> shallow();
            case "deep" -> deep();
            case "traceless" -> traceless();
            case "implicit" -> implicit();
            case "parsing" -> parsing();
            case "printed" -> printed();
            case "walked" -> walked();
            case "caller" -> caller();
            default -> throw new IllegalArgumentException();
        });
    }

    static int fail(int depth, int code) {
        if (depth == 0) throw new IllegalStateException("code");
        return fail(depth - 1, code) + code;
    }

    static long thrown(int times, int depth) {
        long sum = 0;
        for (int i = 0; i < times; i++) {
            try {
                sum += fail(depth, i);
            } catch (IllegalStateException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    static long shallow() { return thrown(500_000, 3); }

    static long deep() { return thrown(20_000, 150); }

    static final class Signal extends RuntimeException {
        Signal() { super(null, null, false, false); }
    }

    static int escape(int depth, int i) {
        try {
            if (depth == 0) throw new Signal();
            return escape(depth - 1, i) + 1;
        } finally {
            if (i < 0) System.out.println();
        }
    }

    static long traceless() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try {
                sum += escape(6, i);
            } catch (Signal e) {
                sum++;
            }
        }
        return sum;
    }

    static long implicit() {
        Object[] values = {"text", null, 3, "more"};
        long sum = 0;
        for (int i = 0; i < 3_000_000; i++) {
            try {
                sum += ((String) values[i % 5]).length() / (i & 7);
            } catch (NullPointerException | ClassCastException | ArithmeticException | ArrayIndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    static long parsing() {
        long sum = 0;
        for (int i = 0; i < 800_000; i++) {
            try {
                sum += Integer.parseInt(i % 2 == 0 ? "12x" : "120");
            } catch (NumberFormatException e) {
                sum++;
            }
        }
        return sum;
    }

    static long printed() {
        long lines = 0;
        for (int i = 0; i < 25_000; i++) {
            try {
                fail(30, i);
            } catch (IllegalStateException e) {
                StringWriter text = new StringWriter();
                e.printStackTrace(new PrintWriter(text));
                lines += text.getBuffer().length() > 0 ? e.getStackTrace().length : 0;
            }
        }
        return lines;
    }

    static long below(int depth, java.util.function.LongSupplier work) { return depth == 0 ? work.getAsLong() : below(depth - 1, work) + 1; }

    static long walked() {
        StackWalker walker = StackWalker.getInstance();
        long sum = 0;
        for (int i = 0; i < 25_000; i++) sum += below(30, () -> walker.walk(frames -> frames.mapToInt(f -> f.getMethodName().length()).sum()));
        return sum;
    }

    static long caller() {
        StackWalker walker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        long sum = 0;
        for (int i = 0; i < 400_000; i++) sum += below(10, () -> walker.getCallerClass().getSimpleName().length());
        return sum;
    }
}
