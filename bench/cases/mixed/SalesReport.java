// Reads orders from CSV, rejects bad rows by exception, and reports taxed totals with BigDecimal.
import java.io.*;
import java.math.*;
import java.util.*;

public class SalesReport {
    static final int ROUNDS = 200;

    enum Region {
        NORTH("0.25"), SOUTH("0.21"), EAST("0.075"), WEST("0.0825");

        final BigDecimal tax;

        Region(String tax) { this.tax = new BigDecimal(tax); }
    }

    record Order(Region region, String customer, int quantity, BigDecimal price) {
        Order {
            if (quantity <= 0) throw new IllegalArgumentException("quantity " + quantity);
        }

        BigDecimal total() {
            return price.multiply(BigDecimal.valueOf(quantity)).multiply(BigDecimal.ONE.add(region.tax)).setScale(2, RoundingMode.HALF_EVEN);
        }
    }

    static List<String> fields(String line) {
        List<String> fields = new ArrayList<>();
        StringBuilder field = new StringBuilder();
        boolean quoted = false;
        for (char c : line.toCharArray()) {
            if (c == '"') {
                quoted = !quoted;
            } else if (c == ',' && !quoted) {
                fields.add(field.toString().trim());
                field.setLength(0);
            } else {
                field.append(c);
            }
        }
        fields.add(field.toString().trim());
        return fields;
    }

    static String export(Random random) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        for (int i = 0; i < 5000; i++) {
            out.println(Region.values()[random.nextInt(4)].name().toLowerCase(Locale.ROOT) + ",\"Shop " + random.nextInt(200) + ", Ltd\", "
                    + random.nextInt(60) + "," + (i % 97 == 0 ? "n/a" : BigDecimal.valueOf(random.nextInt(99_999), 2)));
        }
        return text.toString();
    }

    public static void main(String[] args) throws IOException {
        Random random = new Random(7);
        long sum = 0, rejected = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Map<Region, Map<String, BigDecimal>> totals = new EnumMap<>(Region.class);
            try (BufferedReader in = new BufferedReader(new StringReader(export(random)))) {
                for (String line; (line = in.readLine()) != null; ) {
                    List<String> f = fields(line);
                    try {
                        Order order = new Order(Region.valueOf(f.get(0).toUpperCase(Locale.ROOT)), f.get(1), Integer.parseInt(f.get(2)), new BigDecimal(f.get(3)));
                        totals.computeIfAbsent(order.region(), k -> new TreeMap<>()).merge(order.customer(), order.total(), BigDecimal::add);
                    } catch (IllegalArgumentException e) {
                        rejected++;
                    }
                }
            }
            for (Map<String, BigDecimal> customers : totals.values()) {
                BigDecimal all = customers.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
                for (BigDecimal total : customers.values()) sum = sum * 31 + total.divide(all, MathContext.DECIMAL64).toPlainString().hashCode();
            }
        }
        System.out.println(sum + " " + rejected);
    }
}
