package dev.executors.internal.observe;

import dev.executors.PoolActivity;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.LoadMeter;
import dev.executors.internal.record.RecentFailures;
import dev.executors.internal.record.Recorder;
import dev.executors.internal.record.RunningTasks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Notes which thread has run which named piece of work since when, for one pool that we did not make. Thread-safe, and a piece
 * takes no lock that all share.
 *
 * <p>To feed it, call {@link #begin} from a library's hook, on the thread that does the work, and end the {@link Piece} on any
 * thread. The pool's adapter implements {@link Source}, and builds its counts on {@link #counts}. Its recorder then has exact
 * names, ages, times and failures: {@code RecordedPool.activity()} lists each piece with its thread, and {@code namesTasks()} is
 * true. If the adapter {@code servesRequests()}, pieces that are held far longer than is usual for their name are trouble.
 *
 * <p>To name a loan after its borrower, ask {@code Hooks.get().currentWork()}, which also knows the tasks of our own pools.
 */
public final class WorkInFlight {
    /** Stands for all names beyond the bound. */
    public static final String OTHER = "other";

    /** Enough for the routes of a large service. A name that is not in use costs only its counters. */
    public static final int MAX_NAMES = 1000;

    /** The innermost piece that the thread has begun, loans aside. It may have been ended by another thread. */
    private static final ThreadLocal<@Nullable Piece> CURRENT = new ThreadLocal<>();

    /** What the pieces are to their pool. */
    public enum Kind {
        /** All its tasks, as a server's requests are. */
        ALL_TASKS,
        /** Some of its tasks. The pool counts them too, and what the others do is inferred. */
        SOME_TASKS,
        /** Things that it lends, such as connections. A thread may hold several, and they are not its work. */
        LOANS
    }

    /** An {@code ObservedPool} whose work is noted. */
    public interface Source {
        /** Always the same, and null if this pool has none after all. */
        @Nullable
        WorkInFlight work();
    }

    /** A piece that holds its thread, at one instant. */
    record Held(Thread thread, String name, long age, boolean longByDesign) {}

    /** The pieces that a limit has turned away. */
    final LongAdder refused = new LongAdder();

    private final Kind kind;
    private final Ticker ticker;
    private final Map<String, NamedWork> names = new ConcurrentHashMap<>();
    private final Set<Piece> onThreads = ConcurrentHashMap.newKeySet();
    private final RecentFailures failures = new RecentFailures();
    private volatile Map<String, Integer> limits = Map.of();
    private volatile Predicate<String> limitable = name -> true;

    public WorkInFlight(Kind kind) {
        this(kind, Ticker.system());
    }

    public WorkInFlight(Kind kind, Ticker ticker) {
        this.kind = kind;
        this.ticker = ticker;
    }

    /** The name of the piece that the calling thread runs, if any. */
    public static @Nullable String current() {
        Piece piece = innermost();
        return piece == null ? null : piece.named.text;
    }

    private static @Nullable Piece innermost() {
        Piece piece = CURRENT.get();
        while (piece != null && piece.stage != Stage.ON_THREAD) {
            piece = piece.outer;
        }
        return piece;
    }

    /**
     * Notes that the calling thread begins a piece, whatever the name's limit.
     *
     * @param name one line that comes from the code, never from the work's data; a long one is shortened
     */
    public Piece begin(String name) {
        Piece piece = new Piece(named(name), kind == Kind.LOANS ? null : innermost());
        onThreads.add(piece);
        if (kind != Kind.LOANS) {
            CURRENT.set(piece);
        }
        return piece;
    }

    /** Counts a piece that never began, by its name alone. */
    public void turnAway(String name) {
        named(name).admit(0);
    }

    /** Takes each name's {@code maxRunning} as the most pieces that {@link Piece#admitAs} lets be open at once. */
    public void setLimits(PoolSettings settings) {
        Map<String, Integer> given = new HashMap<>();
        settings.tasks().forEach((name, own) -> {
            if (own.get(Setting.MAX_RUNNING) instanceof Integer limit) {
                given.put(name, limit);
            }
        });
        limits = given;
    }

    public PoolSettings withLimits(PoolSettings.Builder settings) {
        limits.forEach((name, limit) -> settings.task(name, Setting.MAX_RUNNING, limit));
        return settings.build();
    }

    /** Says which names can have a limit, so that no diagnosis offers one that would be refused. */
    public void limitOnly(Predicate<String> names) {
        limitable = names;
    }

    /**
     * The active, completed and failed counts. Pieces that were turned away are left out, since a pool that counts a rejection is in
     * trouble, and one whose limit does its job is not.
     */
    public PoolStats.Builder counts() {
        long completed = 0;
        long failed = 0;
        for (NamedWork named : names.values()) {
            TaskStats stats = named.stats(0);
            completed += stats.completed();
            failed += stats.failed();
        }
        return PoolStats.builder()
                .activeCount(onThreads.size())
                .completedTaskCount(completed)
                .failedTaskCount(failed);
    }

    /** A name with a limit is always told apart. */
    private NamedWork named(String name) {
        String text = NamedWork.shorten(name);
        NamedWork known = names.get(text);
        if (known != null) {
            return known;
        }
        boolean fits = names.size() < MAX_NAMES || limits.containsKey(text);
        return names.computeIfAbsent(fits ? text : OTHER, NamedWork::new);
    }

    // ---------------- For the recorder ----------------

    Kind kind() {
        return kind;
    }

    List<Held> held() {
        long now = ticker.now();
        List<Held> held = new ArrayList<>();
        for (Piece piece : onThreads) {
            long age = Math.max(0, now - piece.began);
            // The test may read an object that is in use, so it is spared while the answer cannot matter.
            held.add(new Held(
                    piece.thread,
                    piece.named.text,
                    age,
                    age >= Recorder.MIN_OVERDUE_NANOS && piece.isLong.getAsBoolean()));
        }
        return held;
    }

    /** Gives the meter the times since the last call, and returns the counts with the ages of these pieces. */
    Map<String, RunningTasks.Named> read(List<Held> held, LoadMeter meter) {
        Map<String, RunningTasks.Named> byName = new HashMap<>();
        names.forEach((text, named) -> byName.put(text, named.read(meter)));
        for (Held piece : held) {
            RunningTasks.Named aged = new RunningTasks.Named(0, 0, piece.age, piece.longByDesign ? 0 : piece.age);
            byName.merge(piece.name, aged, RunningTasks.Named::plus);
        }
        return byName;
    }

    List<TaskStats> taskStats() {
        Map<NamedWork, Integer> unadmitted = new HashMap<>();
        onThreads.stream()
                .filter(piece -> !piece.admitted)
                .forEach(piece -> unadmitted.merge(piece.named, 1, Integer::sum));
        return names.values().stream()
                .map(named -> named.stats(unadmitted.getOrDefault(named, 0)))
                .filter(task -> task.running() + task.completed() + task.turnedAway() > 0)
                .toList();
    }

    @Nullable
    String traceIdOn(Thread thread) {
        for (Piece piece : onThreads) {
            if (piece.thread.equals(thread) && piece.traceId != null) {
                return piece.traceId;
            }
        }
        return null;
    }

    boolean canLimit(String name) {
        return !name.equals(OTHER) && limitable.test(name);
    }

    List<PoolActivity.Failure> recentFailures() {
        return failures.toList();
    }

    private enum Stage {
        ON_THREAD,
        OFF_THREAD,
        ENDED
    }

    /** One piece of work. Only its first end counts. */
    public final class Piece {
        private final Thread thread = Thread.currentThread();
        private final long began = ticker.now();
        private final @Nullable Piece outer;

        // These three change under its monitor.
        private volatile Stage stage = Stage.ON_THREAD;
        private volatile NamedWork named;
        private volatile boolean admitted;

        private volatile BooleanSupplier isLong = () -> false;

        /** Not volatile: only a diagnosis reads it, long after it was set. */
        private @Nullable String traceId;

        /** An object's first identity hash costs more than all the rest. */
        private final int hash = ThreadLocalRandom.current().nextInt();

        private Piece(NamedWork named, @Nullable Piece outer) {
            this.named = named;
            this.outer = outer;
        }

        /**
         * Gives it its real name, if that name's limit has room. Otherwise it is over, counts only as turned away, and this returns
         * false. It does nothing once the piece has been admitted, or has left its thread.
         */
        public synchronized boolean admitAs(String name) {
            if (admitted || stage != Stage.ON_THREAD) {
                return true;
            }
            named = named(name);
            admitted = named.admit(limits.getOrDefault(named.text, Integer.MAX_VALUE));
            if (!admitted) {
                moveTo(Stage.ENDED);
                refused.increment();
            }
            return admitted;
        }

        /**
         * Says that it is long by design, as a stream is, whenever the test holds. It is then never stuck or overdue, and is listed
         * with an age of zero. Other threads run the test, perhaps just after the piece has ended.
         */
        public void longWhen(BooleanSupplier test) {
            isLong = test;
        }

        /** Notes the trace that it is part of. */
        public void traceAs(@Nullable String traceId) {
            this.traceId = traceId;
        }

        /** Its thread is free and its time is taken, but its outcome comes later. It counts against its limit until it ends. */
        public synchronized void leaveThread() {
            if (stage == Stage.ON_THREAD) {
                named.ran(moveTo(Stage.OFF_THREAD), false);
            }
        }

        /** Says whether this was its first end. */
        public synchronized boolean end(boolean failed) {
            boolean open = stage != Stage.ENDED;
            if (open) {
                named.ended(admitted, moveTo(Stage.ENDED), failed);
            }
            return open;
        }

        /** Ends it as failed, and keeps the failure's class and frames. */
        public void fail(Throwable failure) {
            if (end(true)) {
                failures.add(named.text, Runnable.class, failure, ticker.now());
            }
        }

        /** Returns for how long it has held its thread, or -1 if it had left that. */
        @SuppressWarnings("ReferenceEquality")
        private long moveTo(Stage next) {
            stage = next;
            if (kind != Kind.LOANS && CURRENT.get() == this) {
                CURRENT.set(outer);
            }
            return onThreads.remove(this) ? ticker.now() - began : -1;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
