package dev.executors.diagnosis;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import dev.executors.PoolActivity;
import dev.executors.PoolActivity.Running;
import dev.executors.PoolStats.Figure;
import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Gate.Hold;
import dev.executors.diagnosis.Gate.Kind;
import dev.executors.diagnosis.Work.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds what each work of a scene waits for, and who holds that. A future, a loan of a connection and the JVM's owner of a lock
 * prove it. Where there is no such proof it is presumed, and the gate says so.
 */
@SuppressWarnings("deprecation") // Thread.threadId needs JDK 19
final class GateFinder {
    /** A task with no name may have started up to one poll before it was first seen. */
    private static final Duration POLL_SLACK = Duration.ofMillis(1250);

    /** A task's start may be noted a little after its first step. */
    private static final Duration CLOCK_SLACK = Duration.ofMillis(20);

    /** How far from a wait for a permit the code that uses the permit is looked for, in frames outside the JDK. */
    private static final int NEAR = 6;

    /** Each search for presumed holders goes through all works, and there may be a lock for each of those. */
    private static final int MAX_SEARCHES = 8;

    /** An unfinished task, which was submitted no later than {@code submittedBy}. */
    private record Task(
            Supplier<Gate> gate,
            @Nullable Work work,
            @Nullable Future<?> future,
            long submittedBy) {}

    private record QueueKey(PoolReading pool, boolean young, boolean behindKey, boolean heldBack, boolean presumed) {}

    private final Scene scene;
    private final Duration minWaitAge;
    private final Map<Object, Gate> gates = new LinkedHashMap<>();
    private final IdentityHashMap<Object, Task> byFuture = new IdentityHashMap<>();
    private final Map<Long, List<Task>> bySubmitter = new HashMap<>();

    private GateFinder(Scene scene, Duration minWaitAge) {
        this.scene = scene;
        this.minWaitAge = minWaitAge;
    }

    /** Joins the scene's works to their gates, and returns those. */
    static Collection<Gate> connect(Scene scene, Duration minWaitAge) {
        GateFinder finder = new GateFinder(scene, minWaitAge);
        finder.indexTasks();
        scene.pools.stream()
                .filter(pool -> pool.lends)
                .forEach(pool -> finder.gates.put(pool, finder.connections(pool)));
        Map<PoolReading, List<Work>> unexplained = new LinkedHashMap<>();
        for (Work work : scene.works) {
            if (work.place.activity().isContention()) {
                finder.addContention(work);
            } else if (work.place.activity() == ThreadActivity.RESULT && !finder.addTasks(work)) {
                unexplained
                        .computeIfAbsent(work.pool, pool -> new ArrayList<>())
                        .add(work);
            }
        }
        unexplained.forEach(finder::addUnlistedTasks);
        finder.gates.values().stream()
                .filter(gate -> gate.presumed && !gate.isForTasks())
                .sorted(comparingInt(gate -> -gate.waiters.size()))
                .limit(MAX_SEARCHES)
                .forEach(finder::presumeHolders);
        return finder.gates.values();
    }

    private static void await(Work work, Gate gate) {
        if (work.gates.add(gate)) {
            gate.waiters.add(work);
        }
    }

    // ---------------- Results ----------------

    private void indexTasks() {
        for (Work work : scene.works) {
            Supplier<Gate> gate =
                    () -> gates.computeIfAbsent(work, key -> new Gate(Kind.RESULT, work.pool, List.of(work)));
            long began = work.pool.after - work.age().toNanos();
            index(new Task(gate, work, work.task.future(), began), work.task.submitterId());
        }
        for (PoolReading pool : scene.pools) {
            for (PoolActivity.Waiting task : pool.activity.waiting()) {
                QueueKey key = new QueueKey(
                        pool, task.waitingFor().compareTo(minWaitAge) < 0, task.behindKey(), task.heldBack(), false);
                long submitted = pool.after - task.waitingFor().toNanos();
                index(new Task(() -> queue(key), null, task.future(), submitted), task.submitterId());
            }
        }
    }

    private void index(Task task, long submitterId) {
        if (task.future != null) {
            byFuture.put(task.future, task);
        }
        bySubmitter.computeIfAbsent(submitterId, id -> new ArrayList<>()).add(task);
    }

    private Gate queue(QueueKey key) {
        return gates.computeIfAbsent(key, absent -> {
            Gate gate = new Gate(
                    Kind.QUEUE, key.pool, key.heldBack || key.pool.paused ? List.of() : scene.worksOf(key.pool));
            gate.behindKey = key.behindKey;
            gate.presumed = key.presumed;
            gate.opens = key.young;
            return gate;
        });
    }

