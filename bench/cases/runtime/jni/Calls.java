public class Calls {
    long total;

    static native int add(int a, int b);
    native void bump(int by);
    static native int sum(byte[] bytes);
    static native String shout(String text);
    native int callBack(int times);
    static native Calls make();

    int step(int x) { return x + 1; }

    public static void main(String[] args) {
        System.loadLibrary("calls");
        Calls self = new Calls();
        byte[] small = new byte[16], large = new byte[1 << 16];
        long sum = 0;
        switch (System.getProperty("work")) {
            case "empty" -> { for (int i = 0; i < 40_000_000; i++) sum += add(i, 1); }
            case "fields" -> { for (int i = 0; i < 15_000_000; i++) self.bump(i); }
            case "smallArrays" -> { for (int i = 0; i < 5_000_000; i++) sum += sum(small); }
            case "largeArrays" -> { for (int i = 0; i < 100_000; i++) sum += sum(large); }
            case "strings" -> { for (int i = 0; i < 3_000_000; i++) sum += shout("some words").length(); }
            case "callbacks" -> { for (int i = 0; i < 4_000; i++) sum += self.callBack(1000); }
            case "objects" -> { for (int i = 0; i < 1_500_000; i++) sum += make().total + 1; }
            default -> throw new IllegalArgumentException();
        }
        System.out.println(sum + self.total);
    }
}
