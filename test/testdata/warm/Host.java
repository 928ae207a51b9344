import java.io.IOException;
import java.net.*;
import java.nio.file.*;

/** Runs a Runnable from a jar or a folder, with a loader of its own. The loader "bytes" doesn't say where they are from. */
public class Host {
    public static void main(String[] args) throws Exception {
        Path place = Path.of(args[1]);
        if (Boolean.getBoolean("unpack")) Files.write(place, Files.readAllBytes(place));
        ClassLoader loader = args[0].equals("url") ? new URLClassLoader(new URL[] {place.toUri().toURL()}, null) : new ClassLoader(null) {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
                try {
                    byte[] bytes = Files.readAllBytes(place.resolve(name + ".class"));
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name);
                }
            }
        };
        ((Runnable) loader.loadClass(args[2]).getConstructor().newInstance()).run();
    }
}
