import java.lang.invoke.*;
import java.util.function.IntUnaryOperator;

/** For Topology: each operator's result depends on which classes share a loader. */
public class Uses {
    public static class Token { public int value = 1; }

    public static class Library {
        static int hidden = 2;
        public static Token token = new Token();
        static int inPackage(int x) { return x + hidden; }
        private static int inNest(int x) { return x + 3; }
        public static Token make() { return new Token(); }
        protected int guarded() { return 4; }
        int overridable() { return 5; }
        public int callOverridable() { return overridable(); }
    }

    public sealed interface Closed permits Permitted {}

    public static class Packaged implements IntUnaryOperator {
        public int applyAsInt(int x) { return Library.inPackage(x) + Library.hidden; }
    }

    public static class Nested implements IntUnaryOperator {
        public int applyAsInt(int x) { return Library.inNest(x); }
    }

    public static class Constrained implements IntUnaryOperator {
        public int applyAsInt(int x) { return new Token().value + Library.make().value + Library.token.value; }
    }

    public static class Overriding extends Library implements IntUnaryOperator {
        @Override int overridable() { return 6; }
        public int applyAsInt(int x) { return callOverridable(); }
    }

    public static class Guarded implements IntUnaryOperator {
        public int applyAsInt(int x) { return new Library().guarded(); }
    }

    public static final class Permitted implements Closed, IntUnaryOperator {
        public int applyAsInt(int x) { return x; }
    }

    /** Defines one hidden class twice, with other class data, and in its nest unless there is the property "alone". */
    public static class Concealed implements IntUnaryOperator {
        static final IntUnaryOperator FIRST = define(Integer.getInteger("data", 7)), SECOND = define(8);

        static IntUnaryOperator define(int data) {
            try (var in = ClassLoader.getSystemResourceAsStream("Uses$Hidden.class")) {
                var options = Boolean.getBoolean("alone") ? new MethodHandles.Lookup.ClassOption[0] : new MethodHandles.Lookup.ClassOption[] {MethodHandles.Lookup.ClassOption.NESTMATE};
                return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClassWithClassData(in.readAllBytes(), data, true, options).lookupClass().getConstructor().newInstance();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }

        private static int own(int x) { return x; }
        public int applyAsInt(int x) { return FIRST.applyAsInt(x) * 3 + SECOND.applyAsInt(x); }
    }

    public static class Hidden implements IntUnaryOperator {
        static final int DATA;

        static {
            try {
                DATA = MethodHandles.classData(MethodHandles.lookup(), "_", int.class);
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }

        public int applyAsInt(int x) { return Concealed.own(x) + DATA; }
    }
}
