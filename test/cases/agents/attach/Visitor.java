import java.lang.instrument.Instrumentation;

public class Visitor {
    public static void agentmain(String options, Instrumentation tool) {
        if ("fail".equals(options)) throw new IllegalStateException();
        System.setProperty("visited", options + " on " + Thread.currentThread().getName() + " " + tool.isRetransformClassesSupported());
    }
}
