// Computes live variables of random flow graphs with bit sets, then colours their interference graphs.
import java.util.*;

public class Liveness {
    static final int ROUNDS = 140;
    static final int VARIABLES = 600, BLOCKS = 400;

    record Statement(int target, int[] sources) {}

    static class Block {
        final List<Statement> statements = new ArrayList<>();
        final List<Block> successors = new ArrayList<>(), predecessors = new ArrayList<>();
        BitSet in = new BitSet();

        BitSet walkBack(BitSet[] conflicts) {
            BitSet live = new BitSet();
            successors.forEach(next -> live.or(next.in));
            for (ListIterator<Statement> it = statements.listIterator(statements.size()); it.hasPrevious(); ) {
                Statement s = it.previous();
                live.clear(s.target());
                if (conflicts != null) {
                    conflicts[s.target()].or(live);
                    for (int v = live.nextSetBit(0); v >= 0; v = live.nextSetBit(v + 1)) conflicts[v].set(s.target());
                }
                for (int source : s.sources()) live.set(source);
            }
            return live;
        }
    }

    static List<Block> function(Random random) {
        List<Block> blocks = new ArrayList<>();
        for (int i = 0; i < BLOCKS; i++) blocks.add(new Block());
        for (int i = 0; i < BLOCKS; i++) {
            Block block = blocks.get(i);
            for (int n = random.nextInt(10); n >= 0; n--) {
                block.statements.add(new Statement(i + random.nextInt(200), random.ints(random.nextInt(3), i, i + 200).toArray()));
            }
            for (int to : new int[] {i + 1, i + random.nextInt(20) - 8}) {
                if (to < 0 || to >= BLOCKS) continue;
                block.successors.add(blocks.get(to));
                blocks.get(to).predecessors.add(block);
            }
        }
        return blocks;
    }

    public static void main(String[] args) {
        Random random = new Random(20);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            List<Block> blocks = function(random);
            Set<Block> work = new LinkedHashSet<>(blocks);
            while (!work.isEmpty()) {
                Block block = work.iterator().next();
                work.remove(block);
                BitSet in = block.walkBack(null);
                if (!in.equals(block.in)) work.addAll(block.predecessors);
                block.in = in;
            }
            BitSet[] conflicts = new BitSet[VARIABLES];
            Arrays.setAll(conflicts, v -> new BitSet());
            for (Block block : blocks) block.walkBack(conflicts);
            int[] colours = new int[VARIABLES];
            for (int v = 0; v < VARIABLES; v++) {
                BitSet taken = new BitSet();
                conflicts[v].stream().forEach(other -> taken.set(colours[other]));
                colours[v] = taken.nextClearBit(1);
            }
            sum = sum * 31 + Arrays.hashCode(colours);
        }
        System.out.println(sum);
    }
}
