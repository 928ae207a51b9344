// run: --add-opens java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** A LiveStackFrame has the locals that are still needed, and its monitors, before and after its method is compiled. */
public class LiveFrames {
    static StackWalker walker;
    static Class<?> live;
    static long sink;

    static Object call(Class<?> type, String name, Object receiver) throws Exception {
        Method method = type.getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }

    static long bits(Object slot) throws Exception {
        return (long) call(Class.forName("java.lang.LiveStackFrame$PrimitiveSlot"), "longValue", slot);
    }

    static void look() throws Exception {
        Object frame = walker.walk(all -> all.filter(f -> f.getMethodName().equals("work")).findFirst()).get();
        Object[] locals = (Object[]) call(live, "getLocals", frame);
        System.out.println(locals.length + " locals: " + (int) bits(locals[0]) + " " + locals[1] + " " + bits(locals[3]) + " "
                + Double.longBitsToDouble(bits(locals[5])) + "; monitors " + List.of((Object[]) call(live, "getMonitors", frame)));
    }

    static void work(int n, List<String> list, long wide, double real) throws Exception {
        synchronized (list) {
            if (n % 50_000 == 0) look();
        }
        sink += n + list.size() + wide + (long) real;
    }

    public static void main(String[] args) throws Exception {
        live = Class.forName("java.lang.LiveStackFrame");
        walker = (StackWalker) call(live, "getStackWalker", null);
        List<String> list = new ArrayList<>(List.of("a", "b"));
        for (int n = 0; n <= 300_000; n++) work(n, list, (1L << 40) + n, n / 4.0);
    }
}
