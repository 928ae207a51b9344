// Compresses text with LZW, then Huffman-codes the result and decodes it again.
import java.io.ByteArrayOutputStream;
import java.util.*;

public class Compressor {
    static final int ROUNDS = 170;

    record Node(int weight, int symbol, Node left, Node right) implements Comparable<Node> {
        public int compareTo(Node o) { return weight != o.weight ? weight - o.weight : symbol - o.symbol; }
    }

    static byte[] lzw(String text) {
        Map<String, Integer> table = new HashMap<>();
        for (char c = 0; c < 128; c++) table.put(String.valueOf(c), (int) c);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        String prefix = "";
        for (char c : (text + '\0').toCharArray()) {
            String longer = prefix + c;
            if (table.containsKey(longer)) {
                prefix = longer;
                continue;
            }
            int code = table.get(prefix);
            out.write(code >> 8);
            out.write(code);
            if (table.size() < 1 << 14) table.put(longer, table.size());
            prefix = String.valueOf(c);
        }
        return out.toByteArray();
    }

    static Node tree(byte[] data) {
        int[] counts = new int[256];
        for (byte b : data) counts[b & 255]++;
        PriorityQueue<Node> queue = new PriorityQueue<>();
        for (int i = 0; i < 256; i++) queue.add(new Node(counts[i] + 1, i, null, null));
        while (queue.size() > 1) {
            Node a = queue.poll(), b = queue.poll();
            queue.add(new Node(a.weight + b.weight, a.symbol, a, b));
        }
        return queue.poll();
    }

    static void assign(Node node, String path, String[] codes) {
        if (node.left == null) {
            codes[node.symbol] = path;
        } else {
            assign(node.left, path + "0", codes);
            assign(node.right, path + "1", codes);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(4);
        String[] words = "it was the best of times worst age wisdom foolishness epoch belief season light".split(" ");
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            StringJoiner text = new StringJoiner(" ");
            for (int i = 0; i < 20_000; i++) text.add(words[random.nextInt(1 + random.nextInt(words.length))]);
            byte[] data = lzw(text.toString());
            Node root = tree(data);
            String[] codes = new String[256];
            assign(root, "", codes);
            BitSet bits = new BitSet();
            int length = 0;
            for (byte b : data) for (char c : codes[b & 255].toCharArray()) bits.set(length++, c == '1');
            for (int i = 0, at = 0; i < data.length; i++) {
                Node node = root;
                while (node.left != null) node = bits.get(at++) ? node.right : node.left;
                if ((byte) node.symbol != data[i]) throw new AssertionError(i);
            }
            sum = sum * 31 + bits.hashCode() + length;
        }
        System.out.println(sum);
    }
}
