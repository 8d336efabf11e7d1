package dev.executors.diagnosis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.diagnosis.Diagnoser.Phase;
import dev.executors.diagnosis.Look.Course;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The causes of one incident, each with the look that shows it best. A cause that comes back is not listed again, so trouble that
 * swings between two verdicts for a day is news twice. Thread-safe.
 */
final class Causes {
    private static final int MAX = 8;

    /** For so long, the figures of a cause still improve. */
    private static final long YOUNG = SECONDS.toNanos(20);

    private static final class Known {
        final Instant time;
        final long since;
        Look look;
        boolean seenTwice;

        Known(Look look, long now) {
            this.time = look.diagnosis().time();
            this.since = now;
            this.look = look;
        }
    }

    /** Oldest first. */
    private final List<Known> all = new ArrayList<>();

    private @Nullable Known present;

    /** A cause that is no graver than the present one may be noise, so it has to be seen twice in a row. */
    private @Nullable Look candidate;

    private boolean afterCalm;

    synchronized void noteCalm() {
        afterCalm = true;
    }

    /** Returns whether it is news: the first cause, another one, or the culprit of a known one. */
    synchronized boolean add(Look look, long now) {
        Look suspected = candidate;
        candidate = null;
        Known last = present;
        if (!look.showsTrouble() || (last != null && (look.course() == Course.ENDS || look.showsRestraint()))) {
            return false;
        }
        boolean resumed = afterCalm;
        afterCalm = false;
        if (last == null) {
            return append(look, now);
        }
        for (Known known : all) {
            if (look.isLike(known.look, resumed)) {
                return confirm(known, look, now);
            }
        }
        boolean graver = look.gravity() > last.look.gravity();
        boolean onlySlow = last.look.isProvisional() && look.longTasks() && now - last.since < YOUNG;
        boolean tooEarly = !last.seenTwice && graver && look.course() == Course.LASTS;
        if (!resumed && look.hasSizesOf(last.look) && (onlySlow || tooEarly)) {
            last.look = look;
            return true;
        } else if (look.course() == Course.DRAINS
                && !(graver && look.diagnosis().cause() != null)) {
            return false;
        } else if (resumed || graver || (suspected != null && look.isLike(suspected, false))) {
            return append(look, now);
        }
        candidate = look;
        return false;
    }

    private boolean confirm(Known known, Look look, long now) {
        boolean had = known.look.diagnosis().cause() != null;
        boolean has = look.diagnosis().cause() != null;
        boolean improves = look.course() == Course.LASTS
                && look.hasSizesOf(known.look)
                && (now - known.since < YOUNG || known.look.isProvisional());
        if (has == had ? improves : has) {
            known.look = look;
        }
        known.seenTwice = true;
        present = known;
        return has && !had;
    }

    private boolean append(Look look, long now) {
        if (all.size() == MAX) {
            all.stream()
                    .skip(1)
                    .min(Comparator.comparingInt(known -> known.look.gravity()))
                    .ifPresent(all::remove);
        }
        present = new Known(look, now);
        all.add(present);
        return true;
    }

    synchronized boolean awaitsSecondLook() {
        return candidate != null;
    }

    synchronized @Nullable Look present() {
        return present == null ? null : present.look;
    }

    /** The gravest, and of equals the latest. */
    synchronized @Nullable Look main() {
        return all.stream()
                .map(known -> known.look)
                .reduce((earlier, later) -> later.gravity() >= earlier.gravity() ? later : earlier)
                .orElse(null);
    }

    synchronized List<Phase> toList() {
        return all.stream()
                .map(known -> new Phase(known.time, known.look.diagnosis()))
                .toList();
    }

    synchronized void dropStacks() {
        candidate = null;
        all.forEach(known -> known.look = known.look.withoutStacks());
    }
}
