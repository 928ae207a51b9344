import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.util.concurrent.*;
import sun.misc.*;

public class Signals {
    static void exercise(String name) throws InterruptedException {
        BlockingQueue<Signal> seen = new LinkedBlockingQueue<>();
        try {
            Signal signal = new Signal(name);
            if (Signal.handle(signal, seen::add) == SignalHandler.SIG_IGN) {
                System.out.println(signal + " was ignored");
                return;
            }
            Signal.raise(signal);
            System.out.println(seen.take() + " " + signal.getNumber());
            Signal.handle(signal, SignalHandler.SIG_IGN);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : args.length > 0 ? args : new String[] {"INT", "INT", "USR1", "WINCH", "SEGV", "QUIT", "KILL", "NONE"}) {
            exercise(name);
        }
        if (args.length > 0) return;

        Pipe broken = Pipe.open();
        broken.source().close();
        try { broken.sink().write(ByteBuffer.allocate(1)); } catch (IOException e) { System.out.println(e.getClass()); }

        Pipe idle = Pipe.open();
        Thread reader = new Thread(() -> {
            try { idle.source().read(ByteBuffer.allocate(1)); } catch (IOException e) { System.out.println(e instanceof ClosedChannelException); }
        });
        reader.start();
        Thread.sleep(50);
        idle.source().close();
        reader.join();
    }
}
