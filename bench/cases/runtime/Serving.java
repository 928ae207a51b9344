// The JDK's HTTP server under steady load on loopback. The time gives throughput. Latencies go to standard error.
import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

public class Serving {
    static final int CLIENTS = 8, REQUESTS = 8_000;

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        ExecutorService workers = Executors.newFixedThreadPool(4), clients = Executors.newFixedThreadPool(CLIENTS);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(workers);
        server.createContext("/", exchange -> {
            byte[] body = ("{\"path\": \"" + exchange.getRequestURI() + "\"}\n").getBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        Callable<long[]> client = () -> latencies(server.getAddress());
        long[] steady = clients.invokeAll(Collections.nCopies(CLIENTS, client)).stream()
                .flatMapToLong(f -> Arrays.stream(result(f), REQUESTS / 2, REQUESTS)).sorted().toArray();
        System.err.printf("median %d us, p99 %d us, p99.9 %d us%n", steady[steady.length / 2], steady[steady.length * 99 / 100], steady[steady.length * 999 / 1000]);
        System.out.println(steady.length);
        server.stop(0);
        workers.shutdown();
        clients.shutdown();
    }

    static long[] result(Future<long[]> future) {
        try {
            return future.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    static long[] latencies(InetSocketAddress address) throws IOException {
        long[] micros = new long[REQUESTS];
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            for (int i = 0; i < REQUESTS; i++) {
                long start = System.nanoTime();
                socket.getOutputStream().write(("GET /item/" + i + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes());
                while (!in.readLine().isEmpty()) {}
                if (!in.readLine().contains("/item/" + i + "\"")) throw new IOException("a wrong reply");
                micros[i] = (System.nanoTime() - start) / 1000;
            }
        }
        return micros;
    }
}
