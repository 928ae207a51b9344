import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.ZoneId;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

/** Shows what hot code sees of the process, or with an argument its random numbers. */
public class Surroundings {
    static final String PROPERTY = System.getProperty("word"), VARIABLE = System.getenv("WORD");
    static final Path FOLDER = Path.of("").toAbsolutePath().getFileName();
    static final Locale LOCALE = Locale.getDefault();
    static final ZoneId ZONE = ZoneId.systemDefault();
    static final int PROCESSORS = Runtime.getRuntime().availableProcessors();
    static final long SEED = new Random().nextLong();

    static Object step(int i) {
        return switch (i % 9) {
            case 0 -> PROPERTY;
            case 1 -> VARIABLE;
            case 2 -> FOLDER;
            case 3 -> LOCALE;
            case 4 -> ZONE;
            case 5 -> PROCESSORS;
            case 6 -> ForkJoinPool.getCommonPoolParallelism();
            case 7 -> "i".toUpperCase().codePointAt(0);
            default -> SEED;
        };
    }

    public static void main(String[] args) {
        Object[] seen = new Object[9];
        for (int i = 0; i < 50_000; i++) seen[i % 9] = step(i);
        List<?> shown = args.length == 0 ? Arrays.asList(seen).subList(0, 8) : List.of(seen[8], Math.random(), ThreadLocalRandom.current().nextLong(),
            new SplittableRandom().nextLong(), new SecureRandom().nextLong(), UUID.randomUUID());
        shown.forEach(System.err::println);
    }
}
