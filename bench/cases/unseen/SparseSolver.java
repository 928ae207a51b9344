// Assembles sparse matrices for heat flow in a plate, and solves them by conjugate gradients.
import java.util.*;

public class SparseSolver {
    static final int ROUNDS = 10;
    static final int SIDE = 150;

    static class Builder {
        final List<SortedMap<Integer, Double>> rows = new ArrayList<>();

        Builder(int size) { for (int i = 0; i < size; i++) rows.add(new TreeMap<>()); }

        void add(int row, int column, double value) { rows.get(row).merge(column, value, Double::sum); }

        void link(int a, int b, double conductance) {
            add(a, a, conductance);
            add(b, b, conductance);
            add(a, b, -conductance);
            add(b, a, -conductance);
        }

        Matrix build() {
            int[] starts = new int[rows.size() + 1];
            for (int i = 0; i < rows.size(); i++) starts[i + 1] = starts[i] + rows.get(i).size();
            return new Matrix(starts, rows.stream().flatMap(r -> r.keySet().stream()).mapToInt(c -> c).toArray(),
                    rows.stream().flatMap(r -> r.values().stream()).mapToDouble(v -> v).toArray());
        }
    }

    record Matrix(int[] starts, int[] columns, double[] values) {
        double[] times(double[] x) {
            double[] y = new double[x.length];
            for (int row = 0; row < y.length; row++) {
                for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += values[k] * x[columns[k]];
            }
            return y;
        }

        double[] solve(double[] b) {
            double[] x = new double[b.length], residual = b.clone(), direction = b.clone();
            for (double error = dot(b, b); error > 1e-12; ) {
                double[] q = times(direction);
                double step = error / dot(direction, q), previous = error;
                for (int i = 0; i < x.length; i++) {
                    x[i] += step * direction[i];
                    residual[i] -= step * q[i];
                }
                error = dot(residual, residual);
                for (int i = 0; i < x.length; i++) direction[i] = residual[i] + error / previous * direction[i];
            }
            return x;
        }
    }

    static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
        return sum;
    }

    public static void main(String[] args) {
        Random random = new Random(16);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Builder plate = new Builder(SIDE * SIDE);
            double[] heat = new double[SIDE * SIDE];
            for (int i = 0; i < heat.length; i++) {
                plate.add(i, i, 0.01);
                if (i % SIDE > 0) plate.link(i, i - 1, 0.5 + random.nextDouble());
                if (i >= SIDE) plate.link(i, i - SIDE, 0.5 + random.nextDouble());
                if (random.nextInt(100) == 0) heat[i] = 50;
            }
            sum = sum * 31 + Arrays.hashCode(plate.build().solve(heat));
        }
        System.out.println(sum);
    }
}
