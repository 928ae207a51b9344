// The incubating Vector API computes the same whatever size the VM prefers.
// javac: --add-modules jdk.incubator.vector
// run: --add-modules jdk.incubator.vector
import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.*;

public class Vectors {
    public static void main(String[] args) {
        int[] numbers = IntStream.rangeClosed(1, 37).toArray();
        VectorSpecies<Integer> species = IntVector.SPECIES_PREFERRED;
        int squares = 0;
        for (int i = 0; i < numbers.length; i += species.length()) {
            IntVector v = IntVector.fromArray(species, numbers, i, species.indexInRange(i, numbers.length));
            squares += v.mul(v).reduceLanes(VectorOperators.ADD);
        }
        System.out.println(squares);
        DoubleVector angles = DoubleVector.fromArray(DoubleVector.SPECIES_256, new double[] {0, 0.5, 1, 2}, 0);
        Arrays.stream(angles.lanewise(VectorOperators.SIN).toArray()).forEach(sine -> System.out.println((float) sine));
    }
}
