// Expands recurring meetings across time zones, formats and parses them, and totals them by month.
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.time.temporal.*;
import java.util.*;

public class Timetable {
    static final int ROUNDS = 300;
    static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm xxx", Locale.ROOT);
    static final List<ZoneId> ZONES = List.of(ZoneId.of("Europe/Paris"), ZoneId.of("America/New_York"),
            ZoneId.of("Asia/Tokyo"), ZoneId.of("Australia/Sydney"));

    enum Repeat {
        WORKDAYS {
            LocalDate after(LocalDate day) {
                do day = day.plusDays(1);
                while (day.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0);
                return day;
            }
        },
        WEEKLY {
            LocalDate after(LocalDate day) { return day.plusWeeks(1); }
        },
        LAST_FRIDAY {
            LocalDate after(LocalDate day) { return day.plusMonths(1).with(TemporalAdjusters.lastInMonth(DayOfWeek.FRIDAY)); }
        };

        abstract LocalDate after(LocalDate day);
    }

    record Meeting(String title, LocalDate first, LocalTime time, ZoneId zone, Duration length, Repeat repeat) {
        List<ZonedDateTime> until(LocalDate end) {
            List<ZonedDateTime> starts = new ArrayList<>();
            for (LocalDate day = first; day.isBefore(end); day = repeat.after(day)) starts.add(ZonedDateTime.of(day, time, zone));
            return starts;
        }
    }

    static Meeting meeting(Random random, int number) {
        return new Meeting("Meeting " + number, LocalDate.of(2008, 1, 1).plusDays(random.nextInt(700)),
                LocalTime.of(8 + random.nextInt(10), 15 * random.nextInt(4)), ZONES.get(random.nextInt(ZONES.size())),
                Duration.ofMinutes(15 + 15 * random.nextInt(6)), Repeat.values()[number % 3]);
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        Map<YearMonth, Duration> busy = new TreeMap<>();
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Meeting meeting = meeting(random, round);
            for (ZonedDateTime start : meeting.until(LocalDate.of(2016, 1, 1))) {
                ZonedDateTime local = start.withZoneSameInstant(ZONES.get(round % ZONES.size()));
                String text = FORMAT.format(local);
                OffsetDateTime parsed = OffsetDateTime.parse(text, FORMAT);
                String line = String.format(Locale.ROOT, "%-14s %s week %02d", meeting.title(), text,
                        parsed.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
                busy.merge(YearMonth.from(parsed), meeting.length(), Duration::plus);
                sum = sum * 31 + line.hashCode() + ChronoUnit.DAYS.between(meeting.first(), parsed.toLocalDate());
            }
        }
        System.out.println(sum + " " + busy.toString().hashCode());
    }
}
