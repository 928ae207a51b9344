package lib0000;

public class Part {
    public static class A extends Part {}

    public static class B extends A {}

    public static class C extends B {}

    public static class D extends C {
        @Override
        public String toString() {
            return "lib0000";
        }
    }
}
