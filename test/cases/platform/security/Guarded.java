import java.lang.invoke.*;
import java.security.*;

@SuppressWarnings("removal")
public class Guarded {
    public static class Manager extends SecurityManager {
        public void checkPackageAccess(String name) {
            if (name.startsWith("java.sql")) throw new SecurityException("no databases");
            super.checkPackageAccess(name);
        }
    }

    static class Heir extends secret.Secret { }

    interface Attempt { Object run() throws Throwable; }

    static void attempt(String what, Attempt attempt) {
        Object result;
        try { result = attempt.run(); } catch (Throwable e) { result = e; }
        System.out.println(what + ": " + result);
    }

    static int refusals(Attempt attempt) throws Throwable {
        int n = 0;
        for (int i = 0; i < 3000; i++) {
            try { attempt.run(); } catch (SecurityException e) { n++; }
        }
        return n;
    }

    public static void main(String[] args) {
        attempt("granted", () -> System.getProperty("open", "read"));
        attempt("not granted", () -> System.getProperty("closed"));
        attempt("file", () -> new java.io.FileInputStream("policy"));
        attempt("exit", () -> { System.setSecurityManager(null); return "removed"; });
        attempt("through the library", () -> Library.plain());
        attempt("privileged", () -> Library.privileged());
        attempt("reflected", () -> Library.class.getMethod("privileged").invoke(null));
        attempt("own context", () -> Library.within(AccessController.getContext()));
        attempt("the library's context", () -> Library.within(Library.context()));
        attempt("borrowed context", () -> AccessController.doPrivileged((PrivilegedAction<String>) Library::plain, Library.context()));
        attempt("limited to it", () -> Library.limited("closed"));
        attempt("limited to another", () -> Library.limited("other"));
        attempt("called back", () -> Library.callBack(() -> Library.plain()));
        attempt("method reference", () -> Library.callBack(Library::plain));
        attempt("inherited", () -> Library.onThread(false));
        attempt("inherited from privileged", () -> Library.onThread(true));
        attempt("hot, allowed", () -> refusals(() -> Library.within(Library.context())));
        attempt("hot, refused", () -> refusals(() -> Library.within(AccessController.getContext())));

        attempt("the library's package", () -> Library.reveal());
        for (int i = 0; i < 2; i++) attempt("call", () -> secret.Secret.text());
        attempt("array", () -> new secret.Secret[0][0].length);
        attempt("superclass", () -> new Heir().getClass());
        attempt("forName", () -> Class.forName("secret.Secret"));
        attempt("method type", () -> { java.util.function.Function<secret.Secret, String> f = Object::toString; return "linked"; });
        attempt("parameter", () -> Takes.class.getDeclaredMethods().length);
        attempt("field", () -> Takes.class.getDeclaredFields().length);
        attempt("unsafe", () -> sun.misc.Unsafe.class);
        attempt("the manager's own rule", () -> java.sql.Date.class);
    }

    static class Takes {
        secret.Secret field;
        void take(secret.Secret s) { }
    }
}
