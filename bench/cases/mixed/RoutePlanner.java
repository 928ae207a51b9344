// Finds routes on a road map with Dijkstra's algorithm, and counts nearby towns by breadth-first search.
import java.util.*;

public class RoutePlanner {
    static final int ROUNDS = 200;
    static final int SIDE = 140;

    record Town(int x, int y) {}
    record Road(Town to, int minutes) {}
    record Visit(Town town, int minutes) {}

    final Map<Town, List<Road>> roads = new HashMap<>();

    void connect(Town a, Town b, int minutes) {
        roads.computeIfAbsent(a, k -> new ArrayList<>()).add(new Road(b, minutes));
        roads.computeIfAbsent(b, k -> new ArrayList<>()).add(new Road(a, minutes));
    }

    int fastest(Town from, Town to) {
        Map<Town, Integer> best = new HashMap<>(Map.of(from, 0));
        PriorityQueue<Visit> open = new PriorityQueue<>(Comparator.comparingInt(Visit::minutes));
        open.add(new Visit(from, 0));
        while (!open.isEmpty()) {
            Visit visit = open.poll();
            if (visit.town().equals(to)) return visit.minutes();
            if (visit.minutes() > best.get(visit.town())) continue;
            for (Road road : roads.get(visit.town())) {
                int minutes = visit.minutes() + road.minutes();
                if (minutes < best.getOrDefault(road.to(), Integer.MAX_VALUE)) {
                    best.put(road.to(), minutes);
                    open.add(new Visit(road.to(), minutes));
                }
            }
        }
        return -1;
    }

    int within(Town from, int hops) {
        Set<Town> seen = new HashSet<>(Set.of(from));
        Deque<Town> queue = new ArrayDeque<>(seen);
        for (int hop = 0; hop < hops; hop++) {
            for (int n = queue.size(); n > 0; n--) {
                for (Road road : roads.get(queue.poll())) {
                    if (seen.add(road.to())) queue.add(road.to());
                }
            }
        }
        return seen.size();
    }

    public static void main(String[] args) {
        Random random = new Random(2);
        RoutePlanner map = new RoutePlanner();
        for (int x = 0; x < SIDE; x++) {
            for (int y = 0; y < SIDE; y++) {
                map.connect(new Town(x, y), new Town(x + 1, y), 5 + random.nextInt(40));
                if (random.nextInt(4) > 0) map.connect(new Town(x, y), new Town(x, y + 1), 5 + random.nextInt(40));
            }
        }
        long minutes = 0, towns = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Town from = new Town(random.nextInt(SIDE), random.nextInt(SIDE));
            minutes += map.fastest(from, new Town(random.nextInt(SIDE), random.nextInt(SIDE)));
            towns += map.within(from, 30);
        }
        System.out.println(minutes + " " + towns);
    }
}
