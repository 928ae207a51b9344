// Simulates patients who queue for the wards of a hospital, as discrete events.
import java.util.*;

public class Hospital {
    static final int ROUNDS = 200;

    enum Urgency { CRITICAL, SERIOUS, MINOR }
    record Patient(int id, Urgency urgency, long arrived, Iterator<Ward> route) {}
    record Event(long time, long order, Runnable action) {}

    final PriorityQueue<Event> agenda = new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    final Map<Urgency, LongSummaryStatistics> stays = new EnumMap<>(Urgency.class);
    final SplittableRandom random;
    final Ward triage = new Ward(4, 30), scanner = new Ward(5, 70), surgery = new Ward(8, 220), pharmacy = new Ward(2, 20);
    long now, scheduled;

    class Ward {
        final Queue<Patient> waiting = new PriorityQueue<>(Comparator.comparing(Patient::urgency).thenComparingInt(Patient::id));
        final int minutes;
        int free;

        Ward(int beds, int minutes) {
            free = beds;
            this.minutes = minutes;
        }

        void serve() {
            if (free == 0 || waiting.isEmpty()) return;
            free--;
            Patient patient = waiting.remove();
            after(1 + random.nextInt(2 * minutes), () -> {
                free++;
                forward(patient);
                serve();
            });
        }
    }

    Hospital(long seed) { random = new SplittableRandom(seed); }

    void after(int delay, Runnable action) { agenda.add(new Event(now + delay, scheduled++, action)); }

    void forward(Patient patient) {
        if (patient.route().hasNext()) {
            Ward ward = patient.route().next();
            ward.waiting.add(patient);
            ward.serve();
        } else {
            stays.computeIfAbsent(patient.urgency(), k -> new LongSummaryStatistics()).accept(now - patient.arrived());
        }
    }

    void arrive(int id) {
        Urgency urgency = Urgency.values()[random.nextInt(3)];
        List<Ward> route = switch (urgency) {
            case CRITICAL -> List.of(triage, scanner, surgery);
            case SERIOUS -> List.of(triage, scanner, pharmacy);
            case MINOR -> List.of(triage, pharmacy);
        };
        forward(new Patient(id, urgency, now, route.iterator()));
        if (id < 10_000) after(random.nextInt(21), () -> arrive(id + 1));
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Hospital hospital = new Hospital(round);
            hospital.arrive(0);
            for (Event event; (event = hospital.agenda.poll()) != null; ) {
                hospital.now = event.time();
                event.action().run();
            }
            for (LongSummaryStatistics stay : hospital.stays.values()) sum = sum * 31 + stay.getSum() + stay.getMax();
        }
        System.out.println(sum);
    }
}
