// Prices shopping baskets through CompletableFuture pipelines, with retries and fallbacks.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

public class Baskets {
    static final int ROUNDS = 120;

    record Item(int product, int count) {}
    record Receipt(long goods, long shipping, String note) {}

    final Executor pool;
    final Map<Integer, CompletableFuture<Long>> prices = new ConcurrentHashMap<>();
    final LongAdder refusals = new LongAdder();

    Baskets(Executor pool) { this.pool = pool; }

    CompletableFuture<Long> price(int product) {
        return prices.computeIfAbsent(product, p -> CompletableFuture.supplyAsync(() -> 100L + p * 7919L % 5000, pool));
    }

    CompletableFuture<Integer> reserve(Item item) {
        return CompletableFuture.supplyAsync(() -> {
            if (item.product() % 211 == 0 && item.count() > 1) throw new IllegalStateException("out of stock: " + item.product());
            return item.count();
        }, pool).exceptionallyCompose(failure -> {
            refusals.increment();
            return reserve(new Item(item.product(), item.count() / 2));
        });
    }

    CompletableFuture<Receipt> order(List<Item> basket) {
        List<CompletableFuture<Long>> lines = new ArrayList<>();
        for (Item item : basket) lines.add(reserve(item).thenCombine(price(item.product()), (count, price) -> count * price));
        return CompletableFuture.allOf(lines.toArray(CompletableFuture[]::new))
                .thenApply(done -> lines.stream().mapToLong(CompletableFuture::join).sum())
                .thenCompose(goods -> shipping(goods).thenApply(fee -> new Receipt(goods, fee, basket.size() + " lines")))
                .handle((receipt, failure) -> failure == null ? receipt : new Receipt(0, 0, failure.getCause().getMessage()));
    }

    CompletableFuture<Long> shipping(long goods) {
        if (goods % 500 == 0) return CompletableFuture.failedFuture(new IllegalArgumentException("no carrier"));
        return CompletableFuture.supplyAsync(() -> goods > 20_000 ? 0 : 300 + goods / 50, pool);
    }

    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Baskets shop = new Baskets(pool);
        Random random = new Random(15);
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            List<CompletableFuture<Receipt>> orders = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                List<Item> basket = new ArrayList<>();
                for (int n = random.nextInt(6); n >= 0; n--) basket.add(new Item(random.nextInt(20_000), 1 + random.nextInt(4)));
                orders.add(shop.order(basket));
            }
            for (CompletableFuture<Receipt> order : orders) {
                Receipt receipt = order.join();
                sum = sum * 31 + receipt.goods() + receipt.shipping() + receipt.note().hashCode();
            }
        }
        pool.shutdown();
        System.out.println(sum + " " + shop.refusals);
    }
}
