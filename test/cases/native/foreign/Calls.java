import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

public class Calls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Set<Thread> CALLERS = ConcurrentHashMap.newKeySet();
    static SymbolLookup library;
    static Object garbage;

    static MethodHandle c(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(library.find(name).get(), type.insertArgumentLayouts(0, ADDRESS), options);
    }
    static MemorySegment java(FunctionDescriptor type, Arena arena, Function<Object[], Object> body) throws Exception {
        MethodHandle apply = MethodHandles.lookup().findVirtual(Function.class, "apply", MethodType.genericMethodType(1)).bindTo(body);
        return LINKER.upcallStub(apply.asCollector(Object[].class, type.argumentLayouts().size()).asType(type.toMethodType()), type, arena);
    }
    static String show(Object v) { return v instanceof MemorySegment s ? Arrays.toString(s.toArray(JAVA_LONG)) : v instanceof Character c ? "" + (int) c : "" + v; }

    static void relay(String name, MemoryLayout layout, Object value) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            FunctionDescriptor type = FunctionDescriptor.of(layout, layout);
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            List<Object> arguments = new ArrayList<>();
            if (value instanceof long[] words) {
                arguments.add(arena);
                value = arena.allocate(layout).copyFrom(MemorySegment.ofArray(words));
            }
            arguments.addAll(List.of(state, java(type, arena, a -> { System.gc(); System.out.print(name + " " + show(a[0])); return a[0]; }), value));
            System.out.println(" " + show(c(name, type, Linker.Option.captureCallState("errno")).invokeWithArguments(arguments)) + " errno " + state.get(JAVA_INT, 0));
        }
    }
    static long bits(double d) { return Double.doubleToLongBits(d); }

    public static void main(String[] args) throws Throwable {
        Arena arena = Arena.global();
        library = SymbolLookup.libraryLookup(args[0], arena);
        relay("bytes", JAVA_BYTE, (byte) -124);
        relay("shorts", JAVA_SHORT, (short) -32300);
        relay("chars", JAVA_CHAR, (char) 65000);
        relay("booleans", JAVA_BOOLEAN, true);
        relay("floats", JAVA_FLOAT, -2.5f);
        relay("longs", MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG), new long[] {1L << 40, -3});
        relay("doubles", MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE), new long[] {bits(0.25), bits(9)});
        relay("mixed", MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT, JAVA_INT), new long[] {0x4000000040400000L, 7L << 32 | 5});
        relay("large", MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG), new long[] {1, 2, 3, 4});

        FunctionDescriptor many = FunctionDescriptor.of(JAVA_DOUBLE);
        List<Object> arguments = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            many = many.appendArgumentLayouts(JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT);
            arguments.addAll(List.of(-i, i + 0.25, (long) i << 33, i * 3f));
        }
        Set<String> seen = new TreeSet<>();
        arguments.add(0, java(many, arena, a -> { seen.add(Arrays.toString(a)); return 0.125; }));
        MethodHandle call = c("many", many);
        for (int i = 0; i < 500; i++) seen.add("" + call.invokeWithArguments(arguments));
        System.out.println(seen);

        MemorySegment next = java(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG), arena, a -> {
            CALLERS.add(Thread.currentThread());
            garbage = new byte[100_000];
            return (long) a[0] + 1;
        });
        System.out.println(c("threads", FunctionDescriptor.of(JAVA_LONG)).invoke(next) + " calls on " + CALLERS.size() + " threads, of which are alive "
            + CALLERS.stream().filter(Thread::isAlive).count());
    }
}
