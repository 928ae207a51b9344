import java.io.FileOutputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

public class Jars {
    /** Each jar has a copy of package lib0000 under its own name. */
    static void make(String name) throws Exception {
        try (JarOutputStream jar = new JarOutputStream(new FileOutputStream(name + ".jar"))) {
            for (String part : List.of("", "$A", "$B", "$C", "$D")) {
                String file = "/Part" + part + ".class";
                jar.putNextEntry(new JarEntry(name + file));
                String template = Files.readString(Path.of("lib0000" + file), StandardCharsets.ISO_8859_1);
                jar.write(template.replace("lib0000", name).getBytes(StandardCharsets.ISO_8859_1));
            }
            jar.putNextEntry(new JarEntry("plugin.txt"));
            jar.write((name + ".Part$D").getBytes());
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            for (int i = 1000; i < 3000; i++) make("lib" + i);
            return;
        }
        long sum = 0;
        for (var url : Collections.list(ClassLoader.getSystemResources("plugin.txt"))) {
            try (InputStream in = url.openStream()) {
                sum += Class.forName(new String(in.readAllBytes())).getConstructor().newInstance().toString().hashCode();
            }
        }
        System.out.println(sum);
    }
}