    /**
     * A {@code CompletableFuture} or a latch does not identify a task, so it is presumed to be those that the work submitted.
     * Returns false if it may be a task that is not listed. A latch is too weak a sign of that, unless its own queue was cut.
     */
    private boolean addTasks(Work work) {
        Task exact = byFuture.get(work.blocker);
        long startedAfter = work.pool.before
                - work.age().plus(work.isNamed() ? Duration.ZERO : POLL_SLACK).toNanos();
        // Work that is parked on one task's future does not wait for a task that has a different future.
        List<Task> awaited = exact != null
                ? List.of(exact)
                : bySubmitter.getOrDefault(work.task.thread().getId(), List.of()).stream()
                        .filter(task -> task.submittedBy - startedAfter >= 0 && task.work != work)
                        .filter(task -> !(work.blocker instanceof RunnableFuture && task.future != null))
                        .toList();
        awaited.forEach(task -> await(work, task.gate.get()));
        work.presumed = exact == null && !awaited.isEmpty();
        return !awaited.isEmpty() || !(ThreadActivity.isFuture(work.blocker) || isCut(work.pool));
    }

    private static boolean isCut(PoolReading pool) {
        return pool.activity.waiting().size() == PoolActivity.MAX_WAITING;
    }

    /**
     * A polled pool lists none of its queue, and ours list only the start of a very long one. Results that nothing else explains
     * are presumed to come from such a queue: another pool's, if it has about as many tasks as are awaited, or else their own.
     */
    private void addUnlistedTasks(PoolReading own, List<Work> waiters) {
        scene.pools.stream()
                .filter(pool -> (pool.takesTasks() || (pool != own && pool.isForkJoin()))
                        && pool.stats.has(Figure.ACTIVE_COUNT)
                        && (pool.pool.isPolled() ? pool.congested && pool.stats.waitingCount() > 0 : isCut(pool)))
                .filter(pool -> {
                    long tasks = pool.stats.activeCount() + (long) pool.stats.waitingCount();
                    return pool == own
                            ? pool.stats.waitingCount() >= waiters.size()
                            : (2 * tasks >= waiters.size() && tasks <= 10L * waiters.size());
                })
                .min(comparing((PoolReading pool) -> pool == own)
                        .thenComparingInt(pool -> Math.abs(pool.stats.waitingCount() - waiters.size())))
                .map(pool -> queue(new QueueKey(pool, false, false, false, true)))
                .ifPresent(gate -> waiters.forEach(work -> await(work, gate)));
    }

    // ---------------- Connections, locks and permits ----------------

    private void addContention(Work work) {
        Place place = work.place;
        Optional<Gate> connections = lenderOf(work).map(gates::get);
        if (connections.isPresent()) {
            await(work, connections.get());
        } else if (place.ownerId() > 0) {
            Work owner = scene.on(place.ownerId());
            List<Work> holders = owner == null || owner == work || !owner.place.inTask() ? List.of() : List.of(owner);
            await(work, gates.computeIfAbsent(place.ownerId(), key -> new Gate(Kind.LOCK, work.pool, holders)));
        } else if (place.activity() != ThreadActivity.LOGGING) {
            // All that wait for one semaphore or lock are parked on one object. Others are known by their code.
            Object key = ThreadActivity.isShared(work.blocker)
                    ? work.blocker
                    : nearFrames(place).stream().limit(1).map(Frames::method).toList();
            Kind kind = place.activity() == ThreadActivity.LOCK ? Kind.LOCK : Kind.PERMIT;
            Gate gate = gates.computeIfAbsent(key, absent -> new Gate(kind, work.pool, List.of()));
            gate.presumed = true;
            await(work, gate);
        }
    }

    /** A stack does not say which pool it borrows from. Of those with waiters, it is one that has lent to this name, if any has. */
    private Optional<PoolReading> lenderOf(Work work) {
        return work.place.activity() != ThreadActivity.PERMIT || !ThreadActivity.borrows(work.place.stack())
                ? Optional.empty()
                : scene.pools.stream()
                        .filter(pool -> pool.lends && pool.stats.waitingCount() > 0)
                        .max(comparing((PoolReading pool) ->
                                        pool.usualRun(work.task.name()).isPresent())
                                .thenComparing(comparingInt(pool -> pool.stats.waitingCount())));
    }

