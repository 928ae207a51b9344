// Keeps words in a trie, completes prefixes by popularity and suggests corrections for typing errors.
import java.util.*;
import java.util.function.Consumer;

public class Autocomplete {
    static final int ROUNDS = 120;
    static final String[] SYLLABLES = "ba con de ing er for ge hi ka lo men no pre qu ri st ti un ve wo".split(" ");

    static class Node {
        final Map<Character, Node> children = new TreeMap<>();
        String word;
        int uses;

        void each(Consumer<Node> action) {
            if (word != null) action.accept(this);
            for (Node child : children.values()) child.each(action);
        }
    }

    final Node root = new Node();

    void add(String word) {
        Node node = root;
        for (char c : word.toCharArray()) node = node.children.computeIfAbsent(c, k -> new Node());
        node.word = word;
        node.uses++;
    }

    List<String> complete(String prefix) {
        Node node = root;
        for (int i = 0; i < prefix.length() && node != null; i++) node = node.children.get(prefix.charAt(i));
        if (node == null) return List.of();
        List<Node> found = new ArrayList<>();
        node.each(found::add);
        found.sort((a, b) -> b.uses - a.uses);
        return found.stream().limit(5).map(n -> n.word).toList();
    }

    void correct(Node node, String typed, int at, int edits, Set<String> found) {
        if (edits < 0) return;
        boolean more = at < typed.length();
        if (more) correct(node, typed, at + 1, edits - 1, found);
        else if (node.word != null) found.add(node.word);
        for (Map.Entry<Character, Node> edge : node.children.entrySet()) {
            correct(edge.getValue(), typed, at, edits - 1, found);
            if (more) correct(edge.getValue(), typed, at + 1, edge.getKey() == typed.charAt(at) ? edits : edits - 1, found);
        }
    }

    static String word(Random random) {
        String word = "";
        for (int n = 2 + random.nextInt(3); n > 0; n--) word += SYLLABLES[random.nextInt(SYLLABLES.length)];
        return word;
    }

    public static void main(String[] args) {
        Random random = new Random(18);
        Autocomplete trie = new Autocomplete();
        for (int i = 0; i < 60_000; i++) trie.add(word(random));
        long sum = 0;
        for (int i = 0; i < ROUNDS * 50; i++) {
            String typed = word(random);
            Set<String> corrections = new TreeSet<>();
            trie.correct(trie.root, typed, 0, 2, corrections);
            sum = sum * 31 + corrections.hashCode() + trie.complete(typed.substring(0, 3)).hashCode();
            trie.add(typed);
        }
        System.out.println(sum);
    }
}
