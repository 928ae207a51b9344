// Differentiates, simplifies and prints formulas made of sealed records.
import java.util.*;

public class Algebra {
    static final int ROUNDS = 1900;
    static final Term ZERO = new Constant(0), ONE = new Constant(1);
    static final List<String> NAMES = List.of("x", "y", "z");

    sealed interface Term permits Constant, Variable, Sum, Product, Power {}
    record Constant(long value) implements Term {}
    record Variable(String name) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Product(Term left, Term right) implements Term {}
    record Power(Term base, int exponent) implements Term {}

    static Term derive(Term term, String name) {
        if (term instanceof Variable v) return v.name().equals(name) ? ONE : ZERO;
        if (term instanceof Sum s) return new Sum(derive(s.left(), name), derive(s.right(), name));
        if (term instanceof Product p) {
            return new Sum(new Product(derive(p.left(), name), p.right()), new Product(p.left(), derive(p.right(), name)));
        }
        if (term instanceof Power p) {
            return new Product(new Product(new Constant(p.exponent()), new Power(p.base(), p.exponent() - 1)), derive(p.base(), name));
        }
        return ZERO;
    }

    static Term simplify(Term term) {
        if (term instanceof Sum s) {
            Term a = simplify(s.left()), b = simplify(s.right());
            if (a instanceof Constant x && b instanceof Constant y) return new Constant(x.value() + y.value());
            if (a.equals(b)) return new Product(new Constant(2), a);
            return a.equals(ZERO) ? b : b.equals(ZERO) ? a : new Sum(a, b);
        }
        if (term instanceof Product p) {
            Term a = simplify(p.left()), b = simplify(p.right());
            if (a instanceof Constant x && b instanceof Constant y) return new Constant(x.value() * y.value());
            if (a.equals(ZERO) || b.equals(ZERO)) return ZERO;
            return a.equals(ONE) ? b : b.equals(ONE) ? a : a.equals(b) ? new Power(a, 2) : new Product(a, b);
        }
        if (term instanceof Power p) return p.exponent() == 1 ? simplify(p.base()) : new Power(simplify(p.base()), p.exponent());
        return term;
    }

    static String show(Term term) {
        if (term instanceof Sum s) return "(" + show(s.left()) + " + " + show(s.right()) + ")";
        if (term instanceof Product p) return show(p.left()) + "*" + show(p.right());
        if (term instanceof Power p) return "(" + show(p.base()) + ")^" + p.exponent();
        return term instanceof Variable v ? v.name() : String.valueOf(((Constant) term).value());
    }

    static Term formula(Random random, int depth) {
        if (depth == 0) return random.nextInt(3) == 0 ? new Constant(random.nextInt(9)) : new Variable(NAMES.get(random.nextInt(3)));
        return switch (random.nextInt(5)) {
            case 0 -> new Power(formula(random, depth - 1), 2 + random.nextInt(3));
            case 1, 2 -> new Sum(formula(random, depth - 1), formula(random, depth - 1));
            default -> new Product(formula(random, depth - 1), formula(random, depth - 1));
        };
    }

    public static void main(String[] args) {
        Random random = new Random(14);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Term term = formula(random, 8);
            for (String name : NAMES) {
                term = simplify(derive(term, name));
                sum = sum * 31 + show(term).hashCode();
            }
        }
        System.out.println(sum);
    }
}
