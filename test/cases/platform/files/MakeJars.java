import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

public class MakeJars {
    static final String MAIN = "Main-Class: Show\n", MANIFEST = "META-INF/MANIFEST.MF";

    /** Makes a jar of Show and of the given names and texts. */
    static byte[] jar(int emptyEntries, String comment, String... entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.setComment(comment);
            zip.putNextEntry(new ZipEntry("Show.class"));
            zip.write(Files.readAllBytes(Path.of("classes/Show.class")));
            for (int i = 0; i < entries.length; i += 2) {
                zip.putNextEntry(new ZipEntry(entries[i]));
                zip.write(entries[i + 1].getBytes("UTF-8"));
            }
            for (int i = 0; i < emptyEntries; i++) zip.putNextEntry(new ZipEntry("e" + i));
        }
        return bytes.toByteArray();
    }

    static byte[] with(String manifest) throws IOException { return jar(0, null, MANIFEST, manifest); }

    static void save(String name, byte[]... parts) throws IOException {
        try (var out = Files.newOutputStream(Files.createDirectories(Path.of("jars")).resolve(name + ".jar"))) {
            for (byte[] part : parts) out.write(part);
        }
    }

    public static void main(String[] args) throws IOException {
        byte[] script = "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n".getBytes(), zip64 = jar(66_000, null, MANIFEST, MAIN);
        save("crlf", with("Manifest-Version: 1.0\r\nMain-Class: Show\r\n\r\n"));
        save("cr", with("Manifest-Version: 1.0\rMain-Class: Show\r\rName: a\r"));
        save("continued", with("Main-Class: Sh\r\n ow\r\n"));
        save("no-line-end", with("Main-Class: Show"));
        save("trailing-space", with("Main-Class: Show \n"));
        save("no-space", with("Main-Class:Show\n"));
        save("no-colon", with(MAIN + "oops\n"));
        save("blank-first", with("\n" + MAIN));
        save("bom", with("\ufeff" + MAIN));
        save("line-of-400", with(MAIN + "Note: " + "x".repeat(400) + "\n"));
        save("line-of-600", with(MAIN + "Note: " + "x".repeat(600) + "\n"));
        save("class-path", with(MAIN + "Class-Path:" + " absent.jar\r\n ".repeat(300) + " multi-release.jar\n"));
        save("empty-manifest", with(""));
        save("no-manifest", jar(0, null));
        save("lower-case-manifest", jar(0, null, MANIFEST.toLowerCase(), MAIN));
        save("odd-names", jar(0, null, MANIFEST, MAIN, "/absolute", "", "a\\b", "", "../up", "", "\u4e2d\u6587", ""));
        save("comment", jar(0, "c".repeat(65_000), MANIFEST, MAIN));
        save("multi-release", jar(0, null, MANIFEST, MAIN + "Multi-Release: true\n",
            "note", "base", "META-INF/versions/11/note", "eleven", "META-INF/versions/99/note", "future"));
        save("zip64", zip64);
        save("script", script, with(MAIN));
        save("script-zip64", script, zip64);
        save("padded", with(MAIN), new byte[100]);
        save("cut-short", Arrays.copyOf(with(MAIN), 700));
        save("empty");
    }
}
