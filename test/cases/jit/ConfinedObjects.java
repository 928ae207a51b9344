// An object that is only lent to callees is locked when anything can tell, and objects that meet keep their identities.
// run: -Xbatch
// run: -Xbatch -XX:-EliminateAllocations
public class ConfinedObjects {
    static final int HOT = 60_000;
    static Object escaped;
    static String note;

    static class Counter {
        int count;
        void visit() { count++; }
    }
    static final class Notifier extends Counter { void visit() { notify(); } }

    static int mix(int n) { return n * 31 + 7; }
    // It is too large to inline.
    static Counter borrow(Counter c, int n) {
        n = mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(n))))))))))))))))))))))))))))));
        n = mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(n))))))))))))))))))))))))))))));
        n = mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(n))))))))))))))))))))))))))))));
        n = mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(n))))))))))))))))))))))))))))));
        c.visit();
        c.count += n / divisor;
        return c;
    }
    static int divisor = 1;

    static long lent(int n) {
        Counter c = new Counter();
        synchronized (c) {
            for (int k = 0; k < 2; k++) synchronized (c) {
                borrow(c, n);
                if (n == HOT && k == 1) { escaped = c; note = "inner " + Thread.holdsLock(c); }
            }
            if (n == HOT) note += ", outer " + Thread.holdsLock(c);
        }
        if (n == HOT) note += ", after " + Thread.holdsLock(c);
        return c.count;
    }
    static long thrown(int n) {
        Counter c = new Counter();
        divisor = HOT - n;
        synchronized (c) {
            try { borrow(c, n); } catch (ArithmeticException e) { note = "caught " + Thread.holdsLock(c); }
        }
        divisor = 1;
        return c.count;
    }
    static long notified(int n) {
        Counter c = new Notifier();
        synchronized (c) { borrow(c, n); }
        return c.count;
    }
    static long returned(int n) {
        Counter c = new Counter();
        synchronized (c) { return Thread.holdsLock(borrow(c, n)) ? 1 : 0; }
    }

    record Vector(double x, long y, String name) { Vector plus(int n) { return new Vector(x + n, y - n, name); } }
    static long carried(int n) {
        Vector v = new Vector(1, 2, "v");
        Long sum = 0L;
        for (int k = 0; k < 6; k++) {
            if ((n + k & 3) != 0) v = v.plus(k);
            sum += n;
            if (n == HOT && k == 3) note = v + " " + sum;
        }
        return (long) v.x + v.y * 3 + sum;
    }
    static long aliased(int n) {
        Counter first = new Counter(), last = first, twin = first;
        for (int k = 0; k < (n & 3); k++) { last.count += 2; twin.count += 3; twin = last = new Counter(); }
        last.count++;
        Integer box = n | 1024, other = (n & 1) == 0 ? box : Integer.valueOf(n | 1024);
        return first.count * 100 + twin.count * 10 + (first == last ? 1 : 0) + (box == other ? 1000 : 0);
    }
    static long swapped(int n) {
        Counter a = new Counter(), b = new Counter();
        for (int k = 0; k < (n & 7); k++) { Counter old = a; a = b; b = old; a.count += k; }
        return a.count * 100 + b.count;
    }
    static long published(int n) {
        Counter c = new Counter();
        for (int k = 0; k < 3; k++) { c.count += n; c = new Counter(); escaped = c; }
        c.count = 5;
        return ((Counter) escaped).count;
    }

    static void drive(String name, java.util.function.IntToLongFunction f) {
        long sum = 0;
        for (int n = 0; n <= HOT; n++) sum += f.applyAsLong(n);
        System.out.println(name + ": " + sum + " " + note);
        note = null;
    }

    public static void main(String[] args) throws Exception {
        drive("lent", ConfinedObjects::lent);
        Thread other = new Thread(() -> { synchronized (escaped) { System.out.println("another thread can take the lock"); } });
        other.start();
        other.join();
        drive("thrown", ConfinedObjects::thrown);
        drive("notified", ConfinedObjects::notified);
        drive("returned", ConfinedObjects::returned);
        drive("carried", ConfinedObjects::carried);
        drive("aliased", ConfinedObjects::aliased);
        drive("swapped", ConfinedObjects::swapped);
        drive("published", ConfinedObjects::published);
    }
}
