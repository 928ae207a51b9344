import java.nio.file.Files;
import java.nio.file.Path;

public class Spawn {
    public static void main(String[] args) throws Exception {
        Path home = Path.of(System.getProperty("java.home"));
        System.out.println("java.home is the folder: " + Files.isSameFile(home, Path.of(args[0])));
        String vm = System.getProperty("java.vm.name");
        if (args.length > 1) {
            System.out.println("the child has the same VM: " + vm.equals(args[1]));
        } else {
            new ProcessBuilder(home.resolve("bin/java").toString(), "-cp", "classes", "Spawn", args[0], vm).inheritIO().start().waitFor();
        }
    }
}

class home {
    public static void main(String[] args) {
        System.out.println("home " + String.join(" ", args));
    }
}
