import java.io.InputStream;

/** A loader that has a java.lang.String of its own is never asked for it, and may not define it either. */
public class Delegation extends ClassLoader {
    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        System.out.println("my loader is asked for " + name);
        throw new ClassNotFoundException(name);
    }

    void load(String name) {
        try {
            ClassLoader definer = loadClass(name).getClassLoader();
            System.out.println(name + " comes from " + (definer == null ? "bootstrap" : definer.getName()));
        } catch (ClassNotFoundException e) {
            System.out.println(name + " is nowhere");
        }
    }

    public static void main(String[] args) throws Exception {
        Delegation mine = new Delegation();
        mine.load("java.lang.String");
        mine.load("java.sql.Date");
        mine.load("Delegation");
        mine.load("Missing");
        try (InputStream in = String.class.getResourceAsStream("String.class")) {
            byte[] copy = in.readAllBytes();
            mine.defineClass("java.lang.String", copy, 0, copy.length);
        } catch (SecurityException e) {
            System.out.println(e.getMessage());
        }
    }
}