    private Gate connections(PoolReading lender) {
        Gate gate = new Gate(Kind.CONNECTION, lender, List.of());
        for (Running loan : lender.activity.running()) {
            Work work = scene.on(loan.thread().getId());
            if (scene.cameBack(lender, loan)) {
                work = pastBorrower(lender, loan, work);
            } else if (work != null && isLeaked(lender, loan, work)) {
                work = null;
            }
            gate.holds.add(new Hold(work == null ? new Cause(lender.name(), loan.name()) : work.who(), loan, work));
        }
        gate.opens = gate.holds.size() < lender.stats.threadLimit() || lender.stats.waitingCount() == 0;
        return gate;
    }

    /** It has a name and waits for nothing. Its place is known only if its thread still seems to use a connection. */
    private Work pastBorrower(PoolReading lender, Running loan, @Nullable Work now) {
        Work past = new Work(
                scene.works.stream()
                        .filter(work -> work.isNamed() && work.task.name().equals(loan.name()))
                        .map(work -> work.pool)
                        .min(comparing(pool -> pool.lends))
                        .orElse(lender),
                loan,
                null);
        if (now != null
                && now.task.name().equals(loan.name())
                && now.place.inTask()
                && !ThreadActivity.borrows(now.place.stack())) {
            past.place = now.place;
        }
        return past;
    }

    /** Whether the borrower's thread has ended, waits for work, or runs a task that began after the loan. */
    private boolean isLeaked(PoolReading lender, Running loan, Work work) {
        Place place = work.place;
        if (work.pool.lends) {
            return !place.inTask()
                    || (place.activity() == ThreadActivity.WAITING
                            && Frames.entryPoint(place.stack()).isEmpty());
        }
        // The two ages were read at different times.
        Duration earlier = loan.runningFor().minus(work.age()).minusNanos(lender.after - work.pool.before);
        return !place.inTask() || (work.isNamed() && !work.age().isZero() && earlier.compareTo(CLOCK_SLACK) > 0);
    }

    /**
     * The JVM names no holder of a permit, and few of a lock among virtual threads. They are presumed to be the works that have
     * got further in a method where the others wait. Failing that, they are those in the class of the lock or of the throttle.
     */
    private void presumeHolders(Gate gate) {
        List<List<StackTraceElement>> waits =
                places(gate.waiters).stream().map(GateFinder::nearFrames).toList();
        List<Work> others =
                scene.works.stream().filter(work -> !work.gates.contains(gate)).toList();
        List<Work> holders = List.of();
        for (int depth = 0; depth < NEAR && holders.isEmpty(); depth++) {
            holders = passing(others, framesAt(waits, depth), GateFinder::isFurtherOn);
        }
        for (int depth = 0; depth < NEAR / 2 && holders.isEmpty(); depth++) {
            holders = passing(
                    others,
                    framesAt(waits, depth),
                    (frame, wait) -> Frames.isSameClass(frame, wait)
                            && (gate.kind == Kind.LOCK || ThreadActivity.isAsyncThrottle(wait)));
        }
        // The oldest task is first.
        holders.stream()
                .limit(gate.kind == Kind.LOCK ? 1 : Long.MAX_VALUE)
                .map(Hold::of)
                .forEach(gate.holds::add);
    }

    private static boolean isFurtherOn(StackTraceElement frame, StackTraceElement wait) {
        return frame.getLineNumber() > wait.getLineNumber()
                && frame.getMethodName().equals(wait.getMethodName())
                && frame.getClassName().equals(wait.getClassName());
    }

    private static List<Work> passing(
            List<Work> works, List<StackTraceElement> waits, BiPredicate<StackTraceElement, StackTraceElement> test) {
        Set<Place> passing = places(works);
        passing.removeIf(place ->
                place.stack().stream().noneMatch(frame -> waits.stream().anyMatch(wait -> test.test(frame, wait))));
        return works.stream().filter(work -> passing.contains(work.place)).toList();
    }

    private static Set<Place> places(List<Work> works) {
        Set<Place> places = Collections.newSetFromMap(new IdentityHashMap<>());
        works.forEach(work -> places.add(work.place));
        return places;
    }

    private static List<StackTraceElement> framesAt(List<List<StackTraceElement>> stacks, int depth) {
        return stacks.stream()
                .flatMap(stack -> stack.stream().skip(depth).limit(1))
                .distinct()
                .toList();
    }

    private static List<StackTraceElement> nearFrames(Place place) {
        return place.stack().stream().filter(Frames::isTaskCode).limit(NEAR).toList();
    }
}
