/** Literals share one object for each text, and intern finds that object or becomes it. */
public class Intern {
    public static void main(String[] args) {
        String literal = "kopi";
        String built = new StringBuilder("ko").append("pi").toString();
        System.out.println("built == literal: " + (built == literal));
        System.out.println("built.intern() == literal: " + (built.intern() == literal));

        String fresh = new StringBuilder("kopi ").append("tubruk").toString();
        System.out.println("fresh.intern() == fresh: " + (fresh.intern() == fresh));
    }
}
