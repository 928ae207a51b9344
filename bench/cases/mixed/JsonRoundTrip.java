// Prints nested documents as JSON, parses them back and sums what they hold.
import java.util.*;

public class JsonRoundTrip {
    static final int ROUNDS = 220;
    private final String text;
    private int at;

    JsonRoundTrip(String text) { this.text = text; }

    Object value() {
        if (eat('{')) {
            Map<String, Object> map = new LinkedHashMap<>();
            while (!eat('}')) {
                String key = (String) value();
                if (!eat(':')) throw new IllegalArgumentException("no colon at " + at);
                map.put(key, value());
                eat(',');
            }
            return map;
        }
        if (eat('[')) {
            List<Object> list = new ArrayList<>();
            while (!eat(']')) {
                list.add(value());
                eat(',');
            }
            return list;
        }
        if (eat('"')) {
            StringBuilder out = new StringBuilder();
            for (char c; (c = text.charAt(at++)) != '"'; ) out.append(c == '\\' ? text.charAt(at++) : c);
            return out.toString();
        }
        int start = at;
        while (",]} ".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
        if (word.contains(".")) return Double.valueOf(word);
        return Long.valueOf(word);
    }

    boolean eat(char c) {
        while (Character.isWhitespace(text.charAt(at))) at++;
        if (text.charAt(at) != c) return false;
        at++;
        return true;
    }

    static StringBuilder print(Object value, StringBuilder out) {
        if (value instanceof Map<?, ?> map) {
            out.append('{');
            String separator = "";
            for (var entry : map.entrySet()) {
                print(entry.getKey(), out.append(separator)).append(": ");
                print(entry.getValue(), out);
                separator = ", ";
            }
            return out.append('}');
        }
        if (value instanceof List<?> list) {
            out.append('[');
            for (int i = 0; i < list.size(); i++) print(list.get(i), i > 0 ? out.append(", ") : out);
            return out.append(']');
        }
        if (value instanceof String s) return out.append('"').append(s.replace("\"", "\\\"")).append('"');
        return out.append(value);
    }

    static Map<String, Object> category(Random random, int depth) {
        Map<String, Object> map = new LinkedHashMap<>();
        map.put("id", (long) random.nextInt(1_000_000));
        map.put("title", "The \"" + Integer.toString(random.nextInt(), 36) + "\" range");
        map.put("price", random.nextInt(40_000) / 4.0);
        map.put("active", random.nextBoolean());
        List<Object> children = new ArrayList<>();
        for (int i = depth == 0 ? 0 : 2 + random.nextInt(4); i > 0; i--) children.add(category(random, depth - 1));
        map.put("children", children);
        return map;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Object document = category(random, 6);
            String json = print(document, new StringBuilder()).toString();
            Object parsed = new JsonRoundTrip(json).value();
            if (!parsed.equals(document)) throw new AssertionError(json);
            sum = sum * 31 + parsed.hashCode() + json.length();
        }
        System.out.println(sum);
    }
}
