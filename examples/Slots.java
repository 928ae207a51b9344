/** A long takes two slots, and a variable gives up its slot where its block ends. */
public class Slots {
    static long measure(long big) {
        {
            int small = 7;
            big += small;
        }
        String word = "slot";
        return big + word.length();
    }

    public static void main(String[] args) {
        System.out.println(measure(5_000_000_000L));
    }
}
