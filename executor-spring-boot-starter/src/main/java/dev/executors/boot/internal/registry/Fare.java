package dev.executors.boot.internal.registry;

import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.TaskLoad;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of work fared for a few seconds. So short a time shows only large differences.
 *
 * @param timeSum the seconds that those which ended took
 * @param busySeconds the same, with those that have not ended
 */
record Fare(double seconds, double ended, double failed, double timeSum, double busySeconds) {

    /** Callers begin to leave after this. */
    static final Duration TOO_LONG = Duration.ofSeconds(2);

    /** Work has got worse if it takes so many times as long, and at least {@link #LEAST_DELAY_SECONDS} longer. */
    private static final double SLOWER = 3;

    private static final double LEAST_DELAY_SECONDS = 0.1;

    /** It has also got worse if the share that fails or is turned away rises by this much. */
    private static final double MORE_FAILING = 0.2;

    private static final int LEAST_FAILURES = 3;

    /** The runs of one name. */
    static Fare of(Load load, String name) {
        TaskLoad task = load.tasks().getOrDefault(name, new TaskLoad(0, 0, null, 0, 0));
        double time = load.seconds();
        double ended = task.completedPerSecond() * time;
        return new Fare(
                time, ended, task.failedPerSecond() * time, ended * seconds(task.meanRun()), task.busyThreads() * time);
    }

    /** The runs of all names. */
    static Fare ofAll(Load load) {
        double time = load.seconds();
        double ended = load.completedPerSecond() * time;
        double busy = load.tasks().values().stream()
                .mapToDouble(TaskLoad::busyThreads)
                .sum();
        return new Fare(time, ended, load.failedPerSecond() * time, ended * seconds(load.meanRun()), busy * time);
    }

    /** The waits for a pool, where to be turned away is to fail. The median of the seconds leaves out a brief burst. */
    static Fare ofWaits(List<Point> points) {
        double refused = median(points, point -> point.turnedAway() / point.seconds());
        double ended = refused + median(points, point -> point.completed() / point.seconds());
        double time = points.stream().mapToDouble(Point::seconds).sum();
        double waited = ended * time * median(points, point -> seconds(point.meanWait()));
        return new Fare(time, ended * time, refused * time, waited, 0);
    }

    /** Whether clearly more tasks wait in the later points. */
    static boolean queueGrows(List<Point> earlier, List<Point> later) {
        return median(later, Point::waiting) > 1.1 * median(earlier, Point::waiting) + 1;
    }

    private static double median(List<Point> points, ToDoubleFunction<Point> figure) {
        return points.stream()
                .mapToDouble(figure)
                .sorted()
                .skip(points.size() / 2)
                .findFirst()
                .orElse(0);
    }

    private static double seconds(@Nullable Duration time) {
        return time == null ? 0 : time.toNanos() / 1e9;
    }

    /** Without its last seconds. */
    Fare minus(Fare last) {
        return new Fare(
                seconds - last.seconds,
                ended - last.ended,
                failed - last.failed,
                timeSum - last.timeSum,
                busySeconds - last.busySeconds);
    }

    /** As if so many fewer had failed each second. */
    Fare forgiving(double failures) {
        return new Fare(seconds, ended, Math.max(0, failed - failures * seconds), timeSum, busySeconds);
    }

    /** Whether it is any worse off than in the seconds before. */
    boolean declinesFrom(Fare earlier) {
        return time() > 1.2 * earlier.time() || failsMoreThan(earlier);
    }

    boolean isWorseThan(Fare other) {
        return isSlowerThan(other) || failsMoreThan(other);
    }

    /** Whether it fails or takes so long, and usually does not. */
    boolean isInDistress(Fare usual, Duration tooLong) {
        return failsMoreThan(usual) || (isSlowerThan(usual) && time() >= seconds(tooLong));
    }

    /** Whether it holds more threads than is usual, or for far longer. */
    boolean exceeds(Fare usual) {
        return busyThreads() > 1.2 * usual.busyThreads() + 0.1 || isSlowerThan(usual);
    }

    /** Whether clearly more came than is usual, with so many turned away each second. */
    boolean outnumbers(Fare usual, double refused) {
        double expected = usual.ended / usual.seconds * seconds;
        return ended + refused * seconds > 1.2 * expected + 2 * Math.sqrt(expected);
    }

    /** Whether it takes most of so many threads. */
    boolean nears(int threads) {
        return busyThreads() >= 0.75 * threads;
    }

    private double busyThreads() {
        return busySeconds / seconds;
    }

    /** Whether clearly more succeeded, or as many and far sooner. */
    boolean isBetterThan(Fare other) {
        double chance = 2 * Math.sqrt(successes() / seconds + other.successes() / other.seconds);
        return successes() > 1.1 * other.successes() + chance
                || (other.isSlowerThan(this) && successes() > 0.8 * other.successes());
    }

    /** Whether a wait of this length accounts for its time. */
    boolean isExplainedBy(Duration wait) {
        return time() < SLOWER * seconds(wait);
    }

    /** The successes a second that it lacks of so many. None unless it has lost half of them, and more than chance explains. */
    double collapseFrom(double expected) {
        double lost = expected - successes();
        return lost > Math.max(expected / 2, 2 * Math.sqrt(expected / seconds)) ? lost : 0;
    }

    /** The successes a second. Slow ones count for less, since their callers may have left. */
    double served() {
        return successes() / Math.max(1, timeSum / Math.max(1, ended) / TOO_LONG.toSeconds());
    }

    /** Both figures of what differs, as the end of a sentence. */
    String against(Fare before) {
        if ((isSlowerThan(before) || before.isSlowerThan(this)) && !isHeld() && !before.isHeld()) {
            return String.format(Locale.ROOT, "%.2f s before, %.2f s after", before.time(), time());
        }
        return failsMoreThan(before)
                ? String.format(
                        Locale.ROOT,
                        "%.0f%% failed before, %.0f%% after",
                        100 * before.failedShare(),
                        100 * failedShare())
                : String.format(
                        Locale.ROOT, "%.1f successes a second before, %.1f after", before.successes(), successes());
    }

    boolean isSlowerThan(Fare other) {
        return time() >= SLOWER * other.time() && time() >= other.time() + LEAST_DELAY_SECONDS;
    }

    private boolean failsMoreThan(Fare other) {
        return failed >= LEAST_FAILURES && failedShare() >= other.failedShare() + MORE_FAILING;
    }

    /** Those that are held count too, or the last quick ones would hide a hang. */
    private double time() {
        return ended > 0.5 ? Math.max(timeSum, busySeconds) / ended : busySeconds;
    }

    /** Whether most of its time went to runs that have not ended, so that its {@link #time} is no figure to show. */
    private boolean isHeld() {
        return busySeconds > 2 * timeSum;
    }

    private double failedShare() {
        return failed / Math.max(1, ended);
    }

    private double successes() {
        return (ended - failed) / seconds;
    }
}
