// Scoped values follow a virtual thread from carrier to carrier, and outlast a stack overflow.
// jdk: 25
import java.util.*;
import java.util.concurrent.*;

public class ScopedValues {
    static final ScopedValue<Integer> ID = ScopedValue.newInstance();

    static int sum(int depth) {
        int mine = ID.get();
        Thread.yield();
        int rest = depth == 0 ? 0 : ScopedValue.where(ID, mine + 1).call(() -> sum(depth - 1));
        return rest + (ID.get() == mine ? mine : Integer.MIN_VALUE);
    }

    static void overflow() { ScopedValue.where(ID, -1).run(ScopedValues::overflow); }

    public static void main(String[] args) throws Exception {
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> sums = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                int id = i;
                sums.add(pool.submit(() -> ID.isBound() ? Integer.MIN_VALUE : ScopedValue.where(ID, id).call(() -> sum(10))));
            }
            long total = 0;
            for (Future<Integer> sum : sums) total += sum.get();
            System.out.println(total);
            System.out.println(pool.submit(() -> ScopedValue.where(ID, 7).call(() -> {
                try { overflow(); } catch (StackOverflowError e) { Thread.yield(); }
                return ID.get();
            })).get());
        }
    }
}
