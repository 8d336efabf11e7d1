package dev.executors.diagnosis;

import dev.executors.internal.record.RecordedPool;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Formats numbers and names for the sentences that users read. */
final class Formats {
    private Formats() {}

    static String count(long number, String one, String many) {
        return number + " " + (number == 1 ? one : many);
    }

    /** A rate or another figure that need not be whole, with two or more digits that matter. */
    static String number(double value) {
        return value >= 10
                ? Long.toString(Math.round(value))
                : BigDecimal.valueOf(value)
                        .round(new MathContext(2))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    static String duration(Duration duration) {
        long millis = duration.toMillis();
        if (millis < 1000) {
            return millis == 0 ? "under 1ms" : millis + "ms";
        }
        return millis < 120_000 ? String.format(Locale.ROOT, "%.1fs", millis / 1000.0) : duration.toMinutes() + "m";
    }

    /** A task's name at the start of a sentence. */
    static String subject(String task) {
        return task.equals(RecordedPool.UNNAMED) ? "A task" : task;
    }

    /** Names come from users, and must not forge a line of the log. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }

    /** Counts are read at different moments, so a part can seem larger than the whole. */
    static String percent(double share) {
        return Math.round(Math.min(1, share) * 100) + "%";
    }

    static String quoted(Collection<String> names) {
        return names.stream().map(name -> "'" + name + "'").collect(Collectors.joining(" and "));
    }
}
