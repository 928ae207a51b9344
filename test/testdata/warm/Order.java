import java.io.IOException;

/** Reports each request to a loader, and each static initializer, around hot code that inlines those classes. */
public class Order extends ClassLoader {
    Order() { super(null); }

    @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        System.err.println("load " + name);
        if (name.startsWith("java.")) return super.loadClass(name, resolve);
        try (var in = getSystemResourceAsStream(name + ".class")) {
            if (name.equals(System.getProperty("refuse"))) throw new IOException();
            byte[] bytes = in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length, Order.class.getProtectionDomain());
        } catch (IOException e) {
            throw new ClassNotFoundException(name);
        }
    }

    public static void main(String[] args) throws Exception {
        ((Runnable) new Order().loadClass("Order$Program").getConstructor().newInstance()).run();
    }

    public static class Program implements Runnable {
        static int begin(String name) {
            System.err.println("initialize ".concat(name));
            if (name.equals(System.getProperty("fail"))) throw new IllegalStateException();
            return name.length();
        }

        static int step(char which, int x) {
            try {
                return which == 'a' ? First.twice(x) : which == 'b' ? new Second().size + x : Third.VALUE + ((Shape) new Square()).sides();
            } catch (LinkageError e) {
                return e.getClass().getName().length();
            }
        }

        public void run() {
            for (char which : System.getProperty("order").toCharArray()) {
                int sum = 0;
                for (int i = 0; i < 20_000; i++) sum += step(which, i);
                System.err.println(sum);
            }
        }
    }
}

class First { static { Order.Program.begin("First"); } static int twice(int x) { return 2 * x; } }
class Origin { static { Order.Program.begin("Origin"); } }
class Second extends Origin { static { Order.Program.begin("Second"); } int size = 2; }
class Third { static final int VALUE = Order.Program.begin("Third"); }
interface Shape { int MARK = Order.Program.begin("Shape"); default int sides() { return 4; } }
class Square implements Shape { static { Order.Program.begin("Square"); } }
