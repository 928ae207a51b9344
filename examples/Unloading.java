import java.io.InputStream;
import java.lang.ref.WeakReference;

/** A class is unloaded once nothing reaches an instance of it, its Class object or its loader. */
public class Unloading {
    public static class Plugin {}

    static class PluginLoader extends ClassLoader {
        Class<?> define() throws Exception {
            try (InputStream in = Unloading.class.getResourceAsStream("Unloading$Plugin.class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(null, bytes, 0, bytes.length);
            }
        }
    }

    static Object kept;

    static WeakReference<Class<?>> loadAndKeep(String what) throws Exception {
        PluginLoader loader = new PluginLoader();
        Class<?> plugin = loader.define();
        kept = switch (what) {
            case "an instance" -> plugin.getConstructor().newInstance();
            case "the Class object" -> plugin;
            case "the loader" -> loader;
            default -> null;
        };
        return new WeakReference<>(plugin);
    }

    public static void main(String[] args) throws Exception {
        for (String what : new String[] {"an instance", "the Class object", "the loader", "nothing"}) {
            WeakReference<Class<?>> watcher = loadAndKeep(what);
            System.gc();
            System.out.println("keeping " + what + ", unloaded: " + watcher.refersTo(null));
        }
    }
}
