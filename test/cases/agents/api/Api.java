import java.lang.annotation.*;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.function.Supplier;
import java.util.jar.JarFile;

public class Api implements ClassFileTransformer {
    static Instrumentation tool;
    static Path built;
    static String layer = "<2>";
    static volatile boolean spinning;
    static volatile int installed;

    public static void premain(String options, Instrumentation instrumentation) {
        System.out.println("api: '" + options + "'");
        tool = instrumentation;
    }

    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> existing, ProtectionDomain domain, byte[] b) {
        if ("Layered".equals(name)) return Plain.replace(b, "<1>", layer);
        if ("Untouched".equals(name)) throw new IllegalStateException();
        if (!"java/util/logging/ErrorManager".equals(name)) return null;
        System.out.println("transforming in " + module);
        return Plain.replace(b, "java.util.logging.ErrorManager: ", "Java.util.logging.ErrorManager: ");
    }

    public static void main(String[] args) throws Throwable {
        built = Path.of(args[0]);
        Api transformer = new Api();
        tool.addTransformer(transformer, true);
        layers();
        searchPaths();
        prefixes(transformer);
        versions();
        race();
        refusals();
        queries();
    }

    static void layers() throws Exception {
        System.out.println(Layered.text() + " " + new Untouched().getClass());
        layer = "<3>";
        tool.retransformClasses(Layered.class);
        System.out.println(Layered.text());
        Module logging = ModuleLayer.boot().findModule("java.logging").get(), own = Api.class.getModule();
        System.out.println("reads the agent: " + logging.canRead(own));
        Class.forName("java.util.logging.ErrorManager");
        System.out.println("reads the agent: " + logging.canRead(own));
    }

    static void searchPaths() throws Exception {
        tool.appendToBootstrapClassLoaderSearch(new JarFile(built.resolve("boot.jar").toFile()));
        tool.appendToSystemClassLoaderSearch(new JarFile(built.resolve("system.jar").toFile()));
        for (String name : List.of("FromManifest", "OnBoot", "OnSystem")) System.out.println(name + " on boot: " + (Class.forName(name).getClassLoader() == null));
        System.out.println("resource: " + (ClassLoader.getSystemResource("resource.txt") != null));
    }

    static void prefixes(Api transformer) {
        tool.setNativeMethodPrefix(transformer, "wrapped_");
        System.loadLibrary("wrapped");
        Wrapped.register();
        System.out.println("wrapped: " + Wrapped.named() + " " + Wrapped.registered());
    }

    static ClassDefinition second(Class<?> c) throws Exception { return new ClassDefinition(c, Files.readAllBytes(built.resolve("v2/" + c.getName() + ".class"))); }

    static class Child extends Subject { public String last() { return "child of " + super.last(); } }

    static String calls(Subject s, MethodHandle handle, Method method, Supplier<String> lambda) throws Throwable {
        String text = null;
        for (int i = 0; i < 3000; i++) {
            text = String.join(", ", s.virtual(), ((Face) s).virtual(), s.inherited(), s.last(), Subject.fixed(1, 2, 3, 4, 5, 6, 7, 8, "static"),
                (String) handle.invokeExact(s), (String) method.invoke(s), lambda.get());
        }
        return text;
    }

    static void versions() throws Throwable {
        Subject s = new Child();
        MethodHandle handle = MethodHandles.lookup().findVirtual(Subject.class, "virtual", MethodType.methodType(String.class));
        Method method = Child.class.getMethod("virtual");
        Field field = Subject.class.getDeclaredField("field");
        Supplier<String> lambda = Subject.lambda();
        System.out.println(calls(s, handle, method, lambda));
        Thread spinner = new Thread(() -> System.out.println(Subject.spin()));
        spinner.start();
        while (!spinning) Thread.sleep(10);
        tool.redefineClasses(second(Subject.class), second(Face.class));
        spinner.join();
        System.out.println(calls(s, handle, method, lambda));
        System.out.println("found before: " + describe(method) + ", " + describe(field));
        System.out.println("found after: " + describe(Child.class.getMethod("virtual")) + ", " + describe(Subject.class.getDeclaredField("field")));
        System.out.println(Subject.class.getMethod("last").getAnnotatedReturnType());
        for (Method m : Subject.class.getDeclaredMethods()) if (m.getName().equals("fixed")) System.out.println(describe(m.getParameters()[8]));
    }

    /** Once redefineClasses has returned, no thread's next call may reach the old code. */
    static void race() throws Exception {
        byte[] first = ClassLoader.getSystemResourceAsStream("Counter.class").readAllBytes();
        Thread caller = new Thread(() -> {
            for (int least = 0; least < 100; ) {
                least = installed;
                if (Counter.version() < least) System.out.println("ran an old version");
            }
        });
        caller.start();
        for (char version = 7; version <= 100; version++) {
            tool.redefineClasses(new ClassDefinition(Counter.class, Plain.replace(first, "\u0010\u0006\u00ac", "\u0010" + version + "\u00ac")));
            installed = version;
        }
        caller.join();
        System.out.println("version " + Counter.version());
    }

    static String describe(AnnotatedElement element) {
        Tag tag = element.getAnnotation(Tag.class);
        return tag.text() + " " + tag.number() + " " + Arrays.toString(tag.more()) + " " + tag.state();
    }

    static void refuse(ClassDefinition... definitions) {
        try { tool.redefineClasses(definitions); System.out.println("accepted"); } catch (Throwable e) { System.out.println(e); }
    }

    static void refusals() throws Exception {
        for (Class<?> c : List.of(Super.class, Modifiers.class, Fields.class, Added.class, Deleted.class, MethodModifiers.class, Nest.class)) refuse(second(c));
        byte[] bytes = ClassLoader.getSystemResourceAsStream("Untouched.class").readAllBytes(), future = bytes.clone();
        future[7] = 120;
        refuse(new ClassDefinition(Untouched.class, future));
        refuse(new ClassDefinition(Untouched.class, new byte[0]));
        refuse(new ClassDefinition(Untouched.class, Plain.replace(bytes, "\u0010\u0063\u00ac", "\u0010\u0063\u00b0"))); // areturn of an int
        refuse(new ClassDefinition(Added.class, bytes));
        refuse(new ClassDefinition(Untouched.class, Plain.replace(bytes, "\u0010\u0063", "\u0010\u0001")), second(Added.class));
        System.out.println("all or none: " + Untouched.number());
        for (Class<?> c : List.of(int[].class, Subject.lambda().getClass())) refuse(new ClassDefinition(c, bytes));
    }

    static void queries() throws Exception {
        List<Class<?>> all = Arrays.asList(tool.getAllLoadedClasses());
        List<Class<?>> app = Arrays.asList(tool.getInitiatedClasses(Api.class.getClassLoader())), boot = Arrays.asList(tool.getInitiatedClasses(null));
        for (Class<?> c : List.of(Api.class, String.class, String[].class, int[].class, int.class, Subject.lambda().getClass())) {
            System.out.println(all.contains(c) + " " + app.contains(c) + " " + boot.contains(c) + " " + tool.isModifiableClass(c));
        }
        System.out.println(tool.getObjectSize(new long[100]) - tool.getObjectSize(new long[0]));
        tool.retransformClasses(all.stream().filter(c -> c.getName().matches("java\\.lang\\.[A-Z]\\w*")).toArray(Class<?>[]::new));
        System.out.println("java.lang is retransformed: " + new StringBuilder("ok").reverse());
    }
}

@Retention(RetentionPolicy.RUNTIME)
@interface Tag { String text(); long number(); Class<?>[] more() default {}; Thread.State state() default Thread.State.RUNNABLE; }

@Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE)
@interface Use { String value(); }

class Layered { static String text() { return "<0>"; } }

class Counter { static int version() { return 6; } }

class Untouched { static int number() { return 99; } }

/** As an agent leaves a class whose native methods it has wrapped. */
class Wrapped {
    static native void register();
    static native int wrapped_named();
    static native int wrapped_registered();
    static int named() { return 10 + wrapped_named(); }
    static int registered() { return 10 + wrapped_registered(); }
}
