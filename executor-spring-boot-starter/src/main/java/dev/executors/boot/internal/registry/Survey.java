package dev.executors.boot.internal.registry;

import dev.executors.PoolActivity;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How all the watched work has fared in the last seconds, for a trial to compare. The time is split in two, and a difference
 * counts only if both parts show it, so that one slow call or one burst decides nothing.
 *
 * @param running in the pool on trial, how many tasks of each name or group run
 * @param late those names or groups of which a task has waited too long
 * @param turnedAway how many of each name it has turned away in the last seconds of a trial
 * @param queues whether any task has waited for it in the last seconds, however briefly
 * @param full whether that pool would turn the next task away
 * @param keepsWaiting whether requests, or the tasks of several names, wait too long for that pool
 * @param othersChanged whether another pool has been changed so lately that its change may still be taking effect
 * @param relapsing the work whose trouble is coming back, because another pool's trial has just been undone
 */
record Survey(
        Map<Work, Fares> work,
        Map<String, Integer> running,
        Set<String> late,
        Map<String, Long> turnedAway,
        boolean queues,
        boolean full,
        boolean keepsWaiting,
        boolean othersChanged,
        Set<Work> relapsing) {
    static final Survey NONE = new Survey(Map.of(), Map.of(), Set.of(), Map.of(), false, false, false, false, Set.of());
    static final int MOST_SECONDS = 10;
    static final int LEAST_SECONDS = 6;

    private static final int LATEST_SECONDS = 3;

    /** A task takes no longer than this to reach an idle thread. */
    private static final Duration HAND_OVER = Duration.ofMillis(5);

    /** A limit on a route helps only once the requests that it had admitted are through. */
    private static final long TAKING_EFFECT = Duration.ofMinutes(1).toNanos();

    private static final Set<String> SERVERS = Set.of("tomcat", "jetty", "undertow", "grpc");

    /** The tasks of one name in a pool or, with no name, the waits for that pool. */
    record Work(String pool, @Nullable String name, boolean route) {
        @Override
        public String toString() {
            return name == null ? "The wait for '" + pool + "'" : name + " in '" + pool + "'";
        }
    }

    /** @param worsens whether it is in trouble that still grows */
    record Fares(Fare earlier, Fare latest, Optional<Fare> usual, boolean worsens) {
        /** Whether this work had been worse off than usual, so that its gain is no mere rise in traffic. */
        boolean suffers() {
            return usual.map(calm -> calm.isBetterThan(latest)).orElse(true);
        }
    }

    /** It reads the records alone, so a pool that does not answer holds up no trial of another. */
    static Survey of(
            DefaultRegisteredPool onTrial,
            Collection<DefaultRegisteredPool> pools,
            int seconds,
            long now,
            Map<String, Long> turnedAwayBefore) {
        Map<Work, Fares> work = new LinkedHashMap<>();
        pools.forEach(pool -> add(pool, seconds, work));
        Map<String, Integer> running = new HashMap<>();
        Set<String> late = new HashSet<>();
        onTrial.executor().ifPresent(executor -> {
            PoolActivity activity = executor.activity();
            activity.running()
                    .forEach(task -> running.merge(Objects.toString(task.group(), task.name()), 1, Integer::sum));
            activity.waiting().stream()
                    .filter(task ->
                            task.waitingFor().compareTo(executor.settings().targetWait()) > 0)
                    .forEach(task -> late.add(Objects.toString(task.group(), task.name())));
        });
        Map<String, Long> turnedAway = new HashMap<>(onTrial.recording().turnedAway());
        turnedAway.replaceAll((name, count) -> count - turnedAwayBefore.getOrDefault(name, 0L));
        Set<Work> relapsing = new HashSet<>();
        pools.stream()
                .filter(pool -> !pool.equals(onTrial))
                .forEach(pool -> pool.trials()
                        .beforeUndoneSince(now - TAKING_EFFECT)
                        .work
                        .forEach((each, was) -> {
                            Fares lately = work.get(each);
                            boolean relieved = lately != null && was.latest.isWorseThan(lately.earlier);
                            if (relieved || (was.worsens && each.pool.equals(pool.name()))) {
                                relapsing.add(each);
                            }
                        }));
        return new Survey(
                work,
                running,
                late,
                turnedAway,
                RunningTrial.latest(LEAST_SECONDS, onTrial.recording().timeline()).stream()
                        .anyMatch(Survey::showsQueue),
                onTrial.executor().filter(pool -> pool.stats().isFull()).isPresent(),
                SERVERS.contains(onTrial.kind())
                        ? onTrial.recording().lastStats().oldestWait().compareTo(Fare.TOO_LONG) >= 0
                        : late.size() > 1,
                pools.stream()
                        .anyMatch(pool -> !pool.equals(onTrial)
                                && pool.valuesSince() != RegistryClock.NEVER
                                && now - pool.valuesSince() < TAKING_EFFECT),
                relapsing);
    }

    /** A burst may wait between two readings. */
    private static boolean showsQueue(Point point) {
        return Steps.isCongested(Steps.of(point))
                || (point.meanWait() != null && point.meanWait().compareTo(HAND_OVER) > 0);
    }

    private static void add(DefaultRegisteredPool pool, int seconds, Map<Work, Fares> work) {
        Recording recording = pool.recording();
        Load whole = recording.recent(Duration.ofSeconds(seconds));
        Load latest = recording.recent(Duration.ofSeconds(LATEST_SECONDS));
        Optional<Load> usual = recording.usual();
        Set<String> names = new TreeSet<>(whole.tasks().keySet());
        usual.ifPresent(load -> names.addAll(load.tasks().keySet()));
        boolean route = SERVERS.contains(pool.kind());
        boolean anyWorsens = false;
        for (String name : names) {
            Fare last = Fare.of(latest, name);
            Optional<Fare> calm = usual.map(load -> Fare.of(load, name)).filter(fare -> fare.ended() > 0);
            Fare first = Fare.of(whole, name).minus(last);
            boolean worsens = last.isWorseThan(calm.orElse(first)) && last.declinesFrom(first);
            work.put(new Work(pool.name(), name, route), new Fares(first, last, calm, worsens));
            anyWorsens |= worsens;
        }
        if (!whole.tasks().isEmpty()) {
            List<Point> points = RunningTrial.latest(seconds, recording.timeline());
            int split = Math.max(0, points.size() - LATEST_SECONDS);
            List<Point> first = points.subList(0, split);
            List<Point> last = points.subList(split, points.size());
            // Where slower tasks have taken every thread, the queue is only a matter of time.
            boolean worsens = Fare.queueGrows(first, last)
                    || (anyWorsens && last.stream().anyMatch(point -> point.active() >= point.threadLimit()));
            work.put(
                    new Work(pool.name(), null, false),
                    new Fares(Fare.ofWaits(first), Fare.ofWaits(last), Optional.empty(), worsens));
        }
    }

    /**
     * Whether any work is in distress, beside the tasks of those names or, for none, all those of that pool. A task that runs neither
     * there nor in the pool that was diagnosed has a trouble of its own.
     */
    boolean showsDistress(String pool, Set<String> tasks, String diagnosed) {
        return keepsWaiting
                || work.keySet().stream()
                        .filter(each -> each.route
                                || each.pool.equals(pool)
                                || work.containsKey(new Work(diagnosed, each.name, false)))
                        .anyMatch(each -> !(tasks.isEmpty()
                                        ? pool.equals(each.pool)
                                        : each.name != null && tasks.contains(each.name))
                                && isInDistress(each, Fare.TOO_LONG));
    }

    boolean isInDistress(Work each, Duration tooLong) {
        Fares fares = work.get(each);
        return fares != null
                && fares.usual
                        .filter(usual -> fares.latest.isInDistress(usual, tooLong))
                        .isPresent();
    }

    boolean worsens(Work each) {
        Fares fares = work.get(each);
        return fares != null && fares.worsens;
    }

    /**
     * A sentence on some work that is worse off now than in any part of the earlier survey. Work that was idle then is left out.
     *
     * @param doomed the work that would have got worse anyway. What such a pool turns away fails in its callers too.
     */
    Optional<String> harm(Survey before, Predicate<Work> counts, Predicate<Work> doomed) {
        double refused = work.entrySet().stream()
                .filter(each -> each.getKey().name == null && counts.and(doomed).test(each.getKey()))
                .mapToDouble(each -> each.getValue().latest.failed() / LATEST_SECONDS)
                .sum();
        return compare(before, counts.and(doomed.negate()), "worse", (was, now) -> {
            List<Fare> then = Stream.concat(Stream.of(was.earlier, was.latest), was.usual.stream())
                    .toList();
            return was.earlier.ended() + was.latest.ended() > 2.5
                    && then.stream().allMatch(now.forgiving(2 * refused)::isWorseThan); // the two counts are rough
        });
    }

    /** A sentence on some work that was suffering, and is better off now. */
    Optional<String> gain(Survey before, Predicate<Work> counts) {
        return compare(before, counts, "better", (was, now) -> was.suffers() && now.isBetterThan(was.latest));
    }

    /** A sentence, if the wait for this pool has become far shorter. */
    Optional<String> shorterWait(Survey before, String pool) {
        return compare(
                before, new Work(pool, null, false)::equals, "better", (was, now) -> was.latest.isSlowerThan(now));
    }

    private Optional<String> compare(
            Survey before, Predicate<Work> counts, String word, BiPredicate<Fares, Fare> differs) {
        for (var entry : work.entrySet()) {
            Fares was = before.work.get(entry.getKey());
            Fares now = entry.getValue();
            if (was != null
                    && counts.test(entry.getKey())
                    && differs.test(was, now.earlier)
                    && differs.test(was, now.latest)) {
                return Optional.of("%s got %s: %s.".formatted(entry.getKey(), word, now.latest.against(was.latest)));
            }
        }
        return Optional.empty();
    }

    /** The name or group that held the most threads of the pool on trial. */
    Optional<String> busiest() {
        return running.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }
}
