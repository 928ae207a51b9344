class Subject implements Face {
    @Tag(text = "field one", number = 1) int field;
    @Tag(text = "one", number = 1) public String virtual() { return "virtual 1"; }
    public @Use("one") String last() { return "last 1"; }
    static synchronized String fixed(long a, int b, int c, int d, int e, int f, int g, int h, String i) { return i + " 1"; }
    static java.util.function.Supplier<String> lambda() { return () -> "lambda 1"; }
    static int step() { return 1; }
    static String spin() { Api.spinning = true; while (step() == 1) { } return "left the old loop"; }
}

interface Face {
    String virtual();
    default String inherited() { return "default 1"; }
}

class Super { }
class Modifiers { }
class Fields { int a, b; }
class Added { }
class Deleted { void m() { } }
class MethodModifiers { void m() { } }
class Nest { }
