public class Crash {
    static native void write(long address);
    static native int divide(int a, int b);
    static native void attached();
    static native void unattached();
    static native void abort();
    static native void overflow();
    static native void badField();
    static native void hoard();

    static void poke(long address) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putInt(address, 1);
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("crash");
        switch (args[0]) {
            case "write" -> write(8);
            case "divide" -> divide(1, 0);
            case "unattached" -> unattached();
            case "abort" -> abort();
            case "overflow" -> overflow();
            case "badField" -> badField();
            case "hoard" -> hoard();
            case "poke" -> poke(0x123456789000L);
            case "pokeNowhere" -> poke(0xdeadbeef00000000L);
            default -> attached();
        }
    }
}
