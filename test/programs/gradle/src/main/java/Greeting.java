public class Greeting {
    public static void main(String[] args) {
        System.out.println("built and run");
    }
}
