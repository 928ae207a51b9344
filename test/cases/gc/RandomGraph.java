// Threads change random object graphs, and a model of each in primitive arrays, in the same ways. No collector may make
// them differ. The arguments, SECONDS and SEED, give a longer run.
// run: -Xmx64m -Xmn3m -XX:+UseSerialGC
// run: -Xmx64m -Xmn3m -XX:+IgnoreUnrecognizedVMOptions -XX:+UseParNewGC -XX:ParallelGCThreads=3
// run: -Xmx64m -Xmn3m -XX:+UseParallelGC -XX:ParallelGCThreads=3
// run: -Xmx64m -Xmn3m -XX:+IgnoreUnrecognizedVMOptions -XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=10
// run: -Xmx64m -Xmn3m -XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=5
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;

public class RandomGraph {
    static final int THREADS = 4, NODES = 30_000, ROOTS = 2048, FAN = 4, NONE = -1, SHORT_ROUNDS = 5;

    static final class Node {
        final int id;
        final long stamp;
        final Node[] more = new Node[FAN - 1];
        final long[] data;
        Node first;

        Node(int id, long stamp) {
            this.id = id;
            this.stamp = stamp;
            data = new long[length(stamp)];
            for (int i = 0; i < data.length; i += 1 + i / 4) data[i] = stamp + i;
        }

        /** Mostly small, and now and then larger than a region. */
        static int length(long stamp) { return (stamp & 0x1ffff) == 0 ? 150_000 : (stamp & 0x1ff) == 0 ? 600 : (int) (stamp & 7); }

        Node child(int edge) { return edge == 0 ? first : more[edge - 1]; }

        void setChild(int edge, Node n) { if (edge == 0) first = n; else more[edge - 1] = n; }
    }

    static final class Graph {
        final SplittableRandom random;
        final Node[] roots = new Node[ROOTS];
        final WeakReference<?>[] weak = new WeakReference<?>[NODES];
        // The model.
        final int[] rootIds = new int[ROOTS], edges = new int[NODES * FAN], hashes = new int[NODES], free = new int[NODES];
        final long[] stamps = new long[NODES];
        int freeCount;

        Graph(long seed) {
            random = new SplittableRandom(seed);
            Arrays.fill(rootIds, NONE);
        }

        Node expect(Node n, int id) {
            if (n == null ? id != NONE : n.id != id || n.stamp != stamps[id]) throw new AssertionError("a slot has lost node " + id);
            return n;
        }

        static int idOf(Node n) { return n == null ? NONE : n.id; }

        Node walk() {
            int root = random.nextInt(ROOTS);
            Node n = expect(roots[root], rootIds[root]);
            for (int steps = random.nextInt(12); n != null && steps > 0; steps--) {
                int edge = random.nextInt(FAN);
                Node next = expect(n.child(edge), edges[n.id * FAN + edge]);
                if (next != null) n = next;
            }
            return n;
        }

        void link(Node from, int edge, Node to) {
            from.setChild(edge, to);
            edges[from.id * FAN + edge] = idOf(to);
        }

        void attach(Node n) {
            Node parent = random.nextInt(64) == 0 ? null : walk();
            if (parent != null) {
                link(parent, random.nextInt(FAN), n);
            } else {
                int root = random.nextInt(ROOTS);
                roots[root] = n;
                rootIds[root] = idOf(n);
            }
        }

        Node create() {
            int id = free[--freeCount];
            Node n = new Node(id, stamps[id] = random.nextLong());
            Arrays.fill(edges, id * FAN, id * FAN + FAN, NONE);
            hashes[id] = id % 16 == 0 ? System.identityHashCode(n) : 0;
            weak[id] = id % 32 == 1 ? new WeakReference<>(n) : null;
            return n;
        }

        void step() {
            Node n = walk();
            int edge = random.nextInt(FAN), kind = n == null ? 0 : random.nextInt(8);
            if (kind < 4) {
                attach(create());
            } else if (kind < 6) { // Hide a subtree in a local while allocating, and put it where a marker may have been.
                Node hidden = n.child(edge);
                link(n, edge, null);
                Node holder = create();
                link(holder, edge, hidden);
                attach(kind == 4 ? holder : hidden);
            } else if (kind == 6) {
                Node other = walk();
                if (other == null) return;
                System.arraycopy(other.more, 0, n.more, 1, FAN - 2);
                System.arraycopy(edges, other.id * FAN + 1, edges, n.id * FAN + 2, FAN - 2);
            } else {
                link(n, edge, walk());
            }
        }

        /** Compares all that is reachable, and frees the other ids. Past a limit it cuts edges, which keeps the size steady. */
        void census() {
            Node[] seen = new Node[NODES], queue = new Node[NODES];
            int count = 0;
            for (int i = 0; i < ROOTS; i++) {
                Node n = expect(roots[i], rootIds[i]);
                if (n != null && seen[n.id] == null) queue[count++] = seen[n.id] = n;
            }
            for (int i = 0; i < count; i++) {
                Node n = queue[i];
                check(n);
                for (int edge = 0; edge < FAN; edge++) {
                    Node child = expect(n.child(edge), edges[n.id * FAN + edge]);
                    if (child == null || seen[child.id] == child) continue;
                    if (seen[child.id] != null) throw new AssertionError("there are two of node " + child.id);
                    if (count < NODES / 2) queue[count++] = seen[child.id] = child; else link(n, edge, null);
                }
            }
            for (int id = 0; id < NODES; id++) if (seen[id] == null) free[freeCount++] = id;
        }

        void check(Node n) {
            boolean sound = n.data.length == Node.length(n.stamp) && (weak[n.id] == null || weak[n.id].get() == n)
                    && (hashes[n.id] == 0 || hashes[n.id] == System.identityHashCode(n));
            for (int i = 0; i < n.data.length; i += 1 + i / 4) sound &= n.data[i] == n.stamp + i;
            if (!sound) throw new AssertionError("node " + n.id + " is damaged");
        }
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + (args.length > 0 ? Long.parseLong(args[0]) * 1_000_000_000L : 0);
        long seed = args.length > 1 ? Long.parseLong(args[1]) : 1;
        BlockingQueue<Graph> graphs = new LinkedBlockingQueue<>();
        for (int i = 0; i <= THREADS; i++) graphs.add(new Graph(seed * 100 + i));
        Callable<Void> work = () -> {
            for (int round = 0; round < SHORT_ROUNDS || System.nanoTime() - end < 0; round++) {
                Graph g = graphs.take();
                while (g.freeCount > 0) g.step();
                g.census();
                graphs.add(g);
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            for (Future<Void> done : pool.invokeAll(Collections.nCopies(THREADS, work))) done.get();
        } finally {
            pool.shutdown();
        }
        System.out.println("all graphs match their models");
    }
}
