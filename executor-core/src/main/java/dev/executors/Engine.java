package dev.executors;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.BlockedCallers.Caller;
import dev.executors.Rejections.Rejection;
import dev.executors.TaskRunner.Outcome;
import dev.executors.Worker.Status;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.RunningTasks;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one owner of a pool's locks, settings and counters. Every decision about a task or a worker is made here. The
 * structures that it uses decide nothing and do not refer back to it. Threads call its methods and never use its fields.
 * {@code docs/architecture.md} gives the overview.
 *
 * <h2>Locks</h2>
 *
 * The queue's head and tail each have a lock. <i>The pool's lock</i> is both of them together. State changes under the
 * pool's lock, so resizing, growth, priorities and shutdown cannot race, and {@link PoolStats} is exact. It follows that
 * such state may be <i>read</i> under either lock alone.
 *
 * <p>A <i>fast path</i> skips {@link #settle} and takes one lock alone, so that a submitter and a worker share none. There are
 * four, each beside its slow path: {@link #tryAppend} and {@link #tryAddDelayed} and {@link #tryRemoveDelayed} at the tail, and
 * {@link #tryNextTask} at the head. Each is open only while its step cannot break an invariant, and says why. For a task with
 * a key or a priority, it also tries the other lock. {@link #changeStateIfWaiting} takes the head's lock alone too, but changes
 * only a future.
 *
 * <p>Error Prone checks {@link GuardedBy}. It cannot express "one end alone", so the fast paths are exempt, and the
 * structures that they call assert the lock that they need.
 *
 * <h2>Invariants</h2>
 *
 * A slow path changes only what it came to change. Then {@link #settle}, which runs before each unlock, restores these:
 *
 * <ol>
 *   <li>Unless the pool is paused, a ready task never waits beside an idle worker, except while another worker is certain
 *       to look at the queue. When that one takes a task, the same rule wakes the next.
 *   <li>A ready task that no worker is free for has a thread on its way, if the growth rule allows one. After a thread has
 *       failed to start, the timer tries again.
 *   <li>No worker idles above the limit. A busy one retires when its task ends.
 *   <li>No caller is blocked while there is room for its task.
 *   <li>The timer thread will be awake at the next deadline.
 *   <li>A pool that is shut down, with no task and no worker, terminates.
 *   <li>No task waits at one of the {@link TaskGates} that would let it pass.
 * </ol>
 *
 * Under {@code -ea}, {@link #brokenInvariant} checks them each time, and also that every accepted task is accounted for.
 * A task that a free worker is about to take counts as active, not as queued. So a direct hand-off is just a queue of
 * capacity 0.
 *
 * <h2>User code</h2>
 *
 * None runs under a lock. A step that needs user code, such as making a thread or cancelling a future, is deferred until
 * the unlock. The timer thread must not be held up, so it passes such steps on to the {@link CallbackQueue}.
 *
 * <h2>Stack overflow</h2>
 *
 * A caller may be close to the end of its stack, where any call can throw. {@link PoolLock#lock} checks for room first.
 * That is too slow for the code that a caller runs for each task, which therefore makes its change after its
 * last call, counts it with a plain store, and releases its locks with plain stores if it fails.
 */
final class Engine implements JobOwner {
    /** How often a submitter sleeps to learn whether the pool's only thread, which another is starting, will exist. */
    private static final int FIRST_THREAD_WAITS = 1000;

    private static final long THREAD_RETRY_NANOS = 100_000_000;

    /** How often a large ring is checked for memory to give back. */
    private static final long TRIM_NANOS = 1_000_000_000;

    /** A check of the run timeout visits every worker, so a huge pool waits this long for each thousand between checks. */
    private static final long TIMEOUT_CHECK_PAUSE_NANOS = 1_000_000;

    /** How often the timer looks whether a task has started that timed out before it could. */
    private static final long LATE_START_CHECK_NANOS = 10_000_000;

    /** Reading a thread's stack pauses the JVM, so only the first few tasks that time out together get theirs. */
    private static final int STACKS_PER_TIMEOUT_CHECK = 8;

    /** A worker of a fair queue looks at the new arrivals at least once in so many short tasks. */
    private static final int TASKS_PER_SORT = 256;

    /** An answer of {@link #admit}: ask again in a moment. */
    private static final Object RETRY = new Object();

    // Immutable or thread-safe.
    private final String name;
    private final boolean sameThread;
    private final Ticker ticker;
    private final ThreadFactory threadFactory;
    private final boolean hasUsersThreadFactory;
    private final OwnThreads ownThreads;
    private final TaskNames names = new TaskNames();
    private final PoolLog log;
    private final Listeners listeners;
    private final TaskRunner runner;
    private final TaskTimes times;
    private final Rejections rejections;
    private final Sizer sizer;
    private final Runnable startTimer;
    private final CountDownLatch termination = new CountDownLatch(1);

    private final PoolLock lock;
    private final QueueEnd head;
    private final QueueEnd tail;

    // Written under the pool's lock, and read with none. The one exception is the last step, to TERMINATED.
    private volatile PoolState state = PoolState.RUNNING;
    private volatile EffectiveSettings settings;

    @GuardedBy("lock")
    private final TaskQueue queue;

    @GuardedBy("lock")
    private final TaskGates gates;

    @GuardedBy("lock")
    private final TaskCounters counters;

    @GuardedBy("lock")
    private final SpinPolicy spinPolicy;

    @GuardedBy("lock")
    private final WorkerSet workers = new WorkerSet();

    @GuardedBy("lock")
    private final BlockedCallers blocked = new BlockedCallers();

    @GuardedBy("lock")
    private final CallbackQueue callbacks = new CallbackQueue();

    @GuardedBy("lock")
    private final TimerState timer = new TimerState();

    /** The most workers for now: the max size, or the size that adaptive growth chose. */
    @GuardedBy("lock")
    private int limit;

    /** Accepted tasks that a worker has, and that are not counted as ended yet. */
    @GuardedBy("lock")
    private int runningTasks;

    /** If not null, only these threads may submit. */
    @GuardedBy("lock")
    private @Nullable List<OwnThreads> allowedSubmitters;

    @GuardedBy("lock")
    private boolean nextTaskFastPathOpen;

    /** When to try again after a thread has failed to start. */
    @GuardedBy("lock")
    private long retryThreadAt = Ticker.NEVER;

    /** No running task passes the run timeout before this. */
    @GuardedBy("lock")
    private long checkRunTimeoutAt = Ticker.NEVER;

    @GuardedBy("lock")
    private long adaptAt = Ticker.NEVER;

    @GuardedBy("lock")
    private long trimAt = Ticker.NEVER;

    /** When a pause last ended. */
    @GuardedBy("lock")
    private long resumedAt;

    /** A broken invariant is reported once. Otherwise one miscounted task would stop the pool for good. */
    @GuardedBy("lock")
    private boolean reportedBrokenInvariant;

    @SuppressWarnings("GuardedBy") // the lock calls settle, and the queue calls keyMayBeFree, only while it is held
    Engine(ManagedExecutor pool, ManagedExecutor.Builder<?, ?> builder, EffectiveSettings settings, Sizer sizer) {
        this.settings = settings;
        name = builder.name;
        sameThread = builder.sameThread;
        ticker = builder.ticker != null ? builder.ticker : Ticker.system();
        ThreadFactories factories = new ThreadFactories(name, settings.all);
        hasUsersThreadFactory = builder.threadFactory != null;
        threadFactory = builder.threadFactory != null ? builder.threadFactory : factories.forWorkers();
        log = new PoolLog(name, ticker, names);
        ownThreads = new OwnThreads(factories, log);
        lock = new PoolLock(this::settle, ownThreads::run);
        head = lock.head;
        tail = lock.tail;
        listeners = new Listeners(pool, builder.listeners, log, names, lock::isPartlyHeld);
        runner = new TaskRunner(listeners, log, ticker, names, this::settings);
        rejections = new Rejections(pool, builder.rejectionHandler, listeners, runner, ownThreads);
        queue = new TaskQueue(head, tail, new ArrivalStamps(ticker), names, blocked::keyMayBeFree);
        gates = queue.gates();
        times = new TaskTimes(listeners, names, queue::looksReady);
        counters = new TaskCounters(head, tail);
        spinPolicy = new SpinPolicy(head);
        this.sizer = sizer;
        BooleanSupplier timerStarter = ownThreads.starter("timer", () -> runTimer(timer));
        startTimer = () -> startTimer(timerStarter, timer);
    }

    // ---------------- Submitting ----------------

    /** Accepts or rejects an entry. Under a policy that blocks, it waits for at most {@code maxWait} nanoseconds. */
    void submit(Object given, long maxWait) {
        Object entry = settings.fair ? noteIfSubtask(given) : given;
        boolean accepted = entry instanceof ScheduledJob<?> job ? tryAddDelayed(job) : tryAppend(entry);
        if (!accepted) {
            submitSlowly(entry, maxWait);
        }
    }

    /** Returns the entry to submit, which may stand for a bare one. */
    private Object noteIfSubtask(Object entry) {
        Worker parent = ownThreads.currentWorker();
        if (parent == null) {
            return entry;
        }
        TaskNode node = TaskNode.of(entry);
        node.isSubtask = true;
        parent.subtask = node;
        return node.job;
    }

    /**
     * Fast path. Up to {@code tail.maxDepth} the queue has room, the ring has a slot, and no thread has to be woken or
     * started for a new task. Only the pool's lock can change that, because a worker's fast path never grows the queue. A
     * worker takes the pool's lock to go to sleep. So it either sees this task, or closes this path unless another worker
     * is certain to look at the queue. With a queue timeout, the timer's next turn comes before a new task could expire.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryAppend(Object entry) {
        QueueEnd tail = this.tail;
        tail.lock();
        try {
            if (tail.position >= tail.appendUntil) {
                tail.appendUntil = head.observedPosition() + tail.maxDepth;
            }
            boolean open = tail.position < tail.appendUntil;
            TaskNode node = Entries.node(entry);
            if (open && node != null && node.isOrdered()) {
                open = !settings.fair && tryAddOrdered(entry);
            } else if (open) {
                queue.append(entry, settings.queueTimeout != 0);
                tail.tasks++;
            }
            tail.unlock();
            return open;
        } catch (Throwable thrown) {
            tail.locked = 0;
            throw thrown;
        }
    }

    /**
     * The rest of {@link #tryAppend}, for a task with a key or a priority. Workers change those lists, so it takes the head's
     * lock too. The task may wait outside the ring, so it lowers the ring's share of the room. It cannot count on a free worker,
     * since its key may be busy.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryAddOrdered(Object entry) {
        if (!head.tryLock()) {
            return false;
        }
        try {
            boolean open = hasRoom(false);
            if (open) {
                tail.maxDepth--;
                tail.appendUntil--;
                enqueue(entry, Thread.currentThread());
            }
            head.unlock();
            return open;
        } catch (Throwable thrown) {
            head.locked = 0;
            throw thrown;
        }
    }

    /** How many tasks {@link #tryAppend} may leave in the ring before an arrival needs more than a slot. */
    @GuardedBy("lock")
    private int appendDepth() {
        boolean closed = state != PoolState.RUNNING
                || settings.paused
                || (settings.queueTimeout != 0
                        && !timer.isAwakeBy(Ticker.plus(queue.lastArrival(), settings.queueTimeout)))
                || queue.delayed() > 0
                || sameThread
                || !settings.byName.isEmpty()
                || allowedSubmitters != null
                || !blocked.isEmpty()
                || workers.needsWakeUp()
                || !hasCoreThreads();
        if (closed) {
            return 0;
        }
        int free = workers.free();
        int room = workers.size() < eagerSize() ? free : Math.max(settings.capacity - callbacks.placesHeld(), free);
        if (settings.fair) { // Up to one group's share, no task could be refused.
            room = Math.min(room, TaskGates.shareOf(settings.capacity) - callbacks.placesHeld());
        }
        return queue.ringShareOf(room);
    }

    /**
     * Fast path, for the many scheduled tasks that are timeouts and never fire. The slow path would do nothing more if no
     * delayed task is due, this one included, the timer will be awake in time anyway, and the core threads exist. Another
     * task is delayed already, so {@link #tryAppend} is closed, and nothing can overtake this one once it is due.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryAddDelayed(ScheduledJob<?> job) {
        tail.lock();
        try {
            boolean open = queue.delayed() > 0
                    && Math.min(job.due(), queue.nextDue()) > job.createdAt
                    && !queue.wouldReachGates(job)
                    && timer.isAwakeBy(job.due())
                    && state == PoolState.RUNNING
                    && allowedSubmitters == null
                    && (settings.threadPerTask || hasCoreThreads());
            if (open) {
                queue.addDelayed(job);
                tail.tasks++;
            }
            tail.unlock();
            return open;
        } catch (Throwable thrown) {
            tail.locked = 0;
            throw thrown;
        }
    }

    /** Slow path. Each round decides under the lock, and then does outside it what was decided. */
    private void submitSlowly(Object entry, long maxWait) {
        boolean startedThread = false;
        Throwable threadFailure = null;
        for (int waits = 0; ; ) {
            Object step = lockAndAdmit(entry, maxWait, startedThread, threadFailure, waits < FIRST_THREAD_WAITS);
            if (step == null) {
                return;
            } else if (step instanceof Worker worker) {
                boolean hasTask = worker.entry != null; // No other thread writes this before the worker starts.
                if (hasTask && sameThread) {
                    runOnCaller(worker);
                    return;
                }
                threadFailure = startThread(worker);
                startedThread = threadFailure == null;
                if (startedThread && hasTask) {
                    return;
                }
            } else if (step == RETRY) {
                waits++;
                Parker.sleepBriefly();
            } else {
                Rejection rejection = step instanceof Caller caller ? awaitRoom(caller) : (Rejection) step;
                if (rejection != null) {
                    rejections.carryOut(rejection, entry);
                }
                return;
            }
        }
    }

    /** Calls {@link #admit} under the lock, and leaves the pool working even if the caller runs out of stack or heap. */
    @SuppressWarnings("GuardedBy") // the nested try hides the unlock from the checker
    private @Nullable Object lockAndAdmit(
            Object entry, long maxWait, boolean startedThread, @Nullable Throwable threadFailure, boolean mayRetry) {
        Object step = null;
        lock.lockWithoutStackCheck();
        long releases = lock.releases;
        // If this hold is cut short, the next submitter takes the slow path and settles the pool.
        tail.maxDepth = 0;
        tail.appendUntil = 0;
        try {
            try {
                step = admit(entry, maxWait, startedThread, threadFailure, mayRetry);
                return step;
            } finally {
                lock.unlock();
            }
        } catch (Throwable thrown) {
            if (lock.releases == releases) { // The call of unlock itself overflowed the stack.
                head.locked = 0;
                tail.locked = 0;
            }
            if (step instanceof Worker worker) {
                return worker; // It is counted already, so it must be started. That settles the pool again.
            }
            throw thrown;
        }
    }

    /**
     * Decides what becomes of a new entry.
     *
     * @return null if it was accepted, a {@link Worker} to start, a {@link Caller} to wait as, a {@link Rejection}, or
     *     {@link #RETRY}
     */
    @GuardedBy("lock")
    private @Nullable Object admit(
            Object entry, long maxWait, boolean startedThread, @Nullable Throwable threadFailure, boolean mayRetry) {
        if (gates.exist()) {
            lock.checkStack();
            openGates();
        }
        if (entry instanceof ScheduledJob<?> job) {
            releaseDue(job.createdAt);
        } else if (queue.delayed() > 0) {
            releaseDue(ticker.now());
        }
        if (!isOpenToCaller()) {
            return reject(RejectReason.SHUTDOWN, null);
        }
        boolean ready = queue.wouldBeReady(entry);
        boolean room = hasRoomFor(entry, ready);
        if (sameThread && ready && !settings.paused) {
            Worker worker = reserveWorker(entry);
            markStarted(worker, Thread.currentThread());
            return worker;
        }
        if (threadFailure == null && needsNewWorker(ready, room, startedThread)) {
            // The new worker gets this task unless that would let it overtake others. In a full queue it must, as in
            // the JDK.
            boolean withTask = ready && (queue.ready() <= freeWorkers() || (!room && !settings.byPriority));
            return reserveWorker(withTask ? entry : null);
        }
        if (workers.started() == 0 && !settings.paused && !settings.threadPerTask) {
            if (threadFailure != null) {
                return reject(RejectReason.NO_THREAD, threadFailure);
            } else if (!startedThread && mayRetry) {
                return RETRY;
            }
        }
        if (room || evictOldest(entry)) {
            if (workers.needsWakeUp()) {
                lock.checkStack(); // Fail before the task is accepted, not while its worker is woken.
            }
            enqueue(entry, Thread.currentThread());
            return null;
        }
        gates.noteRefusal(entry);
        if (mustBlock(entry)) {
            lock.checkStack();
            Caller caller = new Caller(entry, names.of(entry), ticker.now(), maxWait);
            caller.setDeadline(settings.blockTimeout);
            blocked.add(caller);
            return caller;
        }
        return rejectAsFull(entry);
    }

    @GuardedBy("lock")
    private void enqueue(Object entry, Thread submitter) {
        boolean ageMatters = settings.queueTimeout != 0 || settings.policy == RejectionPolicy.DISCARD_OLDEST;
        queue.add(entry, submitter, settings.byPriority, ageMatters);
        tail.tasks++;
    }

    @GuardedBy("lock")
    private void releaseDue(long now) {
        if (queue.nextDue() <= now) {
            lock.checkStack();
        }
        queue.releaseDue(now);
    }

    /** Whether the calling thread would wait for room, and not be turned away at once, if it found the pool full. */
    boolean blocksCaller(Object entry) {
        lock.lock();
        try {
            return isOpenToCaller() && mustBlock(entry);
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private boolean isOpenToCaller() {
        return state == PoolState.RUNNING
                && (allowedSubmitters == null || allowedSubmitters.stream().anyMatch(OwnThreads::includeCurrentThread));
    }

    /** Tasks that wait for a thread, for their key or at a gate, and that no free worker is about to take. */
    @GuardedBy("lock")
    private int waitingTasks() {
        return Math.max(0, queue.ready() - freeWorkers()) + queue.held();
    }

    /** How much of the queue's capacity is in use. */
    @GuardedBy("lock")
    private int occupancy() {
        return waitingTasks() + callbacks.placesHeld();
    }

    @GuardedBy("lock")
    private boolean hasRoom(boolean forReadyTask) {
        return occupancy() < settings.capacity || (forReadyTask && queue.ready() < freeWorkers());
    }

    @GuardedBy("lock")
    private boolean hasRoomFor(Object entry, boolean ready) {
        return gates.exist()
                ? gates.haveRoomFor(entry, occupancy(), settings.capacity) || (ready && queue.ready() < freeWorkers())
                : hasRoom(ready);
    }

    /** Makes the tasks ready that may pass their gates. */
    @GuardedBy("lock")
    private void openGates() {
        if (gates.exist()) {
            gates.setThreads(sameThread ? Integer.MAX_VALUE : limit, isPaused(), state != PoolState.RUNNING);
            queue.sortArrivals();
            gates.open();
        }
    }

    @GuardedBy("lock")
    private boolean needsNewWorker(boolean ready, boolean room, boolean startedThread) {
        if (settings.paused || workers.size() >= limit) {
            return false;
        }
        if (!room) {
            return newWorkerMakesRoom(ready);
        }
        if (startedThread || (settings.threadPerTask && !ready)) {
            return false;
        }
        return workers.size() < settings.minSize()
                || (ready && workers.size() < eagerSize() && queue.ready() >= freeWorkers());
    }

    /** In a full pool a new worker makes room, unless every task is waiting for its key. */
    @GuardedBy("lock")
    private boolean newWorkerMakesRoom(boolean forReadyTask) {
        return forReadyTask || queue.ready() > freeWorkers();
    }

    // ---------------- A full pool ----------------

    /** A queue above a lowered bound keeps what it holds, so it evicts nothing that is not the new task's own kind. */
    @GuardedBy("lock")
    private boolean evictOldest(Object entry) {
        if (settings.policy != RejectionPolicy.DISCARD_OLDEST
                || settings.capacity == 0
                || (occupancy() > settings.capacity && !gates.confine(entry))) {
            return false;
        }
        lock.checkStack();
        Object oldest = queue.evictFor(entry, queue.ready() > freeWorkers());
        if (oldest == null) {
            return false;
        }
        counters.countDropped(DropReason.EVICTED, 1);
        lock.afterUnlock(() -> listeners.dropped(oldest, DropReason.EVICTED, null));
        return true;
    }

    /** Whether the caller should wait for room. A worker never does, because it may be the one that has to make room. */
    @GuardedBy("lock")
    private boolean mustBlock(Object entry) {
        RejectionPolicy policy = settings.policy;
        return (policy == RejectionPolicy.BLOCK || (policy == RejectionPolicy.CALLER_RUNS && !mayRunOnCaller(entry)))
                && !ownThreads.includeCurrentThread();
    }

    /** On its caller's thread, a task would be out of its key's order, or beyond its name's limit. */
    private boolean mayRunOnCaller(Object entry) {
        return Entries.keyQueue(entry) == null && !settings.of(entry, names).holdsBack();
    }

    /** Applies the policy to a task that found the pool full and does not wait, or waits no longer. */
    @GuardedBy("lock")
    private Rejection rejectAsFull(Object entry) {
        boolean mayRunHere = mayRunOnCaller(entry) && !settings.paused;
        RejectReason reason = switch (settings.policy) {
            case ABORT -> RejectReason.FULL;
            case CALLER_RUNS -> mayRunHere ? RejectReason.CALLER_RAN : RejectReason.FULL;
            case BLOCK -> mayRunHere && ownThreads.includeCurrentThread() ? RejectReason.CALLER_RAN : RejectReason.FULL;
            case DISCARD, DISCARD_OLDEST -> Entries.mustRun(entry) ? RejectReason.FULL : RejectReason.DISCARDED;
        };
        return reject(reason, null);
    }

    @GuardedBy("lock")
    private Rejection reject(RejectReason reason, @Nullable Throwable cause) {
        counters.countRejected(reason);
        if (rejections.mayRun(reason)) {
            counters.countUnseen();
        }
        return new Rejection(reason, cause, settings, workers.started(), limit, occupancy());
    }

    /** Blocks the caller. Returns null once its task has been accepted. */
    private @Nullable Rejection awaitRoom(Caller caller) {
        while (true) {
            caller.park(ticker);
            lock.lockWithoutStackCheck(); // It was checked in admit.
            try {
                if (caller.accepted) {
                    return null;
                }
                caller.setDeadline(settings.blockTimeout);
                if (!isOpenToCaller()) {
                    blocked.remove(caller);
                    return reject(RejectReason.SHUTDOWN, null);
                }
                if (!mustBlock(caller.entry)
                        || ticker.now() >= caller.wakeAt
                        || Thread.currentThread().isInterrupted()) {
                    blocked.remove(caller);
                    return rejectAsFull(caller.entry);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /**
     * Accepts the tasks of blocked callers in the same hold in which room appears, so that no newcomer can take it. Room in
     * the queue goes to the first caller. A free worker goes to the first whose key is not busy. Behind gates, each
     * name, group and key has its own room, so they take turns.
     */
    @GuardedBy("lock")
    private void admitBlockedCallers() {
        boolean admitted = state == PoolState.RUNNING;
        while (admitted && !blocked.isEmpty()) {
            admitted = gates.exist()
                    ? !isFullForAll() && admitBlocked(blocked.firstThat(this::couldBeAdmitted))
                    : admitBlocked(blocked.first()) || admitBlocked(blocked.firstReady());
        }
    }

    /** Spares each hold a walk past all callers, who may be thousands and each of another group or key. */
    @GuardedBy("lock")
    private boolean isFullForAll() {
        return gates.freePlaces(occupancy(), settings.capacity) <= 0
                && queue.ready() >= freeWorkers()
                && (settings.paused || !mayAddWorker());
    }

    @SuppressWarnings("GuardedBy") // the list of callers calls it under the lock
    private boolean couldBeAdmitted(Caller caller) {
        boolean ready = queue.wouldBeReady(caller.entry);
        return hasRoomFor(caller.entry, ready) || (ready && !settings.paused && mayAddWorker());
    }

    @GuardedBy("lock")
    private boolean admitBlocked(@Nullable Caller caller) {
        if (caller == null) {
            return false;
        }
        boolean ready = queue.wouldBeReady(caller.entry);
        if (!hasRoomFor(caller.entry, ready) && !settings.paused && newWorkerMakesRoom(ready)) {
            addWorker();
        }
        if (!hasRoomFor(caller.entry, ready)) {
            return false;
        }
        lock.wake(caller);
        enqueue(caller.entry, requireNonNull(caller.thread));
        caller.accepted = true;
        blocked.remove(caller);
        return true;
    }

    /** Has blocked callers look at the state and the settings again. */
    @GuardedBy("lock")
    private void wakeBlockedCallers() {
        blocked.toList().forEach(lock::wake);
    }

    // ---------------- Adding workers ----------------

    /** Workers that a ready task can count on. */
    @GuardedBy("lock")
    private int freeWorkers() {
        return isPaused() ? 0 : workers.free();
    }

    @GuardedBy("lock")
    private boolean hasCoreThreads() {
        return workers.started() > 0 && workers.size() >= settings.core;
    }

    /** The size up to which a task that would wait gets a new thread, even though the queue has room. */
    @GuardedBy("lock")
    private int eagerSize() {
        return settings.growth == Growth.QUEUE_FIRST ? settings.minSize() : limit;
    }

    /** Counts a new worker. The caller must pass it to {@link #startThread} after the unlock. */
    @GuardedBy("lock")
    private Worker reserveWorker(@Nullable Object firstTask) {
        lock.checkStack();
        Worker worker = newWorker();
        if (firstTask != null) {
            queue.bypassInto(worker, firstTask);
        }
        join(worker, firstTask == null ? Status.STARTING : Status.STARTING_WITH_TASK);
        return worker;
    }

    @GuardedBy("lock")
    private boolean mayAddWorker() {
        return workers.size() < limit && retryThreadAt == Ticker.NEVER;
    }

    /** Starts a worker after the unlock, unless the limit or a recent failure forbids it. */
    @GuardedBy("lock")
    private boolean addWorker() {
        if (!mayAddWorker()) {
            return false;
        }
        lock.checkStack();
        Worker worker = newWorker();
        if (hasUsersThreadFactory && timer.thread == Thread.currentThread()) {
            addCallback(() -> startThread(worker)); // A slow factory must not hold up the timeouts.
        } else {
            lock.afterUnlock(() -> startThread(worker));
        }
        join(worker, Status.STARTING);
        return true;
    }

    private Worker newWorker() {
        return new Worker(new Stopwatch(ticker, times, names.other));
    }

    @GuardedBy("lock")
    private void join(Worker worker, Status status) {
        if (workers.size() == settings.core) {
            wakeIdleWorkers(); // They went to sleep with no deadline, and one of them is now spare.
        }
        workers.setStatus(worker, status);
    }

    /** Starts workers, up to a size, for the ready tasks that have none. */
    @GuardedBy("lock")
    private void addWorkersForQueue(int upTo) {
        while (workers.size() < upTo && !isPaused() && queue.ready() > workers.free()) {
            if (!addWorker()) {
                return;
            }
        }
    }

    /** Has idle workers look at their deadlines again. */
    @GuardedBy("lock")
    private void wakeIdleWorkers() {
        for (Worker idle : workers.idle()) {
            lock.wake(idle);
        }
    }

    /** Makes and starts a reserved worker's thread, with no lock held. Returns why that failed, or null. */
    private @Nullable Throwable startThread(Worker worker) {
        // Nobody waits to hear that a virtual thread with no task has started, so it spares its starter the lock.
        boolean recordsItself = settings.threadPerTask && worker.entry == null;
        Thread thread = null;
        Throwable failure = null;
        Object role = ownThreads.join(null); // The pool cannot terminate until the factory returns.
        try {
            Runnable loop = new WorkerLoop(this, worker, runner, ownThreads);
            thread = requireNonNull(threadFactory.newThread(loop), "The thread factory returned null.");
            thread.start();
        } catch (Throwable thrown) {
            failure = thrown;
        } finally {
            ownThreads.leave(role);
        }
        if (failure == null && recordsItself) {
            return null;
        }
        lock.lockWithoutStackCheck(); // It was checked when the worker was reserved.
        try {
            if (failure == null) {
                markStarted(worker, requireNonNull(thread));
            }
            if (worker.started) {
                return null; // Even if its factory started it and then failed.
            }
            if (worker.entry != null) {
                queue.leaveGates(worker, -1, false);
                queue.releaseKey(worker.entry);
                worker.entry = null;
            }
            workers.setStatus(worker, Status.RETIRED);
            retryThreadAt = Math.min(retryThreadAt, ticker.now() + THREAD_RETRY_NANOS);
        } finally {
            lock.unlock();
        }
        log.threadNotStarted(requireNonNull(failure));
        return failure;
    }

    /** The starter of a thread and the thread itself both call this. The first call accepts the worker's first task. */
    @GuardedBy("lock")
    private void markStarted(Worker worker, Thread thread) {
        if (!worker.started) {
            workers.markStarted(worker, thread);
            if (worker.status == Status.STARTING_WITH_TASK) {
                workers.setStatus(worker, Status.BUSY);
                tail.tasks++;
                taskStarted(worker);
            }
        }
    }

    // ---------------- A worker's turn ----------------

    /** A worker's thread has begun to run, or starts its loop again after a failure. */
    Status workerStarted(Worker worker) {
        lock.lockOnShallowStack();
        try {
            if (worker.status == Status.RETIRED) {
                return Status.RETIRED; // Its factory started it and then failed.
            }
            markStarted(worker, Thread.currentThread());
            Object entry = worker.entry;
            if (entry == null) {
                return nextStatus(worker);
            }
            worker.restartClock();
            Entries.claim(entry);
            return Status.BUSY;
        } finally {
            lock.unlock();
        }
    }

    /** Counts the task that a worker has ended, and tells the worker what to do next. */
    Status finishTask(Worker worker, Outcome outcome) {
        Object ended = requireNonNull(worker.entry);
        boolean needsNoCleanup =
                outcome == Outcome.SUCCEEDED && !Entries.isPeriodic(ended) && !worker.watch.isSlowButUnsampled();
        if (needsNoCleanup && !settings.threadPerTask && tryNextTask(worker, ended)) {
            return Status.BUSY;
        }
        worker.watch.pause();
        deliverTimes(worker, ended);
        lock.lockOnShallowStack();
        try {
            endTask(worker, outcome);
            if (!settings.threadPerTask) {
                return nextStatus(worker);
            }
            // A virtual thread runs one task. Another takes its place if more are ready.
            int size = workers.size();
            workers.setStatus(worker, Status.RETIRED);
            addWorkersForQueue(size);
            return Status.RETIRED;
        } finally {
            lock.unlock();
        }
    }

    /**
     * Fast path, after a task that needs only to be counted. The worker stays busy, one task ends as another starts, and the
     * queue only shrinks. That matters only to a blocked caller, a pause or a lowered limit, and each of those closes this
     * path. The new task's run timeout is later than the old one's, which the timer awaits. A task that may have expired
     * takes the slow path. A worker's stack is shallow here, so it can unlock in the usual way.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryNextTask(Worker worker, Object ended) {
        QueueEnd head = this.head;
        if (!head.take()) {
            worker.watch.pause(); // The wait is no part of any task.
            head.lock();
        }
        try {
            EffectiveSettings settings = this.settings;
            if (nextTaskFastPathOpen
                    && worker.timeout == null
                    && (settings.fair
                            ? tryPassOnThread(worker, ended)
                            : Entries.keyQueue(ended) == null || tryReleaseKey(ended))
                    && (settings.queueTimeout == 0
                            || worker.watch.start() < Ticker.plus(queue.nextArrival(), settings.queueTimeout))
                    && queue.pollInto(worker)) {
                counters.countCompleted(worker, false);
                return true;
            }
            return false;
        } finally {
            head.unlock();
        }
    }

    /**
     * Part of {@link #tryNextTask}, in a fair queue. It makes at most one task ready, and the worker then either takes a task or
     * goes on to the slow path. Only that sorts the new arrivals, so they are left waiting for a few short tasks at most.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryPassOnThread(Worker worker, Object ended) {
        if (Entries.keyQueue(ended) != null) {
            return false;
        }
        queue.leaveGates(worker, worker.watch.lastRun(), true);
        boolean shortTasks = worker.watch.seesShortTasks();
        if (shortTasks && queue.skipSorting(worker)) {
            return true;
        }
        if (queue.hasUnsortedArrivals() && (!shortTasks || worker.taskNumber % TASKS_PER_SORT == 0)) {
            return false;
        }
        gates.openForOne();
        return queue.hasSortedTaskReady();
    }

    /**
     * Part of {@link #tryNextTask}. It may make one task ready, so it takes the tail's lock too. The worker then either takes
     * a task or goes on to the slow path. A full ring would be rebuilt, which {@link #tryAppend} has to hear of.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryReleaseKey(Object ended) {
        if (!tail.take()) {
            return false;
        }
        try {
            if (queue.isRingFull()) {
                return false;
            }
            queue.releaseKey(ended);
            return true;
        } finally {
            tail.unlock();
        }
    }

    /** The worker still counts as busy, so no task relies on it while it runs the timers. It hands on its key first. */
    private void deliverTimes(Worker worker, Object ended) {
        if (!times.canBeDelivered()) {
            return;
        }
        TaskNode node = Entries.node(ended);
        if (settings.anyRunTimeout || (node != null && node.holdsKey)) {
            lock.lockOnShallowStack();
            try {
                worker.exemptFromTimeout = true;
                queue.releaseKey(ended);
            } finally {
                lock.unlock();
            }
        }
        times.deliverUntilNeeded(!Entries.isPeriodic(ended)); // Its next run is not scheduled yet.
    }

    @GuardedBy("lock")
    private boolean mayOpenNextTaskFastPath() {
        return !isPaused() && workers.size() <= limit && blocked.isEmpty() && settings.byName.isEmpty();
    }

    /** Waits as the worker's status says, with no lock held, and then tells the worker what to do next. */
    @SuppressWarnings("GuardedBy") // the waits read only hints
    Status awaitTask(Worker worker, Status status) {
        if (status == Status.SEARCHING) {
            spinPolicy.spin(worker.spin, queue);
        } else if (status == Status.STANDING_BY) {
            spinPolicy.standBy();
        } else {
            worker.park(ticker);
        }
        lock.lockOnShallowStack();
        try {
            return worker.status == Status.RETIRED ? Status.RETIRED : nextStatus(worker);
        } finally {
            lock.unlock();
        }
    }

    /** For {@code sameThread}: the calling thread stands in for a reserved worker, for its one task. */
    private void runOnCaller(Worker worker) {
        Object role = ownThreads.join(worker);
        Outcome outcome = runner.run(worker, requireNonNull(worker.entry));
        ownThreads.leave(role);
        lock.lockWithoutStackCheck(); // It was checked when the worker was reserved.
        try {
            endTask(worker, outcome);
            workers.setStatus(worker, Status.RETIRED);
        } finally {
            lock.unlock();
        }
        worker.clearOwnInterrupt();
    }

    @GuardedBy("lock")
    private void taskStarted(Worker worker) {
        runningTasks++;
        if (settings.anyRunTimeout) {
            long deadline = runDeadline(worker);
            checkRunTimeoutAt = runningTasks == 1 ? deadline : Math.min(checkRunTimeoutAt, deadline);
        }
    }

    private long runDeadline(Worker worker) {
        long timeout = settings.of(requireNonNull(worker.entry), names).runTimeout();
        return timeout == 0 ? Ticker.NEVER : Ticker.plus(worker.startedAt, timeout);
    }

    @GuardedBy("lock")
    private void endTask(Worker worker, Outcome outcome) {
        Object ended = requireNonNull(worker.entry);
        boolean ran = outcome == Outcome.SUCCEEDED || outcome == Outcome.FAILED;
        worker.entry = null;
        worker.exemptFromTimeout = false;
        worker.timedOutBeforeStart = false;
        if (worker.timeout != null) {
            worker.timeout = null;
        }
        runningTasks--;
        // A switch would load a class, and a task that has just failed may have left no memory for that.
        if (ran) {
            counters.countCompleted(worker, outcome == Outcome.FAILED);
        } else if (outcome == Outcome.SKIPPED) {
            counters.countDropped(DropReason.SKIPPED, 1);
        } else {
            counters.countDropped(outcome == Outcome.EXPIRED ? DropReason.EXPIRED : DropReason.CANCELLED, 1);
        }
        spinPolicy.noteTasks(worker.watch);
        if (worker.watch.isSlowButUnsampled()) {
            queue.refreshClock();
        }
        queue.leaveGates(worker, ran ? worker.watch.lastRun() : -1, outcome == Outcome.SUCCEEDED);
        openGates();
        queue.releaseKey(ended);
        if (ended instanceof ScheduledJob<?> job && job.recurrence != null) {
            if (ran) {
                job.recurrence.noteRun(outcome == Outcome.SUCCEEDED, ticker.now());
            }
            reschedule(job);
        }
    }

    @GuardedBy("lock")
    private void reschedule(ScheduledJob<?> job) {
        // A cancel completes the future before it takes the lock, so it is either seen here or finds the job queued.
        if (job.future.isDone()) {
            return;
        }
        Throwable fatalTimeout = job.outlivesFailure() ? null : job.timeout;
        if (job.lastRun || state != PoolState.RUNNING || fatalTimeout != null) {
            lock.afterUnlock(() -> job.future.failOrCancel(fatalTimeout));
        } else {
            long now = ticker.now();
            job.advance(resumedAt, now);
            queue.releaseDue(now);
            enqueue(job, Thread.currentThread());
        }
    }

    @GuardedBy("lock")
    private Status nextStatus(Worker worker) {
        Status status = chooseStatus(worker);
        if (status != worker.status) {
            workers.setStatus(worker, status);
        }
        return status;
    }

    @GuardedBy("lock")
    private Status chooseStatus(Worker worker) {
        if (workers.size() > limit) {
            return Status.RETIRED;
        }
        if (!isPaused()) {
            if (shouldStandBy(worker)) {
                spinPolicy.mark(worker.spin);
                return Status.STANDING_BY;
            }
            dropExpiredTasks();
            openGates();
            if (queue.pollInto(worker)) {
                spinPolicy.sawWork();
                taskStarted(worker);
                return Status.BUSY;
            }
        }
        if (state != PoolState.RUNNING || settings.threadPerTask) {
            return Status.RETIRED;
        }
        if (worker.status == Status.BUSY
                && !isPaused()
                && spinPolicy.shouldSpin(worker.spin)
                && workers.count(Status.SEARCHING) == 0) {
            spinPolicy.mark(worker.spin);
            return Status.SEARCHING;
        }
        return idleOrRetire(worker);
    }

    /** At most one worker stands by, and only while another is at work. */
    @GuardedBy("lock")
    private boolean shouldStandBy(Worker worker) {
        boolean standingBy = worker.status == Status.STANDING_BY;
        return (standingBy || (worker.status == Status.SEARCHING && workers.count(Status.STANDING_BY) == 0))
                && state == PoolState.RUNNING
                && spinPolicy.othersKeepUp(worker.spin)
                && workers.count(Status.BUSY) + workers.count(Status.SEARCHING) > (standingBy ? 0 : 1);
    }

    @GuardedBy("lock")
    private Status idleOrRetire(Worker worker) {
        long now = ticker.now();
        if (worker.status != Status.IDLE) {
            worker.idleSince = now;
        }
        boolean spare = settings.coreTimesOut || workers.size() > settings.core;
        long deadline = spare ? Ticker.plus(worker.idleSince, settings.keepAlive) : Ticker.NEVER;
        queue.refreshClock();
        worker.wakeAt = deadline;
        return now >= deadline ? Status.RETIRED : Status.IDLE;
    }

    // ---------------- Cancelling ----------------

    @Override
    public boolean withdraw(Object entry) {
        boolean removed = (entry instanceof ScheduledJob<?> job && tryRemoveDelayed(job)) || removeSlowly(entry);
        if (removed) {
            listeners.dropped(entry, DropReason.CANCELLED, null);
        }
        return removed;
    }

    /**
     * Fast path. Another delayed task remains, so the timer is still needed and the pool cannot terminate. At worst the
     * timer wakes early.
     */
    @SuppressWarnings("GuardedBy")
    private boolean tryRemoveDelayed(ScheduledJob<?> job) {
        tail.lock();
        try {
            boolean removed = queue.delayed() > 1 && queue.removeDelayed(job);
            if (removed) {
                counters.cancelledWhileDelayed++;
            }
            tail.unlock();
            return removed;
        } catch (Throwable thrown) {
            tail.locked = 0;
            throw thrown;
        }
    }

    private boolean removeSlowly(Object entry) {
        lock.lock();
        try {
            boolean removed = queue.remove(entry);
            if (removed) {
                counters.countDropped(DropReason.CANCELLED, 1);
            }
            return removed;
        } finally {
            lock.unlock();
        }
    }

    /** A worker claims a future with a plain write under the head's lock, so any other change needs that lock too. */
    @Override
    public boolean changeStateIfWaiting(JobFuture<?> future, @Nullable Object next) {
        head.lock();
        try {
            boolean moved = future.compareAndSetState(null, next);
            head.unlock();
            return moved;
        } catch (Throwable thrown) {
            head.locked = 0;
            throw thrown;
        }
    }

    @Override
    @SuppressWarnings("GuardedBy") // it reads only hints
    public boolean spinUntilDone(Future<?> future, long nanos) {
        return spinPolicy.spinUntilDone(future, nanos);
    }

    /** Drops those of the entries that are still waiting, and returns how many. */
    int withdrawAll(List<Object> entries) {
        Set<Object> unwanted = Collections.newSetFromMap(new IdentityHashMap<>());
        unwanted.addAll(entries);
        lock.lock();
        try {
            return dropIf(unwanted::contains, DropReason.CANCELLED).size();
        } finally {
            lock.unlock();
        }
    }

    /** Ends the periodic tasks and, if asked, drops the others that are not due. Returns how many were waiting. */
    int cancelScheduled(boolean delayedToo) {
        lock.lock();
        try {
            for (Worker worker : workers.toList()) {
                if (worker.entry instanceof ScheduledJob<?> job) {
                    job.lastRun = true;
                }
            }
            long now = ticker.now();
            Predicate<Object> unwanted = entry -> Entries.isPeriodic(entry)
                    || (delayedToo && entry instanceof ScheduledJob<?> job && job.due() > now);
            return dropIf(unwanted, DropReason.STOPPED).size();
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private List<Object> dropIf(Predicate<Object> filter, DropReason reason) {
        List<Object> dropped = queue.removeIf(filter);
        counters.countDropped(reason, dropped.size());
        if (reason == DropReason.STOPPED) {
            lock.afterUnlock(() -> log.stopped(dropped)); // First, because completing a future may block.
        }
        lock.afterUnlock(() -> dropped.forEach(entry -> listeners.dropped(entry, reason, null)));
        return dropped;
    }

    // ---------------- Timeouts ----------------

    @GuardedBy("lock")
    private long nextExpiry() {
        return queue.nextExpiry(settings.queueTimeout);
    }

    /** Drops the tasks that have waited too long. Workers call this too, so that no such task can start. */
    @GuardedBy("lock")
    private void dropExpiredTasks() {
        for (long expiry = nextExpiry(); expiry != Ticker.NEVER && expiry <= ticker.now(); expiry = nextExpiry()) {
            Object entry = queue.removeExpired(expiry);
            long limit = settings.of(entry, names).queueTimeout();
            counters.countDropped(DropReason.EXPIRED, 1);
            addCallback(() ->
                    listeners.dropped(entry, DropReason.EXPIRED, timeout("waited", Setting.QUEUE_TIMEOUT, limit)));
        }
    }

    @GuardedBy("lock")
    private void timeOutRunningTasks(long now) {
        if (now < checkRunTimeoutAt) {
            return;
        }
        long next = Ticker.NEVER;
        int stacksLeft = STACKS_PER_TIMEOUT_CHECK;
        for (Worker worker : workers.toList()) {
            if (worker.started && worker.entry != null && worker.timeout == null && !worker.exemptFromTimeout) {
                long deadline = runDeadline(worker);
                if (deadline <= now) {
                    timeOut(worker, worker.entry, deadline - worker.startedAt, stacksLeft-- > 0);
                } else {
                    next = Math.min(next, deadline);
                }
            }
            if (worker.timedOutBeforeStart && !endFuturesOnceStarted(worker)) {
                next = Math.min(next, now + LATE_START_CHECK_NANOS);
            }
        }
        checkRunTimeoutAt = Math.max(next, now + workers.size() / 1000 * TIMEOUT_CHECK_PAUSE_NANOS);
    }

    /** Ends a running task, because it has passed this limit or, if that is 0, on request. */
    @GuardedBy("lock")
    private void timeOut(Worker worker, Object entry, long limit, boolean withStack) {
        TimeoutException timeout = limit != 0
                ? timeout("ran", Setting.RUN_TIMEOUT, limit)
                : new TimeoutException("The task was interrupted on request in pool '" + name + "'.");
        timeout.setStackTrace(new StackTraceElement[0]); // This thread's stack says nothing about the task.
        if (withStack) {
            lock.signalAfterUnlock(() -> worker.copyStackInto(timeout));
        }
        worker.timeout = timeout;
        Job job = Entries.job(entry);
        if (job != null) {
            job.noteTimeout(timeout);
        }
        boolean endsFutures = !Entries.outlivesFailure(entry);
        if (endsFutures && job instanceof FutureJob<?> own && own.mustStillStart()) {
            worker.timedOutBeforeStart = true;
            checkRunTimeoutAt = 0;
            endsFutures = false;
        }
        Future<?> awaited = endsFutures ? worker.awaited : null;
        if (awaited == null) {
            worker.interruptTask(lock);
        }
        if (endsFutures) {
            endFutures(worker, entry, awaited, timeout);
        }
        addCallback(() -> log.interrupted(entry, limit));
    }

    @GuardedBy("lock")
    private boolean endFuturesOnceStarted(Worker worker) {
        FutureJob<?> job = (FutureJob<?>) requireNonNull(worker.entry);
        if (job.started) {
            worker.timedOutBeforeStart = false;
            endFutures(worker, job, worker.awaited, requireNonNull(worker.timeout));
        }
        return !worker.timedOutBeforeStart;
    }

    @GuardedBy("lock")
    private void endFutures(Worker worker, Object entry, @Nullable Future<?> awaited, TimeoutException timeout) {
        if (awaited != null) {
            // The future must end first, or it would report what the interrupt made the task do. Ending it runs its
            // dependent stages, which may block. The second call then finds it done, and interrupts.
            Runnable endAndInterrupt = () -> {
                runner.endTimedOut(worker, entry, awaited, timeout);
                interruptIfStillRunning(worker, timeout);
            };
            addCallback(endAndInterrupt);
            addCallback(endAndInterrupt);
        }
        addCallback(() -> Entries.failOrCancel(entry, timeout));
    }

    private void interruptIfStillRunning(Worker worker, TimeoutException timeout) {
        lock.lock();
        try {
            if (worker.timeout == timeout && !worker.isInterruptedByPool()) {
                worker.interruptTask(lock);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Takes the rest of a worker's present task out of the run timeout's reach. */
    void exemptFromTimeout(Worker worker) {
        lock.lock();
        try {
            worker.exemptFromTimeout = true;
        } finally {
            lock.unlock();
        }
    }

    private TimeoutException timeout(String verb, Setting setting, long limit) {
        return new TimeoutException("The task " + verb + " longer than " + setting.key() + " "
                + Setting.format(Duration.ofNanos(limit)) + " in pool '" + name + "'.");
    }

    // ---------------- Acting on one name ----------------

    /** Returns how many tasks it hits or, in a dry run, would hit. */
    int act(String task, TaskAction action, boolean dryRun) {
        Predicate<Object> named = entry -> names.of(entry).text.equals(task);
        lock.lock();
        try {
            long now = ticker.now();
            queue.releaseDue(now);
            return switch (action) {
                case INTERRUPT -> interruptIf(named, dryRun);
                case DROP -> {
                    Predicate<Object> droppable = named.and(entry -> !Entries.mustRun(entry)
                            && !(entry instanceof ScheduledJob<?> job && (job.isPeriodic() || job.due() > now)));
                    yield dryRun
                            ? (int) queue.entries().stream().filter(droppable).count()
                            : dropIf(droppable, DropReason.REMOVED).size();
                }
                case RUN ->
                    runNowIf(
                            named.and(entry -> !settings.paused
                                    && !settings.of(entry, names).paused()),
                            dryRun,
                            now);
            };
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private int interruptIf(Predicate<Object> filter, boolean dryRun) {
        int hit = 0;
        for (Worker worker : workers.toList()) {
            Object entry = worker.entry;
            if (!worker.started || entry == null || worker.exemptFromTimeout || !filter.test(entry)) {
                continue;
            }
            hit++;
            if (!dryRun && worker.timeout != null) {
                worker.interruptTask(lock); // It has been ended before, and has not stopped.
            } else if (!dryRun) {
                if (entry instanceof ScheduledJob<?> job && job.recurrence != null) {
                    job.recurrence.interrupted = true;
                }
                timeOut(worker, entry, 0, hit <= STACKS_PER_TIMEOUT_CHECK);
            }
        }
        return hit;
    }

    /** Only a job that is in the delay heap is moved, so none can overlap itself. */
    @GuardedBy("lock")
    private int runNowIf(Predicate<Object> filter, boolean dryRun, long now) {
        List<ScheduledJob<?>> jobs = queue.delayedJobs().stream().filter(filter).toList();
        if (!dryRun) {
            for (ScheduledJob<?> job : jobs) {
                queue.removeDelayed(job);
                job.runByHand(now);
                queue.add(job, Thread.currentThread(), false, false);
            }
        }
        return jobs.size();
    }

    // ---------------- The timer thread ----------------

    /** Starts the periodic checks that the pool now needs. */
    @GuardedBy("lock")
    private void planChecks() {
        if (adaptAt == Ticker.NEVER
                && settings.growth == Growth.ADAPTIVE
                && (runningTasks > 0 || (!isPaused() && limit > settings.minSize()))) {
            adaptAt = ticker.now() + sizer.periodNanos();
        }
        // With no workers, only the pool's lock can empty the ring, so no timer has to keep the JVM alive for it.
        if (trimAt == Ticker.NEVER && queue.isLarge() && (workers.size() > 0 || queue.isSparse())) {
            trimAt = ticker.now() + TRIM_NANOS;
        }
    }

    @GuardedBy("lock")
    private long nextDeadline() {
        long runTimeout = runningTasks > 0 ? checkRunTimeoutAt : Ticker.NEVER;
        long forTasks = Math.min(queue.nextDue(), Math.min(nextExpiry(), runTimeout));
        long forUpkeep = Math.min(Math.min(retryThreadAt, adaptAt), Math.min(trimAt, callbacks.nextCheck()));
        forUpkeep = Math.min(forUpkeep, gates.nextReview());
        return hasEnded() ? Ticker.NEVER : Math.min(forTasks, forUpkeep);
    }

    @GuardedBy("lock")
    private void settleTimer() {
        planChecks();
        long deadline = nextDeadline();
        if (timer.needsWakeUp(deadline, state == PoolState.RUNNING)) {
            lock.wake(timer);
        } else if (deadline != Ticker.NEVER && !timer.isRunning()) {
            lock.signalAfterUnlock(startTimer);
            timer.markStarting();
        }
    }

    private void startTimer(BooleanSupplier starter, TimerState starting) {
        boolean started = false;
        try {
            started = starter.getAsBoolean();
        } finally {
            if (!started) {
                starting.markNotStarted();
            }
        }
    }

    private void runTimer(Parker self) {
        while (takeTimerTurn()) {
            Thread.interrupted();
            self.park(ticker);
        }
    }

    /** Acts on the deadlines that have come. Returns false if the thread should end. */
    private boolean takeTimerTurn() {
        lock.lockWithoutStackCheck();
        try {
            timer.thread = Thread.currentThread();
            long now = ticker.now();
            queue.releaseDue(now);
            dropExpiredTasks();
            timeOutRunningTasks(now);
            addCallbackThreads(callbacks.check(now));
            if (now >= retryThreadAt) {
                retryThreadAt = Ticker.NEVER;
            }
            if (now >= trimAt) {
                trimAt = Ticker.NEVER;
                queue.trimIfUnused();
            }
            if (now >= gates.nextReview()) {
                openGates();
                gates.review(workers.toList(), now);
            }
            if (now >= adaptAt) {
                adaptAt = Ticker.NEVER;
                lock.afterUnlock(() -> sizer.tick(now));
            }
            planChecks();
            return timer.planSleep(
                    now, nextDeadline(), state == PoolState.RUNNING, counters.accepted(), settings.shortestTimeout);
        } finally {
            lock.unlock();
        }
    }

    // ---------------- Callback threads ----------------

    @GuardedBy("lock")
    private void addCallback(Runnable callback) {
        addCallbackThreads(callbacks.add(callback, ticker.now()));
    }

    /** If a thread cannot be started, the timer's next check asks for one again. */
    @GuardedBy("lock")
    private void addCallbackThreads(int count) {
        for (int i = 0; i < count; i++) {
            CallbackQueue.Runner idle = callbacks.takeIdleRunner();
            if (idle != null) {
                lock.wake(idle);
            } else {
                CallbackQueue.Runner added = new CallbackQueue.Runner();
                lock.signalAfterUnlock(() -> {
                    boolean unused = ownThreads
                            .starter("callbacks", () -> runCallbacks(added))
                            .getAsBoolean();
                });
            }
        }
    }

    private void runCallbacks(CallbackQueue.Runner self) {
        while (true) {
            Runnable callback;
            lock.lockWithoutStackCheck();
            try {
                self.thread = Thread.currentThread();
                callback = callbacks.next(self, state == PoolState.RUNNING, ticker.now());
                if (callback == null && self.wakeAt == 0) {
                    return;
                }
            } finally {
                lock.unlock();
            }
            Thread.interrupted();
            if (callback != null) {
                listeners.guard(callback);
            } else {
                self.park(ticker);
            }
        }
    }

    // ---------------- Settings ----------------

    @Override
    public EffectiveSettings settings() {
        return settings;
    }

    /**
     * Puts new settings in force, unless another change has replaced the expected ones.
     *
     * @param later gets the steps that may call user code, such as starting threads. The caller must have them run.
     */
    boolean replaceSettings(EffectiveSettings before, EffectiveSettings after, Consumer<Runnable> later) {
        lock.lock();
        try {
            lock.handActionsTo(later);
            if (settings != before) {
                return false;
            }
            settings = after;
            spinPolicy.setCapacity(after.capacity);
            long now = ticker.now();
            if (before.paused && !after.paused) {
                resumedAt = now;
            }
            if (!gates.follow(after)) {
                queue.setGates(after, state != PoolState.RUNNING, workers.toList(), now);
            }
            checkRunTimeoutAt = 0;
            timeOutRunningTasks(now);
            resize(before, after);
            wakeBlockedCallers();
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** What new settings mean for the workers, beyond what {@link #settle} will do. */
    @GuardedBy("lock")
    private void resize(EffectiveSettings before, EffectiveSettings after) {
        if (after.growth != Growth.ADAPTIVE) {
            setLimit(after.max);
        } else {
            setLimit(before.growth == Growth.ADAPTIVE ? limit : workers.size());
        }
        retryThreadAt = Ticker.NEVER;
        openGates();
        if (after.core != before.core
                || after.keepAlive != before.keepAlive
                || after.coreTimesOut != before.coreTimesOut) {
            wakeIdleWorkers();
        }
        // Whoever raises only the max size wants threads now, not when the queue next overflows.
        if (!hasRoom(false) || (after.max > before.max && after.core == before.core)) {
            addWorkersForQueue(limit);
        }
        while (after.prestart && state == PoolState.RUNNING && workers.size() < after.core) {
            addWorker();
        }
    }

    /** Tells a queue that has just become fair how many threads each name usually keeps busy. */
    void assumeUsual(Map<String, Double> busyThreads) {
        lock.lock();
        try {
            gates.assumeUsual(busyThreads);
        } finally {
            lock.unlock();
        }
    }

    /** Moves the limit of a pool with adaptive growth, within its bounds. */
    void adapt(int size, String reason) {
        lock.lock();
        try {
            int before = limit;
            if (settings.growth == Growth.ADAPTIVE) {
                setLimit(size);
            }
            int after = limit;
            if (after != before) {
                addCallback(() -> listeners.sizeAdapted(before, after, reason));
            }
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void setLimit(int size) {
        limit = Math.min(settings.max, Math.max(size, settings.minSize()));
    }

    /** A pool that is shut down drains its queue, paused or not. */
    boolean isPaused() {
        return settings.paused && state == PoolState.RUNNING;
    }

    // ---------------- Life cycle ----------------

    String name() {
        return name;
    }

    PoolState state() {
        return state;
    }

    private boolean hasEnded() {
        return state.compareTo(PoolState.TIDYING) >= 0;
    }

    /** From now on, only these threads may submit. */
    void acceptOnlyFrom(List<OwnThreads> submitters) {
        lock.lock();
        try {
            allowedSubmitters = submitters;
            wakeBlockedCallers();
        } finally {
            lock.unlock();
        }
    }

    /** Stops accepting tasks, and ends the periodic ones. */
    void shutdown() {
        lock.lock();
        try {
            if (state == PoolState.RUNNING) {
                if (settings.scheduler) {
                    dropIf(Entries::isPeriodic, DropReason.STOPPED);
                }
                advanceTo(PoolState.SHUTDOWN);
                if (!settings.byName.isEmpty()) {
                    queue.setGates(settings, true, workers.toList(), ticker.now()); // A paused name drains too.
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Drops every waiting entry, returns them, and interrupts the running tasks. */
    List<Object> shutdownNow() {
        lock.lock();
        try {
            if (hasEnded()) {
                return List.of();
            }
            advanceTo(PoolState.STOP);
            for (Worker worker : workers.toList()) {
                if (worker.entry != null) {
                    worker.interruptTask(lock);
                }
            }
            return dropIf(entry -> true, DropReason.STOPPED);
        } finally {
            lock.unlock();
        }
    }

    @GuardedBy("lock")
    private void advanceTo(PoolState next) {
        state = next;
        wakeBlockedCallers();
        for (Parker idle = callbacks.takeIdleRunner(); idle != null; idle = callbacks.takeIdleRunner()) {
            lock.wake(idle);
        }
    }

    @GuardedBy("lock")
    private boolean shouldTerminate() {
        return state != PoolState.RUNNING
                && !hasEnded()
                && workers.size() == 0
                && queue.size() == 0
                && callbacks.isDone();
    }

    private void terminate() {
        times.deliverAll();
        listeners.terminated();
        state = PoolState.TERMINATED; // Nothing else writes the state after TIDYING.
        termination.countDown();
    }

    boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return termination.await(timeout, unit);
    }

    // ---------------- Invariants ----------------

    /** Restores the invariants, and opens or closes the fast paths. It takes constant time if there is nothing to do. */
    @GuardedBy("lock")
    private void settle() {
        openGates();
        retireSpareWorkers();
        int size;
        do {
            admitBlockedCallers();
            size = workers.size();
            findWorkersForReadyTasks();
        } while (workers.size() > size && !blocked.isEmpty()); // A new worker makes room.
        if (shouldTerminate()) {
            lock.afterUnlock(this::terminate);
            state = PoolState.TIDYING;
        }
        settleTimer();
        boolean open = mayOpenNextTaskFastPath();
        if (open != nextTaskFastPathOpen) { // A needless write would take the cache line from every worker.
            nextTaskFastPathOpen = open;
        }
        tail.maxDepth = appendDepth();
        tail.appendUntil = head.position + tail.maxDepth;
        assert checkInvariants();
    }

    @GuardedBy("lock")
    private void retireSpareWorkers() {
        int keep = state == PoolState.RUNNING || queue.ready() > 0 ? limit : 0;
        for (Worker idle = workers.longestIdle(); idle != null && workers.size() > keep; idle = workers.longestIdle()) {
            lock.wake(idle);
            workers.setStatus(idle, Status.RETIRED);
        }
    }

    @GuardedBy("lock")
    private void findWorkersForReadyTasks() {
        if (queue.ready() > 0 && !isPaused()) {
            spinPolicy.sawWork();
            Worker idle = workers.shortestIdle();
            if (idle != null && workers.needsWakeUp()) {
                lock.wake(idle);
                workers.setStatus(idle, Status.SEARCHING);
                spinPolicy.mark(idle.spin);
            }
            addWorkersForQueue(eagerSize());
        }
    }

    @GuardedBy("lock")
    private boolean checkInvariants() {
        String broken = reportedBrokenInvariant ? null : brokenInvariant();
        if (broken != null) {
            reportedBrokenInvariant = true;
            AssertionError error = new AssertionError(broken);
            lock.afterUnlock(() -> log.internalError(error)); // The caller may not be one that reports it.
            throw error;
        }
        return true;
    }

    /** Takes constant time, because applications run their own tests with assertions on. */
    @GuardedBy("lock")
    private @Nullable String brokenInvariant() {
        boolean anyIdle = workers.count(Status.IDLE) > 0;
        boolean anyReady = queue.ready() > 0 && !isPaused();
        if (anyReady && anyIdle && workers.needsWakeUp()) {
            return "1: a ready task waits beside an idle worker";
        }
        if (anyReady
                && queue.ready() > workers.free()
                && workers.size() < eagerSize()
                && retryThreadAt == Ticker.NEVER) {
            return "2: a ready task lacks a thread that it may have";
        }
        if (anyIdle && workers.size() > limit) {
            return "3: a worker idles above the limit";
        }
        if (state == PoolState.RUNNING && !blocked.isEmpty() && hasRoomForBlocked()) {
            return "4: a caller is blocked while there is room";
        }
        long deadline = nextDeadline();
        if (deadline != Ticker.NEVER && timer.wakeAt > deadline) {
            return "5: the timer sleeps past a deadline";
        }
        if (shouldTerminate()) {
            return "6: the pool should have terminated";
        }
        if (gates.exist()
                && queue.ready() + queue.held() == 0
                && workers.size() == workers.free()
                && !gates.areVacant()) {
            return "A task that has gone still holds a place at a gate";
        }
        return counters.unfinished() == queue.size() + runningTasks ? null : "The counts of tasks do not add up";
    }

    @GuardedBy("lock")
    private boolean hasRoomForBlocked() {
        Object first = requireNonNull(blocked.first()).entry;
        return gates.exist() ? hasRoomFor(first, queue.wouldBeReady(first)) : hasRoom(blocked.firstReady() != null);
    }

    // ---------------- Inspection ----------------

    /** Takes constant time. */
    PoolStats stats() {
        lock.lock();
        try {
            queue.refreshClock();
            openGates();
            int waiting = waitingTasks();
            int aboutToStart = queue.ready() + queue.held() - waiting;
            int capacity = settings.capacity;
            return new PoolStats(
                    workers.started(),
                    runningTasks + aboutToStart,
                    workers.largest(),
                    limit,
                    waiting + queue.delayed(),
                    queue.delayed(),
                    capacity == Integer.MAX_VALUE ? capacity : Math.max(0, capacity - occupancy()),
                    waiting == 0 ? Duration.ZERO : Duration.ofNanos(ticker.now() - queue.oldestArrival()),
                    counters.accepted(),
                    counters.completed(),
                    counters.failed(),
                    counters.rejected(),
                    counters.dropped(),
                    Set.of());
        } finally {
            lock.unlock();
        }
    }

    List<TaskStats> taskStats() {
        lock.lock();
        try {
            return ActivitySnapshot.taskStats(queue, workers.toList(), names, counters);
        } finally {
            lock.unlock();
        }
    }

    List<JobStats> jobStats(Map<ScheduledJob<?>, String> schedules) {
        lock.lock();
        try {
            return ActivitySnapshot.jobStats(schedules, workers.toList(), names, ticker.now());
        } finally {
            lock.unlock();
        }
    }

    /** Visits each worker. */
    RunningTasks runningTasks() {
        lock.lock();
        try {
            return ActivitySnapshot.runningTasks(workers.toList(), names, counters, ticker.now());
        } finally {
            lock.unlock();
        }
    }

    /** For tests, which must wait until the fair queue has seen that their clock moved. */
    boolean isReviewDue() {
        lock.lock();
        try {
            return ticker.now() >= gates.nextReview();
        } finally {
            lock.unlock();
        }
    }

    /** Whether a fair queue has tasks that more threads would start, even if it keeps some free. */
    boolean lacksThreads() {
        lock.lock();
        try {
            return !isPaused() && gates.lackThreads();
        } finally {
            lock.unlock();
        }
    }

    boolean hasCallerBlockedLongerThan(long nanos) {
        lock.lock();
        try {
            Caller first = blocked.first();
            return first != null && ticker.now() - first.since > nanos;
        } finally {
            lock.unlock();
        }
    }

    /** What this thread runs, with its decorators. Null unless it is a worker with a job. */
    @Nullable
    Runnable bodyOn(Thread thread) {
        lock.lock();
        try {
            for (Worker worker : workers.toList()) {
                if (thread.equals(worker.thread) && worker.entry instanceof Job job) {
                    return job.body();
                }
            }
            return null;
        } finally {
            lock.unlock();
        }
    }

    PoolActivity activity() {
        ActivitySnapshot snapshot;
        lock.lock();
        try {
            snapshot =
                    new ActivitySnapshot(workers.toList(), queue.items(PoolActivity.MAX_WAITING), ticker.now(), names);
        } finally {
            lock.unlock();
        }
        return snapshot.toActivity(runner.recentFailures());
    }

    /** The waiting entries, in the order that they would start. */
    List<Object> entries() {
        lock.lock();
        try {
            openGates();
            return queue.entries();
        } finally {
            lock.unlock();
        }
    }

    /** The workers whose thread has started. A worker's {@code thread} does not change after that. */
    List<Worker> startedWorkers() {
        lock.lock();
        try {
            return workers.toList().stream().filter(worker -> worker.started).toList();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public Ticker ticker() {
        return ticker;
    }

    TaskNames names() {
        return names;
    }

    TaskTimes times() {
        return times;
    }

    Listeners listeners() {
        return listeners;
    }

    OwnThreads ownThreads() {
        return ownThreads;
    }
}
