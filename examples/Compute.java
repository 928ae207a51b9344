/** Two frames: main makes an object, and calls its compute. */
public class Compute {
    int compute() {
        int a = 1;
        int b = 2;
        int c = (a + b) * 10;
        return c;
    }

    public static void main(String[] args) {
        Compute math = new Compute();
        int result = math.compute();
        System.out.println(result);
    }
}
