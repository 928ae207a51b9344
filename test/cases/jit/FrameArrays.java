// Small arrays that a variable indexes start as zeros each time, keep their objects through a collection, and come back whole.
// run: -Xbatch -Xmx64m
import java.util.Arrays;

public class FrameArrays {
    static final int HOT = 60_000;
    static Object escaped;

    static long primitives(int n) {
        boolean[] z = new boolean[3]; byte[] b = new byte[17]; char[] c = new char[5]; short[] s = new short[5];
        int[] i = new int[64]; long[] l = new long[3]; float[] f = new float[3]; double[] d = new double[3];
        z[n % 3] = true; b[n % 17] -= n; c[n % 5] -= n; s[n % 5] -= n; i[n & 63] -= n; l[n % 3] -= (long) n << 33; f[n % 3] -= n; d[n % 3] -= n / 7.0;
        b[16]--; z[1] = true;
        if (n == HOT) escaped = Arrays.deepToString(new Object[] {z, b, c[0] + 0, s, i, l, f, d});
        int k = n >> 2;
        return (z[k % 3] ? 1 : 0) + b[k % 17] + c[k % 5] + s[k % 5] + i[k & 63] + l[k % 3] + (long) (f[k % 3] + d[k % 3]);
    }
    static long inLoop(int n) {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            int[] counts = new int[10];
            if (round == 1) counts[n % 10] = 7;
            for (int rest = n + round; rest > 0; rest /= 10) counts[rest % 10]++;
            if (n == HOT && round == 1) escaped = Arrays.toString(counts);
            for (int k = 0; k < counts.length; k++) sum = sum * 3 + counts[k];
        }
        return sum;
    }
    static int[] source = new int[64];
    static long wide(int n) {
        int[] from = source, copy = new int[64];
        from[n & 63] = n;
        for (int k = 0; k < 64; k++) copy[k] = from[k] + n;
        int sum = 0;
        for (int k = 1; k < 64; k++) sum += copy[k - 1];
        return copy == from ? 0 : sum;
    }
    static long references(int n) {
        String[] names = new String[5];
        for (int k = 0; k < 4; k++) names[(n + k) % 5] = Integer.toString(n + k);
        if (n % 10_000 == 0) System.gc();
        escaped = new byte[2000];
        if (n == HOT) escaped = Arrays.toString(names);
        return names[(n + 2) % 5].hashCode();
    }
    static final class Stack { final int[] items = new int[8]; int size; }
    static long held(int n) {
        Stack stack = new Stack();
        int[] alias = stack.items;
        for (int rest = n; rest > 0; rest >>= 3) stack.items[stack.size++] = rest & 7;
        if (n == HOT) escaped = (alias == stack.items) + Arrays.toString(stack.items) + stack.size;
        return stack.items[n & 7];
    }
    static long outOfBounds(int n) {
        int[] a = new int[4];
        a[n & 3] = n;
        try { return a[n / HOT * 4 + (n >> 1 & 3)]; } catch (ArrayIndexOutOfBoundsException e) { escaped = e.getMessage() + Arrays.toString(a); return -1; }
    }
    static long deep(int n) {
        long[] a = new long[64];
        a[n & 63] = n;
        return n == 0 ? 0 : deep(n - 1) + a[n * 3 & 63];
    }

    static void drive(String name, java.util.function.IntToLongFunction f) {
        long sum = 0;
        for (int n = 0; n <= HOT; n++) sum += f.applyAsLong(n);
        System.out.println(name + ": " + sum + " " + escaped);
        escaped = null;
    }

    public static void main(String[] args) {
        drive("primitives", FrameArrays::primitives);
        drive("in a loop", FrameArrays::inLoop);
        drive("wide", FrameArrays::wide);
        drive("references", FrameArrays::references);
        drive("held", FrameArrays::held);
        drive("out of bounds", FrameArrays::outOfBounds);
        drive("deep", n -> deep(n == HOT ? 4000 : 3));
    }
}
