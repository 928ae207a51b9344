# Very large methods: one just under the size at which HotSpot stops compiling, and one near the class file's limit.
# run: -Dlines=300
# run: -Dlines=2500

prepare() {
    for lines in 300 2500; do
        echo "class Large$lines { static int mix(int x, int[] t) {"
        for ((i = 0; i < lines; i++)); do echo "x = x * $((2 * i + 3)) + (x >>> $((i % 13 + 1))) ^ t[x & 63];"; done
        echo "return x; } }"
    done >Large.java
    cat >>Large.java <<'JAVA'
public class Large {
    public static void main(String[] args) {
        int lines = Integer.getInteger("lines"), x = 1;
        int[] table = new java.util.Random(1).ints(64).toArray();
        for (int i = 0; i < 60_000_000 / lines; i++) x = lines == 300 ? Large300.mix(x, table) : Large2500.mix(x, table);
        System.out.println(x);
    }
}
JAVA
    "$JDK/bin/javac" -d . Large.java
}

run() {
    "${JAVA[@]}" -cp "$BUILT" Large
}
