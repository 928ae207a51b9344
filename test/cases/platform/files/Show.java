import java.io.InputStream;
import java.util.List;

public class Show {
    public static void main(String[] args) throws Exception {
        String text = System.getProperty("p") + " " + List.of(args);
        try (InputStream in = Show.class.getResourceAsStream("/note")) {
            text += in == null ? "" : " " + new String(in.readAllBytes());
        }
        for (char c : text.toCharArray()) System.out.print(c < 128 ? String.valueOf(c) : "<" + Integer.toHexString(c) + ">");
        System.out.println(Show.class.getSigners() == null ? "" : " signed");
    }
}
