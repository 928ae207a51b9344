class Subject implements Face {
    static String spin() { return "new loop"; }
    static int step() { return 200_000; }
    static java.util.function.Supplier<String> lambda() { return () -> "lambda 2"; }
    static synchronized String fixed(long a, int b, int c, int d, int e, int f, int g, int h, @Tag(text = "parameter", number = 3) String i) { return i + " 2"; }
    public @Use("two") String last() { return "last 2"; }
    @Tag(text = "two", number = 2, more = {String.class, int.class}, state = Thread.State.NEW) public String virtual() { return "virtual 2"; }
    @Tag(text = "field two", number = 2) int field;
}

interface Face {
    default String inherited() { return "default 2"; }
    String virtual();
}

class Super extends Exception { }
final class Modifiers { }
class Fields { int b, a; }
class Added { void m() { } }
class Deleted { }
class MethodModifiers { synchronized void m() { } }
class Nest { static class Mate { } }
