import java.security.*;
import java.util.PropertyPermission;
import java.util.concurrent.*;

/** Code that the policy allows everything. */
@SuppressWarnings("removal")
public class Library {
    static final PrivilegedAction<String> READ = () -> System.getProperty("closed", "read");

    public static String plain() { return READ.run(); }
    public static String privileged() { return AccessController.doPrivileged(READ); }
    public static String within(AccessControlContext context) { return AccessController.doPrivileged(READ, context); }
    public static String limited(String name) { return AccessController.doPrivileged(READ, null, new PropertyPermission(name, "read")); }
    public static String callBack(PrivilegedAction<String> action) { return AccessController.doPrivileged(action); }
    public static AccessControlContext context() { return AccessController.doPrivileged((PrivilegedAction<AccessControlContext>) AccessController::getContext); }
    public static String reveal() { return secret.Secret.text(); }

    public static String onThread(boolean privileged) throws Exception {
        FutureTask<String> task = new FutureTask<>(Library::plain);
        PrivilegedAction<Thread> make = () -> new Thread(task);
        (privileged ? AccessController.doPrivileged(make) : make.run()).start();
        return task.get();
    }
}
