import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.function.LongUnaryOperator;
import java.util.zip.*;

/** Puts a number, its argument, and a text, the variable SECRET, wherever a compiler likes to fold them. */
public class Secrets extends ClassLoader {
    record Key(long number, String text) {}

    static final long LONG = Long.getLong("number");
    static final int INT = (int) LONG;
    static final double DOUBLE = Double.longBitsToDouble(LONG);
    static final Long BOXED = LONG;
    static final String TEXT = System.getenv("SECRET").intern();
    static final Key RECORD = new Key(LONG, TEXT);
    static final LongUnaryOperator LAMBDA = mixer(LONG), HIDDEN, NAMED, CLAIMED, IN_FOLDER, IN_JAR;
    static final MethodHandle BOUND, CONSTANT, CONCATENATION;

    static {
        try (var in = getSystemResourceAsStream("Template.class")) {
            var lookup = MethodHandles.lookup();
            BOUND = MethodHandles.insertArguments(lookup.findStatic(Long.class, "sum", MethodType.methodType(long.class, long.class, long.class)), 0, LONG);
            CONSTANT = MethodHandles.constant(long.class, LONG);
            CONCATENATION = StringConcatFactory.makeConcatWithConstants(lookup, "join", MethodType.methodType(String.class, long.class), TEXT + "\1\2", LONG).getTarget();
            byte[] bytes = new String(in.readAllBytes(), ISO_8859_1).replace(spell(Template.NUMBER), spell(LONG)).replace(Template.TEXT, TEXT).getBytes(ISO_8859_1);
            HIDDEN = make(lookup.defineHiddenClass(bytes, true).lookupClass());
            NAMED = make(new Secrets().defineClass(null, bytes, 0, bytes.length));
            CLAIMED = make(new Secrets().defineClass("Template", bytes, 0, bytes.length, Secrets.class.getProtectionDomain()));
            Path folder = Files.createDirectories(Path.of("made")), jar = Path.of("made.jar");
            Files.write(folder.resolve("Template.class"), bytes);
            try (var out = new ZipOutputStream(Files.newOutputStream(jar))) {
                out.putNextEntry(new ZipEntry("Template.class"));
                out.write(bytes);
            }
            IN_FOLDER = make(new URLClassLoader(new URL[] {folder.toUri().toURL()}, null).loadClass("Template"));
            IN_JAR = make(new URLClassLoader(new URL[] {jar.toUri().toURL()}, null).loadClass("Template"));
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static String spell(long number) { return new String(ByteBuffer.allocate(8).putLong(number).array(), ISO_8859_1); }
    static LongUnaryOperator mixer(long key) { return x -> x ^ key; }

    static LongUnaryOperator make(Class<?> c) throws Exception {
        var constructor = c.getDeclaredConstructor();
        constructor.setAccessible(true);
        return (LongUnaryOperator) constructor.newInstance();
    }

    static long ofFields(long x) { return (x ^ LONG) * INT + (long) (x * DOUBLE) + BOXED + RECORD.number() + TEXT.hashCode() + TEXT.charAt(3) + RECORD.text().length(); }
    static long ofHandles(long x) throws Throwable { return (long) BOUND.invokeExact(x) * (long) CONSTANT.invokeExact() + LAMBDA.applyAsLong(x); }
    static long ofText(long x) throws Throwable { return ((String) CONCATENATION.invokeExact(x)).length(); }
    static long ofGenerated(long x) { return HIDDEN.applyAsLong(x) + NAMED.applyAsLong(x) * CLAIMED.applyAsLong(x) + IN_FOLDER.applyAsLong(x) * IN_JAR.applyAsLong(x); }

    public static void main(String[] args) throws Throwable {
        long sum = Long.parseLong(args[0]);
        for (int i = 0; i < 20_000; i++) sum = ofFields(sum) + ofHandles(sum) + ofText(sum) + ofGenerated(sum);
        System.err.println(sum);
    }
}

class Template implements LongUnaryOperator {
    static final long NUMBER = 0x1111_2222_3333_4444L;
    static final String TEXT = "a constant in a file";

    static long withNumber(long x) { return x * NUMBER; }
    static long withText(long x) { return x + TEXT.hashCode() + TEXT.charAt((int) x & 3); }
    public long applyAsLong(long x) { return withNumber(x) ^ withText(x); }
}
