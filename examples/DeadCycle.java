import java.lang.ref.WeakReference;

/** Two objects that refer to each other are garbage once no root leads to them. */
public class DeadCycle {
    static DeadCycle root;
    DeadCycle partner;

    public static void main(String[] args) {
        root = new DeadCycle();
        root.partner = new DeadCycle();
        root.partner.partner = root;
        WeakReference<DeadCycle> watcher = new WeakReference<>(root.partner);

        System.gc();
        System.out.println("with a root, collected: " + watcher.refersTo(null));
        root = null;
        System.gc();
        System.out.println("without one, collected: " + watcher.refersTo(null));
    }
}
