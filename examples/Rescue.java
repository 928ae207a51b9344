import java.lang.ref.PhantomReference;
import java.util.concurrent.Semaphore;

/** finalize can make its object reachable again, but is called only once. */
public class Rescue {
    static final Semaphore finalized = new Semaphore(0);
    static Rescue safe;

    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() {
        System.out.println("finalize runs");
        safe = this;
        finalized.release();
    }

    public static void main(String[] args) throws InterruptedException {
        PhantomReference<Rescue> watcher = new PhantomReference<>(new Rescue(), null);
        System.gc();
        finalized.acquire();
        System.out.println("first time, rescued: " + (safe != null));

        safe = null;
        while (!watcher.refersTo(null)) { // The finalizer's thread may hold it a moment longer.
            System.gc();
        }
        System.out.println("second time, rescued: " + (safe != null));
    }
}
