package secret;

public class Secret {
    public static String text() { return "revealed"; }
}
