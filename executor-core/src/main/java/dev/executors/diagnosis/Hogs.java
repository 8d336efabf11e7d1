package dev.executors.diagnosis;

import dev.executors.PoolRecorder.Load;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.WaitGraph.Link;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds several names that together take the connections from the rest, as those that read one locked table do. */
final class Hogs {
    /** A hog has at least this share of the connections, and twice its usual number. */
    private static final double MIN_SHARE = 0.2;

    /** If fewer of the waiters have quick loans, the database may be slow for all, and their turn has not come yet. */
    private static final double MIN_VICTIMS = 0.25;

    private static final int SLOWER = 3;

    /** For a name of which nothing is usual yet. */
    private static final Duration LONG_LOAN = Duration.ofSeconds(1);

    private Hogs() {}

    /** One work of each, the present top holder first. Empty unless there are at least two, and they have victims. */
    static List<Work> of(Link link, WaitGraph graph) {
        PoolReading lender = link.gate().pool;
        Load recent = lender.recent;
        if (link.gate().kind != Gate.Kind.CONNECTION
                || recent == null
                || link.holds().isEmpty()) {
            return List.of();
        }
        // The waiters count too, since the names take turns at holding all.
        Map<Cause, Work> names = new LinkedHashMap<>();
        Stream.of(Stream.ofNullable(link.top().work()), link.gate().holders().stream(), link.waiters().stream())
                .flatMap(works -> works)
                .forEach(work -> names.putIfAbsent(work.who(), work));
        Map<Cause, Work> slow = new LinkedHashMap<>();
        Map<Cause, Work> hogs = new LinkedHashMap<>();
        names.forEach((who, work) -> {
            String name = work.task.name();
            long old = link.holds().stream()
                    .filter(hold -> hold.who().equals(who) && graph.isOld(hold.task()))
                    .count();
            boolean slowed = hasSlowed(lender, recent, name);
            if (old > 0 || slowed) {
                slow.put(who, work);
                double held = Math.max((double) old, slowed ? Trend.heldBy(recent, name) : 0);
                if (held >= Math.max(MIN_SHARE * link.holds().size(), 2 * Trend.heldBy(lender.usual, name))) {
                    hogs.put(who, work);
                }
            }
        });
        long victims = link.waiters().stream()
                .filter(work -> !slow.containsKey(work.who()))
                .count();
        return hogs.size() > 1
                        && victims >= Math.max(1, MIN_VICTIMS * link.waiters().size())
                ? List.copyOf(hogs.values())
                : List.of();
    }

    /** Loans of a few milliseconds vary by more than that factor on a busy machine. */
    private static boolean hasSlowed(PoolReading lender, Load recent, String name) {
        Duration limit = lender.usualRun(name)
                .map(usual -> usual.multipliedBy(SLOWER).plusMillis(50))
                .orElse(LONG_LOAN);
        return Trend.meanRun(recent, name)
                .filter(run -> run.compareTo(limit) > 0)
                .isPresent();
    }
}
