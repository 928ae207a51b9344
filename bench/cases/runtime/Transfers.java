// Files, sockets on loopback, and zip, in small and large pieces.
// run: -Dwork=smallWrites
// run: -Dwork=largeWrites
// run: -Dwork=manyFiles
// run: -Dwork=channel
// run: -Dwork=smallMessages
// run: -Dwork=largeMessages
// run: -Dwork=smallZips
// run: -Dwork=largeZips
import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

public class Transfers {
    public static void main(String[] args) throws Throwable {
        System.out.println(switch (System.getProperty("work")) {
            case "smallWrites" -> smallWrites();
            case "largeWrites" -> largeWrites();
            case "manyFiles" -> manyFiles();
            case "channel" -> channel();
            case "smallMessages" -> smallMessages();
            case "largeMessages" -> largeMessages();
            case "smallZips" -> smallZips();
            case "largeZips" -> largeZips();
            default -> throw new IllegalArgumentException();
        });
    }

    static byte[] sample(int size) {
        byte[] bytes = new byte[size];
        Random random = new Random(1);
        for (int i = 0; i < size; i++) bytes[i] = (byte) "etaoin shrdlu\n".charAt(random.nextInt(14));
        return bytes;
    }

    static long streamed(int piece, int pieces, int rounds) throws IOException {
        byte[] buffer = sample(piece);
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            try (OutputStream out = new FileOutputStream("data")) {
                for (int i = 0; i < pieces; i++) out.write(buffer);
            }
            try (InputStream in = new FileInputStream("data")) {
                for (int n; (n = in.read(buffer)) > 0; ) sum += n;
            }
            new File("data").delete();
        }
        return sum;
    }

    static long smallWrites() throws IOException { return streamed(32, 300_000, 1); }

    static long largeWrites() throws IOException { return streamed(1 << 18, 64, 30); }

    static long manyFiles() throws IOException {
        Path folder = Files.createDirectory(Path.of("many"));
        for (int i = 0; i < 200; i++) Files.writeString(folder.resolve(i + ".txt"), "file " + i);
        long sum = 0;
        for (int round = 0; round < 200; round++) {
            try (var files = Files.list(folder)) {
                for (Path file : files.toList()) sum += Files.size(file) + Files.readString(file).length() + (file.toFile().isFile() ? 1 : 0);
            }
        }
        return sum;
    }

    static long channel() throws IOException {
        long sum = 0;
        try (FileChannel file = FileChannel.open(Files.write(Path.of("pages"), sample(1 << 22)))) {
            ByteBuffer page = ByteBuffer.allocate(4096);
            for (int i = 0; i < 400_000; i++) sum += file.read(page.clear(), i * 37L % 1024 * 4096) + page.get(9);
        }
        return sum;
    }

    static long echoed(int size, int times) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress()); Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
            Socket peer = server.accept();
            peer.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            Thread echo = new Thread(() -> {
                try (peer) {
                    byte[] message = new byte[size];
                    while (peer.getInputStream().readNBytes(message, 0, size) == size) peer.getOutputStream().write(message);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            echo.start();
            byte[] message = sample(size);
            long sum = 0;
            for (int i = 0; i < times; i++) {
                client.getOutputStream().write(message);
                sum += client.getInputStream().readNBytes(message, 0, size);
            }
            return sum;
        }
    }

    static long smallMessages() throws Exception { return echoed(64, 15_000); }

    static long largeMessages() throws Exception { return echoed(1 << 18, 1_500); }

    static long zipped(int size, int entries, int readings) throws IOException {
        byte[] content = sample(size);
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(new FileOutputStream("all.zip")))) {
            for (int i = 0; i < entries; i++) {
                out.putNextEntry(new ZipEntry("entry" + i));
                out.write(content);
            }
        }
        long sum = 0;
        for (int i = 0; i < readings; i++) {
            try (ZipFile zip = new ZipFile("all.zip")) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    try (InputStream in = zip.getInputStream(entry)) {
                        sum += in.readAllBytes().length;
                    }
                }
            }
        }
        return sum;
    }

    static long smallZips() throws IOException { return zipped(200, 10_000, 6); }

    static long largeZips() throws IOException { return zipped(1 << 20, 4, 8); }
}
