import java.lang.invoke.*;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.IntUnaryOperator;

/** Each method named of... folds a static final of one kind. All their values depend on the property "choice". */
public class Constants {
    record Pair(int number, Object thing) {}
    static class Cell { volatile int left = 1, right = 2; }

    static final int INT = Integer.getInteger("choice");
    static final boolean BOOLEAN = INT == 1;
    static final long LONG = (long) INT << 40;
    static final double DOUBLE = INT / 8.0;
    static final String STRING = BOOLEAN ? "one" : "\u20ac" + INT;
    static final Object OBJECT = BOOLEAN ? new StringBuilder() : new Cell();
    static final Object SAME = BOOLEAN ? OBJECT : new Cell(), OTHER = BOOLEAN ? new StringBuilder() : OBJECT;
    static final Object NULL = BOOLEAN ? null : "";
    static final Class<?> CLASS = BOOLEAN ? CharSequence.class : Number.class;
    static final int[] ARRAY = new int[INT + 1];
    static final TimeUnit ENUM = TimeUnit.values()[INT];
    static final Pair RECORD = new Pair(INT, OBJECT);
    static final IntUnaryOperator LAMBDA = adder(INT);
    static final Cell CELL = new Cell();
    static final AtomicIntegerFieldUpdater<Cell> UPDATER = AtomicIntegerFieldUpdater.newUpdater(Cell.class, BOOLEAN ? "left" : "right");
    static final MethodHandle HANDLE, BOUND, SITE;
    static final VarHandle VARIABLE;

    static {
        try {
            var lookup = MethodHandles.lookup();
            var binary = MethodType.methodType(int.class, int.class, int.class);
            HANDLE = lookup.findStatic(Math.class, BOOLEAN ? "max" : "min", binary);
            BOUND = MethodHandles.insertArguments(lookup.findStatic(Integer.class, "sum", binary), 0, INT);
            SITE = new MutableCallSite(HANDLE).dynamicInvoker();
            VARIABLE = lookup.findVarHandle(Cell.class, BOOLEAN ? "left" : "right", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static IntUnaryOperator adder(int n) { return x -> x + n; }

    static long ofBoolean(int i) { return BOOLEAN ? i : -i; }
    static long ofInt(int i) { return i / INT; }
    static long ofLong(int i) { return LONG + i; }
    static long ofDouble(int i) { return (long) (DOUBLE * i); }
    static long ofString(int i) { return STRING.length() + STRING.charAt(i & 1); }
    static long ofObject(int i) { return OBJECT instanceof Cell ? i : 0; }
    static long ofSame(int i) { return OBJECT == SAME ? i : 0; }
    static long ofOther(int i) { return OBJECT == OTHER ? i : 0; }
    static long ofNull(int i) { return NULL == null ? i : 0; }
    static long ofClass(int i) { return CLASS.isInstance("") ? i : 0; }
    static long ofArray(int i) { return ++ARRAY[i % ARRAY.length]; }
    static long ofEnum(int i) { return ENUM.ordinal() + (ENUM == TimeUnit.MICROSECONDS ? i : 0); }
    static long ofRecord(int i) { return RECORD.number() + (RECORD.thing() instanceof Cell ? i : 0); }
    static long ofLambda(int i) { return LAMBDA.applyAsInt(i); }
    static long ofUpdater(int i) { return UPDATER.get(CELL); }
    static long ofHandle(int i) throws Throwable { return (int) HANDLE.invokeExact(i, 7); }
    static long ofBound(int i) throws Throwable { return (int) BOUND.invokeExact(i); }
    static long ofSite(int i) throws Throwable { return (int) SITE.invokeExact(i, 7); }
    static long ofVariable(int i) { return (int) VARIABLE.get(CELL); }
    static long ofAssertions(int i) { assert (i += INT) > 0; return i; }

    interface Kind { long of(int i) throws Throwable; }

    public static void main(String[] args) throws Throwable {
        Kind[] kinds = {Constants::ofBoolean, Constants::ofInt, Constants::ofLong, Constants::ofDouble, Constants::ofString, Constants::ofObject,
            Constants::ofSame, Constants::ofOther, Constants::ofNull, Constants::ofClass, Constants::ofArray, Constants::ofEnum, Constants::ofRecord,
            Constants::ofLambda, Constants::ofUpdater, Constants::ofHandle, Constants::ofBound, Constants::ofSite, Constants::ofVariable, Constants::ofAssertions};
        long[] sums = new long[kinds.length];
        for (int i = 0; i < 20_000; i++) {
            for (int k = 0; k < kinds.length; k++) sums[k] += kinds[k].of(i);
        }
        for (long sum : sums) System.err.println(sum);
    }
}
