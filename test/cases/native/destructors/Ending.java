public class Ending {
    public static void main(String[] args) {
        System.loadLibrary("base");
        System.loadLibrary("top");
        if (args[0].equals("exit")) System.exit(3);
        if (args[0].equals("halt")) Runtime.getRuntime().halt(4);
    }
}
