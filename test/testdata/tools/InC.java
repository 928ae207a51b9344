import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.zip.Deflater;

/** Spends equal times in C code that keeps no frame pointer, and that runs while its thread holds up collections. */
public class InC {
    static final byte[] text = new byte[1 << 16];
    static double sink;

    static void deflate() {
        Deflater deflater = new Deflater();
        deflater.setInput(text);
        deflater.finish();
        sink += deflater.deflate(new byte[1 << 17]);
        deflater.end();
    }

    static void \ud835\udcb3() {
        for (int i = 0; i < 50_000; i++) {
            sink += Math.tan(i) + Math.sin(i) + Math.pow(1.001, i);
        }
    }

    static void repeat(Runnable work) {
        var clock = ManagementFactory.getThreadMXBean();
        for (long end = clock.getCurrentThreadCpuTime() + 400_000_000; clock.getCurrentThreadCpuTime() < end; ) {
            work.run();
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) random.nextInt(8);
        }
        repeat(InC::deflate);
        repeat(InC::\ud835\udcb3);
    }
}
