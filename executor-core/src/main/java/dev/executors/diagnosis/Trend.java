package dev.executors.diagnosis;

import static dev.executors.diagnosis.Formats.count;
import static dev.executors.diagnosis.Formats.duration;
import static dev.executors.diagnosis.Formats.number;
import static dev.executors.diagnosis.Formats.percent;
import static dev.executors.diagnosis.Formats.subject;
import static java.util.Comparator.comparingDouble;

import dev.executors.PoolRecorder;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What changed: a pool's recent load beside its usual one. Run times are compared name by name, so that more tasks of a
 * slow kind do not pass for tasks that got slower.
 *
 * @param recent the last few seconds of the present trouble
 * @param latest the very last of those
 * @param usual null if the pool was never seen to keep up
 * @param troubleBegan null if the recorder has seen no trouble yet
 * @param arrivalRate the tasks a second that arrive now
 * @param arrivalSeconds for how long those were counted
 */
record Trend(
        Load recent,
        Load latest,
        @Nullable Load usual,
        @Nullable Instant troubleBegan,
        double arrivalRate,
        double arrivalSeconds) {
    private static final Duration SECOND = Duration.ofSeconds(1);
    static final Duration LATEST = Duration.ofSeconds(3);
    static final Duration RECENT = Duration.ofSeconds(10);

    /** A figure that moved by a smaller factor counts as unchanged. */
    private static final double CHANGED = 1.3;

    private static final double MUCH_CHANGED = 2;

    /** Smaller differences in run time come from the scheduling of threads. */
    private static final double MIN_SLOWDOWN_SECONDS = 0.001;

    /** How the tasks of one name have changed, as a sentence with no end. */
    record Shift(String task, String text) {}

    Trend(Load recent, Load latest, @Nullable Load usual, @Nullable Instant troubleBegan) {
        this(recent, latest, usual, troubleBegan, recent.arrivalsPerSecond(), recent.seconds());
    }

    static Trend of(Recorder recorder) {
        Instant began = startOfTrouble(recorder).orElse(null);
        // The calm seconds before the trouble would dilute its figures, and so would its first second, which is mixed.
        Duration lasted =
                began == null ? SECOND : recordedSince(began, recorder).minus(SECOND);
        Load usual = recorder.usual().orElse(null);
        return new Trend(recorder.recent(clamp(lasted, RECENT)), recorder.recent(clamp(lasted, LATEST)), usual, began);
    }

    Trend withArrivals(double rate, double seconds) {
        return new Trend(recent, latest, usual, troubleBegan, rate, seconds);
    }

    /** Empty unless there is trouble now. */
    static Optional<Instant> startOfTrouble(Recorder recorder) {
        return recorder.troubles().stream()
                .filter(trouble -> trouble.ended() == null)
                .map(PoolRecorder.Trouble::began)
                .findFirst();
    }

    /** It adds up the points' lengths, which no step of the wall clock changes. */
    private static Duration recordedSince(Instant began, Recorder recorder) {
        double seconds = recorder.timeline().stream()
                .filter(point -> point.end()
                        .minusMillis(Math.round(point.seconds() * 500))
                        .isAfter(began))
                .mapToDouble(PoolRecorder.Point::seconds)
                .sum();
        return Duration.ofMillis(Math.round(seconds * 1000));
    }

    private static Duration clamp(Duration span, Duration most) {
        return span.compareTo(SECOND) < 0 ? SECOND : span.compareTo(most) > 0 ? most : span;
    }

    /** The threads that the recent arrivals would keep busy, or 0 if that is not known. */
    double threadsNeeded() {
        return Double.isNaN(recent.arrivalsPerSecond()) ? 0 : recent.arrivalsPerSecond() * seconds(recent.meanRun());
    }

    /** The task that added the most time, if tasks got much slower, or just enough to be too slow for these threads. */
    Optional<Shift> slowdown(int threads) {
        double factor = slowdownFactor();
        boolean tipped = factor >= CHANGED && threadsNeeded() >= threads && threadsNeeded() / factor < threads;
        if (factor < MUCH_CHANGED && !tipped) {
            return Optional.empty();
        }
        return recent.tasks().keySet().stream()
                .max(comparingDouble(this::addedThreads))
                .map(task -> new Shift(task, compareRuns(recent, task)));
    }

    /** A sentence, if the latest tasks of this name were much slower than usual. */
    Optional<String> slowdownOf(String task) {
        return usualRun(task)
                .filter(before -> isMuchSlower(seconds(meanRun(latest, task).orElse(null)), before))
                .map(before -> compareRuns(latest, task) + ".");
    }

    private static boolean isMuchSlower(double seconds, Duration before) {
        return seconds >= MUCH_CHANGED * seconds(before) + MIN_SLOWDOWN_SECONDS;
    }

    private String compareRuns(Load now, String task) {
        return subject(task) + " takes " + runIn(now, task) + ", against " + runIn(usual, task) + " before";
    }

    /** How many tasks of a name a second have succeeded in this trouble, or 0 if those were much slower than usual. */
    double quickSuccesses(String task) {
        TaskLoad load = recent.tasks().get(task);
        Duration before = usualRun(task).orElse(null);
        if (troubleBegan == null || load == null || before == null || load.busyThreads() == 0) {
            return 0;
        }
        double successes = load.completedPerSecond() - load.failedPerSecond();
        double threads = finishedThreads(load) * (1 - load.failingThreads() / load.busyThreads());
        return successes > 0 && !isMuchSlower(threads / successes, before) ? successes : 0;
    }

    /** Whether a name holds more mainly because it comes more often. Runs that do not end are no part of its rate. */
    static boolean comesMoreOften(@Nullable Load now, @Nullable Load usual, String task) {
        TaskLoad load = now == null ? null : now.tasks().get(task);
        double before = rateOf(usual, task);
        if (load == null || before == 0) {
            return false;
        }
        double oftener = load.completedPerSecond() / before;
        double longer = load.busyThreads() / heldBy(usual, task) / oftener;
        return oftener >= MUCH_CHANGED && longer < MUCH_CHANGED;
    }

    /** How many tasks or loans of a name ended a second. */
    static double rateOf(@Nullable Load load, String task) {
        TaskLoad part = load == null ? null : load.tasks().get(task);
        return part == null ? 0 : part.completedPerSecond();
    }

    /** How many times as long the recent tasks took as the same tasks usually do. */
    private double slowdownFactor() {
        double spent = total(recent, Trend::finishedThreads);
        double added =
                recent.tasks().keySet().stream().mapToDouble(this::addedThreads).sum();
        return added > 0 ? spent / Math.max(0, spent - added) : 1;
    }

    private double addedThreads(String task) {
        TaskLoad now = recent.tasks().get(task);
        Optional<Duration> before = usualRun(task);
        if (now == null || before.isEmpty()) {
            return 0;
        }
        double longer = seconds(now.meanRun()) - seconds(before.get());
        return longer < MIN_SLOWDOWN_SECONDS ? 0 : longer * now.completedPerSecond();
    }

    /** The task that has gained the most, if the mix of tasks has become heavier. */
    Optional<Shift> newcomer() {
        Load before = usual;
        if (before == null
                || before.meanRun() == null
                || seconds(recent.meanRun()) < CHANGED * slowdownFactor() * seconds(before.meanRun())) {
            return Optional.empty();
        }
        return recent.tasks().keySet().stream()
                .filter(task -> meanRun(recent, task).isPresent())
                .filter(task -> share(recent, task) >= Math.max(0.25, CHANGED * share(before, task)))
                .max(comparingDouble(task -> share(recent, task) - share(before, task)))
                .map(task -> new Shift(
                        task,
                        task + " takes " + percent(share(recent, task)) + " of the threads' time, against "
                                + percent(share(before, task)) + " before, and runs for " + runIn(recent, task)));
    }

    private static String runIn(@Nullable Load load, String task) {
        return duration(meanRun(load, task).orElse(Duration.ZERO));
    }

    boolean moreArrive() {
        return usual != null && exceeds(arrivalRate, usual.arrivalsPerSecond());
    }

    /** Whether one rate is clearly higher: by a factor, and by more than chance gives in so few seconds. */
    private boolean exceeds(double rate, double other) {
        return rate >= CHANGED * other && (rate - other) * arrivalSeconds > 2 * Math.sqrt(other * arrivalSeconds);
    }

    /** A sentence that compares the arrivals, if both rates are known. */
    Optional<String> arrivals() {
        if (usual == null || arrivalSeconds == 0 || Double.isNaN(arrivalRate + usual.arrivalsPerSecond())) {
            return Optional.empty();
        }
        double now = arrivalRate;
        double before = usual.arrivalsPerSecond();
        String rates = "%s a second, against %s before.".formatted(number(now), number(before));
        if (moreArrive() || exceeds(before, now)) {
            return Optional.of((moreArrive() ? "More" : "Fewer") + " tasks arrive: " + rates);
        }
        boolean alike = now < CHANGED * before && before < CHANGED * now;
        return Optional.of(alike ? "Arrivals are unchanged." : "Too few tasks arrive to show a change: " + rates);
    }

    /** A sentence that compares the mean run times, if both are known. */
    Optional<String> runTimes() {
        Duration now = recent.meanRun();
        Duration before = usual == null ? null : usual.meanRun();
        return now == null || before == null
                ? Optional.empty()
                : Optional.of(
                        "Tasks take %s on average, against %s before.".formatted(duration(now), duration(before)));
    }

    /** A sentence, if the pool may now have fewer threads than it usually might. */
    Optional<String> shrinkage(int maxSize) {
        return usual == null || maxSize >= usual.threadLimit()
                ? Optional.empty()
                : Optional.of("The pool got smaller: it may have %s, against %s before."
                        .formatted(count(maxSize, "thread", "threads"), usual.threadLimit()));
    }

    /** The share of the threads' time that went to runs that failed. */
    double failingShare() {
        double busy = total(recent, TaskLoad::busyThreads);
        return busy == 0 ? 0 : total(recent, Trend::failingThreads) / busy;
    }

    /** The share of the latest runs that succeeded, or 0 if none ended. */
    double successShare() {
        return latest.completedPerSecond() == 0 ? 0 : 1 - latest.failedPerSecond() / latest.completedPerSecond();
    }

    /** The recorder takes runs that have not ended to fare like those that have. That holds only if many have. */
    private static double failingThreads(TaskLoad task) {
        return task.failingThreads() == 0
                ? 0
                : task.failingThreads() * Math.min(1, 2 * finishedThreads(task) / task.busyThreads());
    }

    Optional<Map.Entry<String, TaskLoad>> mostFailing() {
        return recent.tasks().entrySet().stream()
                .filter(task -> task.getValue().failedPerSecond() > 0)
                .max(comparingDouble(task -> failingThreads(task.getValue())));
    }

    /** Whether most of the time that a task holds threads in this trouble goes to runs that do end. */
    boolean getsThrough(String task) {
        TaskLoad load = latest.tasks().get(task);
        return troubleBegan != null && load != null && finishedThreads(load) > load.busyThreads() / 2;
    }

    /** A task's share of the threads' time in this trouble, once the recorder has seen that. */
    Optional<Double> recentShare(String task) {
        return Optional.ofNullable(troubleBegan).map(began -> share(latest, task));
    }

    Optional<Double> usualShare(String task) {
        return Optional.ofNullable(usual).map(load -> share(load, task));
    }

    boolean ranLately(String task) {
        return troubleBegan != null && latest.tasks().containsKey(task);
    }

    Optional<Duration> usualRun(String task) {
        return meanRun(usual, task);
    }

    /** The longer of a task's usual and recent mean run times. */
    Optional<Duration> knownRun(String task) {
        return Stream.concat(usualRun(task).stream(), meanRun(recent, task).stream())
                .max(Comparator.naturalOrder());
    }

    static Optional<Duration> meanRun(@Nullable Load load, String task) {
        return Optional.ofNullable(load == null ? null : load.tasks().get(task)).map(TaskLoad::meanRun);
    }

    /** How many threads or connections the tasks of a name held, on average. */
    static double heldBy(@Nullable Load load, String task) {
        TaskLoad part = load == null ? null : load.tasks().get(task);
        return part == null ? 0 : part.busyThreads();
    }

    /** The same for all other names. */
    static double heldBeside(@Nullable Load load, String... tasks) {
        double theirs = Stream.of(tasks)
                .distinct()
                .mapToDouble(task -> heldBy(load, task))
                .sum();
        return load == null ? 0 : total(load, TaskLoad::busyThreads) - theirs;
    }

    private static double share(Load load, String task) {
        return heldBy(load, task) == 0 ? 0 : heldBy(load, task) / total(load, TaskLoad::busyThreads);
    }

    /** The threads that the runs that ended kept busy, by Little's law. */
    static double finishedThreads(TaskLoad task) {
        return task.completedPerSecond() * seconds(task.meanRun());
    }

    private static double total(Load load, ToDoubleFunction<TaskLoad> figure) {
        return load.tasks().values().stream().mapToDouble(figure).sum();
    }

    static double seconds(@Nullable Duration duration) {
        return duration == null ? 0 : duration.toNanos() / 1e9;
    }
}
