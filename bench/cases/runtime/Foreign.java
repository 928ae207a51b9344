// Calls through the foreign function API, both ways.
// jdk: 25
// run: --enable-native-access=ALL-UNNAMED -Dwork=down
// run: --enable-native-access=ALL-UNNAMED -Dwork=arenas
// run: --enable-native-access=ALL-UNNAMED -Dwork=up
import java.lang.foreign.*;
import java.lang.invoke.*;

public class Foreign {
    public static void main(String[] args) throws Throwable {
        System.out.println(switch (System.getProperty("work")) {
            case "down" -> down();
            case "arenas" -> arenas();
            case "up" -> up();
            default -> throw new IllegalArgumentException();
        });
    }

    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle STRLEN = function("strlen", FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));
    static final MethodHandle QSORT = function("qsort", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));

    static MethodHandle function(String name, FunctionDescriptor type) { return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), type); }

    static long down() throws Throwable {
        MemorySegment text = Arena.global().allocateFrom("twelve bytes");
        long sum = 0;
        for (int i = 0; i < 40_000_000; i++) sum += (long) STRLEN.invokeExact(text);
        return sum;
    }

    static long arenas() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 4_000_000; i++) {
            try (Arena arena = Arena.ofConfined()) {
                sum += (long) STRLEN.invokeExact(arena.allocateFrom("twelve bytes"));
            }
        }
        return sum;
    }

    static int compare(MemorySegment a, MemorySegment b) { return Integer.compare(a.get(ValueLayout.JAVA_INT, 0), b.get(ValueLayout.JAVA_INT, 0)); }

    static long up() throws Throwable {
        AddressLayout pointer = ValueLayout.ADDRESS.withTargetLayout(ValueLayout.JAVA_INT);
        FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT, pointer, pointer);
        MemorySegment compare = LINKER.upcallStub(MethodHandles.lookup().findStatic(Foreign.class, "compare", type.toMethodType()), type, Arena.global());
        MemorySegment values = Arena.global().allocateFrom(ValueLayout.JAVA_INT, new java.util.Random(1).ints(400_000).toArray());
        QSORT.invokeExact(values, values.byteSize() / 4, 4L, compare);
        return values.getAtIndex(ValueLayout.JAVA_INT, 1000);
    }
}
