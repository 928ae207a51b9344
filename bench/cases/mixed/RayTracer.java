// Renders spheres over a chequered floor, with shadows and reflections.
import java.util.*;

public class RayTracer {
    static final int ROUNDS = 160;
    static final int SIZE = 160;
    static final Vec SUN = new Vec(1, 2, -1).unit();

    record Vec(double x, double y, double z) {
        Vec plus(Vec o) { return new Vec(x + o.x, y + o.y, z + o.z); }
        Vec minus(Vec o) { return new Vec(x - o.x, y - o.y, z - o.z); }
        Vec times(double k) { return new Vec(x * k, y * k, z * k); }
        double dot(Vec o) { return x * o.x + y * o.y + z * o.z; }
        Vec unit() { return times(1 / Math.sqrt(dot(this))); }
    }
    record Ray(Vec from, Vec direction) {
        Vec at(double t) { return from.plus(direction.times(t)); }
    }
    record Hit(double distance, Vec normal, Vec colour) {}
    interface Shape { Optional<Hit> hit(Ray ray); }

    record Sphere(Vec centre, double radius, Vec colour) implements Shape {
        public Optional<Hit> hit(Ray ray) {
            Vec offset = centre.minus(ray.from);
            double b = offset.dot(ray.direction), d = b * b - offset.dot(offset) + radius * radius;
            if (d < 0) return Optional.empty();
            double t = b - Math.sqrt(d);
            return t < 1e-6 ? Optional.empty() : Optional.of(new Hit(t, ray.at(t).minus(centre).unit(), colour));
        }
    }
    record Floor(double height) implements Shape {
        public Optional<Hit> hit(Ray ray) {
            double t = (height - ray.from.y) / ray.direction.y;
            if (!(t > 1e-6 && t < 1000)) return Optional.empty();
            Vec p = ray.at(t);
            double shade = ((int) (Math.floor(p.x) + Math.floor(p.z)) & 1) == 0 ? 0.9 : 0.2;
            return Optional.of(new Hit(t, new Vec(0, 1, 0), new Vec(shade, shade, shade)));
        }
    }

    static Vec trace(List<Shape> scene, Ray ray, int depth) {
        Hit nearest = null;
        for (Shape shape : scene) {
            Hit hit = shape.hit(ray).orElse(null);
            if (hit != null && (nearest == null || hit.distance < nearest.distance)) nearest = hit;
        }
        if (nearest == null) return new Vec(0.4, 0.6, 0.9);
        Vec point = ray.at(nearest.distance), normal = nearest.normal;
        Ray toSun = new Ray(point, SUN);
        boolean shaded = scene.stream().anyMatch(shape -> shape.hit(toSun).isPresent());
        Vec colour = nearest.colour.times(0.1 + (shaded ? 0 : 0.6 * Math.max(0, normal.dot(SUN))));
        if (depth == 0) return colour;
        Vec mirrored = ray.direction.minus(normal.times(2 * ray.direction.dot(normal)));
        return colour.plus(trace(scene, new Ray(point, mirrored), depth - 1).times(0.3));
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        List<Shape> scene = new ArrayList<>(List.of(new Floor(-1)));
        for (int i = 0; i < 16; i++) {
            Vec colour = new Vec(random.nextDouble(), random.nextDouble(), random.nextDouble());
            scene.add(new Sphere(new Vec(i % 4 * 2 - 3, random.nextDouble(), 5 + i / 4 * 2), 0.8, colour));
        }
        long sum = 0;
        for (int frame = 0; frame < ROUNDS; frame++) {
            Vec eye = new Vec(frame * 0.02 - 1, 1, 0);
            for (int y = 0; y < SIZE; y++) {
                for (int x = 0; x < SIZE; x++) {
                    Vec c = trace(scene, new Ray(eye, new Vec(x - SIZE / 2.0, SIZE / 2.0 - y, SIZE).unit()), 3).times(255);
                    sum = sum * 31 + ((int) c.x << 16 | (int) c.y << 8 | (int) c.z);
                }
            }
        }
        System.out.println(sum);
    }
}
