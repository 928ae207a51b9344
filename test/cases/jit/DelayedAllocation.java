// An allocation that a compiler has delayed into a lock or a try doesn't fail there behind the handlers' back.
// run: -Xbatch -Xmx16m
public class DelayedAllocation {
    static final class Node { Node next; long a, b, c, d, e, f; }
    static final Object LOCK = new Object();
    static Node head;
    static int open, turn;

    static void locked() { Node n = new Node(); synchronized (LOCK) { n.next = head; head = n; } }
    static void guarded() { Node n = new Node(); open++; try { n.next = head; head = n; } finally { open--; } }
    static void merged() {
        Node n = new Node();
        open++;
        try { if ((turn++ & 0xffff) < 8) n.a = System.identityHashCode(n); n.next = head; } finally { open--; }
        head = n;
    }

    static void repeat(int which, int times) {
        for (int i = 0; i < times; i++) if (which == 0) locked(); else if (which == 1) guarded(); else merged();
    }

    public static void main(String[] args) {
        for (int which = 0; which < 3; which++) {
            try { repeat(which, Integer.MAX_VALUE); } catch (OutOfMemoryError e) { head = null; }
            System.out.println("held " + Thread.holdsLock(LOCK) + ", open " + open);
        }
    }
}
