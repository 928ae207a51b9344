import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.StringTokenizer;

/** Hot code that inlines a class of its own and one of the JDK's, and an agent that changes them: WHEN,WORD. */
public class Rewriter implements ClassFileTransformer {
    static Instrumentation tool;
    static String when = "never", word;

    public static void premain(String options, Instrumentation instrumentation) {
        tool = instrumentation;
        when = options.split(",")[0];
        word = options.split(",")[1];
        if (when.equals("load")) tool.addTransformer(new Rewriter());
    }

    @Override public byte[] transform(ClassLoader loader, String name, Class<?> existing, ProtectionDomain domain, byte[] bytes) {
        String from = "Speaker".equals(name) ? "plain" : "java/util/StringTokenizer".equals(name) ? " \t\n\r\f" : null;
        return from == null ? null : new String(bytes, ISO_8859_1).replace(from, word).getBytes(ISO_8859_1);
    }

    static void reach(String moment) throws Exception {
        if (when.equals("retransform-".concat(moment))) {
            tool.addTransformer(new Rewriter(), true);
            tool.retransformClasses(Speaker.class, StringTokenizer.class);
        } else if (when.equals("redefine-".concat(moment))) {
            try (var in = ClassLoader.getSystemResourceAsStream("Speaker.class")) {
                tool.redefineClasses(new ClassDefinition(Speaker.class, new Rewriter().transform(null, "Speaker", null, null, in.readAllBytes())));
            }
        }
    }

    static int step() { return Speaker.word().hashCode() + Speaker.KEPT.hashCode() + new StringTokenizer("a b-c_d_e").countTokens(); }

    public static void main(String[] args) throws Exception {
        for (String moment : new String[] {"early", "late"}) {
            reach(moment);
            long sum = 0;
            for (int i = 0; i < 20_000; i++) sum += step();
            System.err.println(sum);
        }
    }
}

class Speaker {
    static final String KEPT = word();
    static String word() { return "plain"; }
}
