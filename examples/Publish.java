/** A thread that sees a volatile write also sees all that the writer did before it. */
public class Publish {
    static int answer;
    static volatile boolean ready;

    public static void main(String[] args) throws InterruptedException {
        Thread reader = new Thread(() -> {
            while (!ready) {}
            System.out.println("the reader sees " + answer);
        }, "reader");
        reader.start();
        Thread.sleep(200); // long enough for the reader's loop to be optimized
        answer = 42;
        ready = true;
    }
}
