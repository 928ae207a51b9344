// Without the C library's functions, Math gives StrictMath's bits in every tier.
// run: -XX:+UnlockDiagnosticVMOptions -XX:-UseLibmIntrinsic
public class StrictFunctions {
    public static void main(String[] args) {
        long bits = 0;
        for (int i = 1; i < 200_000; i++) {
            double x = i / 1000.0;
            bits = bits * 31 + Double.doubleToLongBits(Math.log(x));
            bits = bits * 31 + Double.doubleToLongBits(Math.exp(x));
            bits = bits * 31 + Double.doubleToLongBits(Math.sin(x));
        }
        System.out.println(bits);
    }
}
