/** Has names outside the BMP, which class files spell in their own way, and holds a monitor on a virtual thread if it can. */
public class Odd {
    static class \ud835\udcb3 {
        byte \ud835\udcb4 = -2;

        synchronized void \ud835\udcb5(int \ud835\udcb6) {}
    }

    public static void main(String[] args) throws Exception {
        Runnable work = () -> new \ud835\udcb3().\ud835\udcb5(1);
        if (Runtime.version().feature() >= 21) {
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work)).join();
        } else {
            work.run();
        }
    }
}
