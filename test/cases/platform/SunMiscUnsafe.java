// sun.misc.Unsafe as libraries use it: fields, arrays, native memory, bare instances, parking and cleaners.
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.concurrent.Callable;
import sun.misc.Unsafe;

@SuppressWarnings({"removal", "deprecation"})
public class SunMiscUnsafe {
    static class Fields { byte b = 1; long l = 2; Object o = "three"; int i = 4; static String text = "five"; }
    record Point(int x) {}

    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Throwable e) {
            System.out.println(what + ": " + e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe u = (Unsafe) instance.get(null);
        Fields f = new Fields();
        long l = u.objectFieldOffset(Fields.class.getDeclaredField("l")), o = u.objectFieldOffset(Fields.class.getDeclaredField("o"));
        Field text = Fields.class.getDeclaredField("text");
        show("long", () -> l % 8 + " " + u.getAndAddLong(f, l, 5) + " " + u.compareAndSwapLong(f, l, 7, 8) + " " + f.l);
        show("reference", () -> { u.putOrderedObject(f, o, new StringBuilder("young")); System.gc(); return u.getAndSetObject(f, o, null); });
        show("static", () -> u.getObject(u.staticFieldBase(text), u.staticFieldOffset(text)));
        show("static as instance field", () -> u.objectFieldOffset(text));
        show("record", () -> u.objectFieldOffset(Point.class.getDeclaredField("x")));
        show("arrays", () -> Unsafe.ARRAY_BYTE_BASE_OFFSET + " " + Unsafe.ARRAY_OBJECT_INDEX_SCALE + " " + u.addressSize() + " " + u.pageSize());
        show("unaligned", () -> Long.toHexString(u.getLong(new byte[] {0, 1, 2, 3, 4, 5, 6, 7, 8}, Unsafe.ARRAY_BYTE_BASE_OFFSET + 1L)));
        show("native", () -> {
            long at = u.allocateMemory(8);
            u.setMemory(at, 8, (byte) 3);
            at = u.reallocateMemory(at, 1 << 20);
            int[] ints = new int[2];
            u.copyMemory(null, at, ints, Unsafe.ARRAY_INT_BASE_OFFSET, 8);
            u.freeMemory(at);
            return ints[1];
        });
        show("too much", () -> u.allocateMemory(Long.MAX_VALUE / 2));
        show("negative", () -> u.allocateMemory(-1));
        show("bare", () -> ((Fields) u.allocateInstance(Fields.class)).o);
        for (Class<?> c : new Class<?>[] {Runnable.class, Number.class, int.class, int[].class, Class.class}) show("bare " + c, () -> u.allocateInstance(c));
        show("throw", () -> { u.throwException(new java.io.IOException()); return null; });
        show("park", () -> { u.unpark(Thread.currentThread()); u.park(false, 0); u.park(true, 1); return "returns"; });
        show("load", () -> u.getLoadAverage(new double[3], 3));
        show("cleaner", () -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(8);
            u.putInt(u.getLong(buffer, u.objectFieldOffset(Buffer.class.getDeclaredField("address"))), -2);
            byte first = buffer.get(0);
            u.invokeCleaner(buffer);
            return first;
        });
        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.truncate(0);
            // HotSpot throws some time after the access, at the latest when it leaves a native method.
            show("truncated", () -> { mapped.getInt(8192); Thread.sleep(1); return "no error"; });
            show("truncated, in bulk", () -> { mapped.get(new byte[1 << 15]); Thread.sleep(1); return "no error"; });
        }
    }
}
