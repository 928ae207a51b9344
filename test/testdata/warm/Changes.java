import java.util.function.IntUnaryOperator;

/**
 * Hot code that inlines the classes whose names end in _0. A test puts a class with another digit in the place of one.
 * No number here is above 5, so the cache keeps this code even if it takes the classes for generated ones.
 */
public class Changes implements Runnable {
    static final IntUnaryOperator LAMBDA = x -> Part_0.scale(x) + 1;

    public static void main(String[] args) { new Changes().run(); }

    public void run() {
        try {
            System.err.println(Changes.class.getName() + " " + total(Integer.getInteger("calls"), new Child(), new Point_0(), new Kin_0()));
        } catch (LinkageError e) {
            System.err.println(e.getClass().getName());
        }
    }

    static int total(int calls, Child child, Point_0 point, Elder kin) {
        int sum = 0;
        for (int i = 0; i < calls; i++) sum = sum * 3 + step(i, child, point, kin);
        return sum;
    }

    static int step(int i, Child child, Point_0 point, Elder kin) {
        point.x += i;
        child.own ^= point.y;
        return Part_0.scale(i) + LAMBDA.applyAsInt(point.x) + child.size() + point.product() + kin.age() + Vet.widen(new Cat_0()).legs();
    }
}

class Part_0 { static int scale(int x) { return x * 2; } }
class Part_1 { static int scale(int x) { return x * 3; } }
class Part_2 { private static int scale(int x) { return x * 2; } }
class Part_3 { int scale(int x) { return x * 2; } }
class Part_4 { static int other(int x) { return x * 2; } }

class Base_0 { int base = 1; int weight() { return base; } int size() { return 0; } }
class Base_1 { long first = 4; int base = 2, last = 5; int extra() { return last; } int size() { return 0; } int weight() { return base + extra(); } }
class Base_2 { int weight() { return 1; } final int size() { return 0; } }
class Child extends Base_0 { int own = 3; @Override int size() { return own + weight(); } }

class Point_0 { int x = 1, y = 2; int product() { return x * y; } }
class Point_1 { long w = 5; int z = 3, y = 2, x = 1; int product() { return x * y + z + (int) w; } }

class Elder { int age() { return 5; } }
class Kin_0 extends Elder {}
class Kin_1 extends Elder { @Override int age() { return 4; } }

class Animal { int legs() { return 4; } }
class Cat_0 extends Animal {}
class Cat_1 {}
class Vet { static Animal widen(Cat_0 cat) { return cat; } }
