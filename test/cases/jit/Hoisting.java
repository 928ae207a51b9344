// What a loop does only after a check is not done before the loop, even if all its operands are known there.
// run: -Xbatch
import java.util.Objects;

public class Hoisting {
    static class Base { long[] values = {1, 2, 3}; }
    static final class Left extends Base {}
    static final class Right extends Base {}
    static final class Other { int wild = -8; }

    static long casts(Object o, int kind, int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Base base;
            if (kind + i % 2 == 0) base = (Base) o; else if (kind + i % 2 == 1) base = (Base) o; else continue;
            sum += base.values.length;
        }
        return sum;
    }
    static long tests(Object o, int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Base base;
            if (o instanceof Left left) base = left; else if (o instanceof Right right) base = right; else continue;
            sum += base.values.length;
        }
        return sum;
    }
    static long divides(int index, int n) {
        long sum = index + 1;
        for (int i = 0; i < n; i++) if (index + i % 2 > 0) sum += n / (Objects.checkIndex(index, 100 + i % 7) + 1);
        return sum;
    }

    public static void main(String[] args) {
        Object[] objects = {new Left(), new Right(), new Other()};
        long casts = 0, tests = 0, divides = 0;
        for (int n = 0; n < 30_000; n++) {
            casts += casts(objects[n % 3], n % 3 == 2 ? 2 : 0, 20);
            tests += tests(objects[n % 3], 20);
            divides += divides(n % 5 - 1, 20);
        }
        System.out.println(casts + " " + tests + " " + divides);
    }
}
