/** The steps of new: initialize the class, clear some memory, and only then run the constructors. */
public class Creation {
    abstract static class Shape {
        Shape() {
            System.out.println("Shape() sees " + this);
        }
    }

    static class Square extends Shape {
        static {
            System.out.println("Square is initialized");
        }

        int side = 3;

        Square() {
            System.out.println("Square() sees " + this);
        }

        @Override
        public String toString() {
            return "side " + side;
        }
    }

    public static void main(String[] args) {
        Shape first = new Square();
        Shape second = new Square();
    }
}
