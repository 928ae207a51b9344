import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** An agent without capabilities. */
public class Plain implements ClassFileTransformer {
    public static void premain(String options, Instrumentation tool) {
        System.out.println("plain: " + options + " " + tool.isRedefineClassesSupported() + " " + tool.isRetransformClassesSupported() + " " + tool.isNativeMethodPrefixSupported());
        tool.addTransformer(new Plain());
    }

    public static void agentmain(String options) { System.out.println("launcher agent: '" + options + "'"); }

    public static void main(String[] args) { System.out.println("main"); }

    static byte[] replace(byte[] b, String from, String to) {
        return new String(b, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    public byte[] transform(ClassLoader loader, String name, Class<?> existing, ProtectionDomain domain, byte[] b) {
        if (!"Layered".equals(name)) return null;
        System.out.println("plain sees " + name + " from " + domain.getCodeSource().getLocation().getPath().replaceAll(".*/", ""));
        return replace(b, "<0>", "<1>");
    }
}
