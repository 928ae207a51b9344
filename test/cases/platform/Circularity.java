// A class that is its own supertype is refused without asking its loader, which may know no class by name.
import java.nio.charset.StandardCharsets;

public class Circularity {
    static class Parent {}
    interface Marker {}
    static class Child1 extends Parent {}
    static class Child2 implements Marker {}

    public static void main(String[] args) throws Exception {
        for (String[] pair : new String[][] {{"Child1", "Parent"}, {"Child2", "Marker"}}) {
            byte[] file = Circularity.class.getResourceAsStream("Circularity$" + pair[0] + ".class").readAllBytes();
            byte[] circular = new String(file, StandardCharsets.ISO_8859_1).replace(pair[1], pair[0]).getBytes(StandardCharsets.ISO_8859_1);
            try {
                new ClassLoader(null) {{ defineClass(null, circular, 0, circular.length); }};
            } catch (LinkageError e) {
                System.out.println(e);
            }
        }
    }
}
