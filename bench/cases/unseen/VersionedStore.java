// Keeps the history of a key-value store as versions of a persistent hash trie, with commits and rollbacks.
import java.util.*;

public class VersionedStore {
    static final int ROUNDS = 170;

    interface Trie<K, V> {
        V get(K key, int shift);
        Trie<K, V> put(K key, V value, int shift);
    }

    record Leaf<K, V>(K key, V value, Leaf<K, V> next) implements Trie<K, V> {
        public V get(K wanted, int shift) { return key.equals(wanted) ? value : next == null ? null : next.get(wanted, shift); }

        public Leaf<K, V> with(K k, V v) {
            if (key.equals(k)) return new Leaf<>(k, v, next);
            return new Leaf<>(key, value, next == null ? new Leaf<>(k, v, null) : next.with(k, v));
        }

        public Trie<K, V> put(K k, V v, int shift) {
            if (k.hashCode() == key.hashCode()) return with(k, v);
            return new Branch<K, V>(bit(key, shift), new Object[] {this}).put(k, v, shift);
        }
    }

    record Branch<K, V>(int present, Object[] children) implements Trie<K, V> {
        @SuppressWarnings("unchecked")
        Trie<K, V> child(int index) { return (Trie<K, V>) children[index]; }

        public V get(K key, int shift) {
            int bit = bit(key, shift);
            return (present & bit) == 0 ? null : child(Integer.bitCount(present & bit - 1)).get(key, shift + 5);
        }

        public Trie<K, V> put(K key, V value, int shift) {
            int bit = bit(key, shift), index = Integer.bitCount(present & bit - 1);
            Object[] copy = Arrays.copyOf(children, Integer.bitCount(present | bit));
            if ((present & bit) != 0) {
                copy[index] = child(index).put(key, value, shift + 5);
            } else {
                System.arraycopy(children, index, copy, index + 1, children.length - index);
                copy[index] = new Leaf<>(key, value, null);
            }
            return new Branch<>(present | bit, copy);
        }
    }

    static int bit(Object key, int shift) { return 1 << (key.hashCode() >>> shift & 31); }

    public static void main(String[] args) {
        Random random = new Random(19);
        LinkedList<Trie<String, Long>> history = new LinkedList<>();
        history.push(new Branch<>(0, new Object[0]));
        long sum = 0;
        for (int commit = 0; commit < ROUNDS * 200; commit++) {
            Trie<String, Long> draft = history.peek(), old = history.get(random.nextInt(history.size()));
            for (int i = 0; i < 40; i++) {
                String key = "doc/" + random.nextInt(30_000);
                draft = draft.put(key, Objects.requireNonNullElse(draft.get(key, 0), 0L) + i, 0);
                sum = sum * 31 + Objects.hashCode(old.get(key, 0));
            }
            history.push(draft);
            if (random.nextInt(10) == 0) history.pop();
            if (history.size() > 50) history.removeLast();
        }
        System.out.println(sum);
    }
}
