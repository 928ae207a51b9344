import java.io.*;
import java.util.*;
import java.util.function.IntFunction;

/** An everyday program. With -Dserve it works again for each byte of its input, or with -Dserve=busy on other items until that ends. */
public class Work {
    interface Item { long weight(); }
    record Light(int n) implements Item { public long weight() { return n; } }
    record Heavy(String name) implements Item { public long weight() { return name.hashCode(); } }

    static final List<Item> KEPT = new ArrayList<>(Collections.nCopies(4096, new Light(0)));
    static volatile boolean isOver;

    static Item heavy(int i) { return new Heavy(Integer.toString(i)); }

    static long step(int i, IntFunction<Item> maker, Object array) {
        Item old = KEPT.set(i * 31 & 4095, maker.apply(i));
        long sum = old.weight() + (array instanceof Serializable ? 1 : 0) + (array instanceof Cloneable ? 2 : 0);
        return sum + (Integer.valueOf(i & 255) == Integer.valueOf(i & 255) ? 4 : 0) + Integer.bitCount(i);
    }

    static long round(IntFunction<Item> maker) {
        Collections.fill(KEPT, new Light(0));
        Object[] arrays = {new int[0], new String[0], new long[0][], new Object()};
        long sum = 0;
        for (int i = 0; i < Integer.getInteger("calls", 30_000); i++) {
            sum = sum * 31 + step(i, maker, arrays[i & 3]);
            if (i == 20_000 && Boolean.getBoolean("collect")) System.gc();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        IntFunction<Item> maker = args.length == 0 ? Light::new : Work::heavy;
        System.err.println(round(maker));
        if (List.of(args).contains("xml")) loadMuch();
        String serve = System.getProperty("serve");
        if (serve == null) return;
        System.out.println("serving");
        if (serve.equals("busy")) {
            new Thread(Work::awaitEnd).start();
            long sum;
            do sum = round(Work::heavy); while (!isOver);
            System.err.println(sum);
        }
        while (System.in.read() >= 0) System.err.println(round(maker) + " " + new TreeSet<>(List.of("loaded", "late")));
    }

    /** Loads so many classes that the image is worth writing again. */
    static void loadMuch() throws Exception {
        var document = javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream("<a/>".getBytes()));
        javax.xml.xpath.XPathFactory.newInstance().newXPath().evaluate("count(/a)", document);
        javax.xml.validation.SchemaFactory.newDefaultInstance().newSchema().newValidator();
        String.format("%s %.1f", java.time.ZonedDateTime.now(), 1.0);
        java.security.KeyPairGenerator.getInstance("EC").generateKeyPair();
    }

    static void awaitEnd() {
        new Scanner(System.in).hasNext();
        isOver = true;
    }
}
