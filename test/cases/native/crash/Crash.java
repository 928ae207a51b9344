public class Crash {
    static native void write(long address);
    static native int divide(int a, int b);
    static native void attached();

    public static void main(String[] args) {
        System.loadLibrary("crash");
        switch (args[0]) {
            case "write" -> write(8);
            case "divide" -> divide(1, 0);
            default -> attached();
        }
    }
}
