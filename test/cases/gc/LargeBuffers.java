// Large native blocks are zero when they are new, reused or filled with zeros, and a fill stays within its range.
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import sun.misc.Unsafe;

public class LargeBuffers {
    static final int SIZE = 3 << 20 | 40;

    static long sum(Unsafe unsafe, long address) {
        long sum = 0;
        for (int i = 0; i < SIZE; i += 8) sum += Long.bitCount(unsafe.getLong(address + i));
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        for (int round = 0; round < 4; round++) {
            long address = unsafe.allocateMemory(SIZE);
            unsafe.putLong(address, -1);
            unsafe.putLong(address + 8192, -1);
            unsafe.putLong(address + SIZE - 8, -1);
            unsafe.setMemory(address, SIZE - 8, (byte) 0);
            System.out.print(sum(unsafe, address) + " ");
            unsafe.setMemory(address, SIZE, (byte) 1);
            unsafe.setMemory(address + 3, SIZE - 8, (byte) 0);
            System.out.print(sum(unsafe, address) + " ");
            unsafe.freeMemory(address);

            ByteBuffer buffer = ByteBuffer.allocateDirect(SIZE);
            System.out.println(buffer.mismatch(ByteBuffer.allocate(SIZE)));
        }
    }
}
