import java.util.concurrent.CompletableFuture;

/** Needs what depends on how the command was linked: the JDK's libraries, a new thread and the fault handler. */
public class Installed {
    static int[] none;

    public static void main(String[] args) {
        int answer = CompletableFuture.supplyAsync(() -> 6 * 7, task -> new Thread(task).start()).join();
        try {
            System.out.println(none.length);
        } catch (NullPointerException e) {
            System.out.println(System.getProperty("java.vm.name") + ", " + answer + ", caught");
        }
    }
}
