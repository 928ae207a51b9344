import java.io.IOException;

/** No other thread can reach this StringBuffer, so its synchronized methods need no lock. */
public class LocalBuffer {
    static String join(String a, String b) {
        StringBuffer buffer = new StringBuffer();
        buffer.append(a);
        buffer.append(b);
        return buffer.toString();
    }

    public static void main(String[] args) throws IOException {
        long length = 0;
        for (int i = 0; i < 5_000_000; i++) {
            length += join("kopi ", "susu").length();
        }
        System.out.println(length + " characters. Press Enter to end.");
        System.in.read();
    }
}
