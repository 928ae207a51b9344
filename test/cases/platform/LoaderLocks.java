/** The VM holds the monitor of a loader that is not parallel capable while that loader defines a class. */
public class LoaderLocks {
    static class Parent { }
    static class Child extends Parent { }

    static class Serial extends ClassLoader {
        Serial() { super(null); }

        Class<?> define(String name) throws ClassNotFoundException {
            try (var in = LoaderLocks.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException { return name.startsWith("java.") ? super.loadClass(name) : define(name); }
    }

    public static void main(String[] args) throws Exception {
        Serial loader = new Serial();
        loader.define("LoaderLocks$Parent"); // so that defining the child asks the loader for nothing
        Thread definer = new Thread(() -> { try { loader.define("LoaderLocks$Child"); } catch (ClassNotFoundException e) { throw new AssertionError(e); } });
        synchronized (loader) {
            definer.start();
            while (definer.isAlive() && definer.getState() != Thread.State.BLOCKED) Thread.yield();
            System.out.println(definer.getState());
        }
        definer.join();
    }
}
