package dev.executors;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The engine behind pools and schedulers. This class holds the life cycle and the parts together.
 *
 * <h2>One lock, and shortcuts</h2>
 *
 * The pool's lock ({@link PoolLock}) is the locks of the queue's two ends, taken together. All state changes under it,
 * so resizing, growth, priorities and shutdown cannot race, and {@link PoolStats} is exact. Shortcuts take one end
 * alone, so that a submitter and a worker share no lock: adding a plain task when nothing else is called for
 * ({@link Admission}), going from one task to the next ({@link Dispatcher}), and adding or cancelling a task that is not
 * due ({@link DelayShortcut}). What opens each is written only while its end's lock is held. A shortcut
 * breaks no invariant, so it settles nothing. A waiting {@link JobFuture} takes the front's lock to change its state, so
 * none may be run or completed under it.
 *
 * <h2>Invariants</h2>
 *
 * Code changes what it came to change. Then {@link #settle}, which runs on every unlock, restores these:
 *
 * <ol>
 *   <li>Unless the pool is paused, a ready task and an idle worker never coexist without a worker that is certain to
 *       look at the queue: one that is searching, or standing by. When that one takes a task, the same rule wakes the
 *       next.
 *   <li>A ready task that no worker is free for has a thread on its way, if the growth rule allows one. After a thread
 *       fails to start, the timekeeper tries again.
 *   <li>No worker idles above the limit; a busy one retires when its task ends.
 *   <li>No caller is blocked while there is room for its task.
 *   <li>The {@link Timekeeper} will be awake at the next deadline.
 *   <li>A pool that is shut down, with no task and no worker, terminates.
 * </ol>
 *
 * A task that a free worker is about to take counts as active, not as queued. That makes a direct hand-off merely a
 * queue of capacity 0.
 *
 * <h2>User code</h2>
 *
 * None runs under either lock. What is decided under the lock and needs user code, such as starting a thread or
 * cancelling a future, is left as a chore for the thread that unlocks.
 */
final class Engine {
    final ManagedExecutor pool;
    final Ticker ticker;
    final Observers observers;
    final TaskRunner runner;
    final PoolLock lock = new PoolLock(this::settle, this::runChore);
    final Accounts accounts = new Accounts(lock.front);
    final Backlog backlog;
    final Pacing pacing;
    final Crew crew;
    final Dispatcher dispatcher;
    final Admission admission;
    final DelayShortcut delayShortcut;
    final Timeouts timeouts = new Timeouts(this);
    final Courier courier = new Courier(this);
    final CountDownLatch termination = new CountDownLatch(1);

    private final Timekeeper timekeeper = new Timekeeper(this);
    private final ThreadFactories threads;
    /** Set on each thread that the pool needs in order to make progress: to its worker, or else to this engine. */
    @SuppressWarnings("ThreadLocalUsage") // the answer differs from pool to pool
    private final ThreadLocal<Object> role = new ThreadLocal<>();

    // Written under the pool's lock.
    volatile PoolState state = PoolState.RUNNING;
    volatile Rules rules;

    Engine(ManagedExecutor pool, ManagedExecutor.Builder<?, ?> builder, Rules rules) {
        this.pool = pool;
        this.rules = rules;
        ticker = builder.ticker != null ? builder.ticker : Ticker.system();
        threads = new ThreadFactories(builder.name, rules.settings);
        observers = new Observers(pool, builder.listeners, new PoolLog(builder.name, ticker));
        runner = new TaskRunner(observers, ticker);
        backlog = new Backlog(lock, ticker);
        pacing = new Pacing(backlog, lock);
        ThreadFactory custom = builder.threadFactory;
        crew = new Crew(this, custom != null ? custom : threads.forWorkers(), custom != null);
        dispatcher = new Dispatcher(this, lock, backlog, crew);
        admission = new Admission(this, new Rejections(this, builder.rejectionHandler), builder.sameThread);
        delayShortcut = new DelayShortcut(this, timekeeper);
    }

    private void settle() {
        admission.settleBlockedCallers();
        crew.settle();
        if (state != PoolState.RUNNING && !hasEnded() && crew.size() == 0 && backlog.size() == 0 && courier.isDone()) {
            state = PoolState.TIDYING;
            lock.afterUnlock(this::terminate);
        }
        timekeeper.settle();
        admission.settleShortcut();
        dispatcher.settle();
        pacing.settle(rules);
    }

    private void terminate() {
        observers.tell(listener -> listener.terminated(pool));
        state = PoolState.TERMINATED; // nothing else writes the state after TIDYING
        termination.countDown();
    }

    boolean hasEnded() {
        return state.compareTo(PoolState.TIDYING) >= 0;
    }

    /** A pool that is shut down drains, paused or not. */
    boolean isPaused() {
        return rules.paused && state == PoolState.RUNNING;
    }

    /** Puts new rules in force, unless another change has replaced the expected ones. */
    boolean replace(Rules expected, Rules next) {
        lock.lock();
        try {
            if (rules != expected) {
                return false;
            }
            rules = next;
            timeouts.reconfigured();
            crew.reconfigured(expected);
            admission.rouseBlockedCallers();
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Moves the limit of a pool with adaptive growth, within its bounds. */
    void adapt(int size, String reason) {
        lock.lock();
        try {
            int before = crew.limit();
            if (rules.growth == Growth.ADAPTIVE) {
                crew.adapt(size);
            }
            int after = crew.limit();
            if (after != before) {
                courier.send(() -> observers.tell(listener -> listener.sizeAdapted(pool, before, after, reason)));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Drops an entry, if it is still waiting, at its owner's wish. */
    boolean withdraw(Object entry) {
        boolean withdrawn = (entry instanceof ScheduledJob<?> job && delayShortcut.withdraw(job)) || takeOut(entry);
        if (withdrawn) {
            observers.dropped(entry, DropReason.CANCELLED, null);
        }
        return withdrawn;
    }

    private boolean takeOut(Object entry) {
        lock.lock();
        try {
            if (!backlog.removeEntry(entry)) {
                return false;
            }
            accounts.dropped(DropReason.CANCELLED, 1);
            if (backlog.ring.isOversized()) {
                backlog.ring.rebuild();
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Drops those of the entries that are still waiting, and returns how many. */
    int withdrawAll(List<Object> entries) {
        Set<Object> doomed = Collections.newSetFromMap(new IdentityHashMap<>());
        doomed.addAll(entries);
        lock.lock();
        try {
            return drop(doomed::contains, DropReason.CANCELLED).size();
        } finally {
            lock.unlock();
        }
    }

    /** Stops accepting tasks, and ends the periodic ones. */
    void shutdown(boolean scheduler) {
        lock.lock();
        try {
            if (state == PoolState.RUNNING) {
                if (scheduler) {
                    drop(Entries::isPeriodic, DropReason.STOPPED);
                }
                advanceTo(PoolState.SHUTDOWN);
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
            for (Worker worker : crew.workers()) {
                if (worker.entry != null) {
                    worker.interruptTask();
                }
            }
            return drop(entry -> true, DropReason.STOPPED);
        } finally {
            lock.unlock();
        }
    }

    /** Ends the periodic tasks and, if asked, drops the others that are not due. Returns how many were waiting. */
    int cancelScheduled(boolean delayedToo) {
        lock.lock();
        try {
            for (Worker worker : crew.workers()) {
                if (worker.entry instanceof ScheduledJob<?> job) {
                    job.lastRun = true;
                }
            }
            long now = ticker.now();
            Predicate<Object> doomed = entry -> Entries.isPeriodic(entry)
                    || (delayedToo && entry instanceof ScheduledJob<?> job && job.due() > now);
            return drop(doomed, DropReason.STOPPED).size();
        } finally {
            lock.unlock();
        }
    }

    private void advanceTo(PoolState next) {
        state = next;
        admission.rouseBlockedCallers();
        courier.dismissResting();
    }

    private List<Object> drop(Predicate<Object> doomed, DropReason reason) {
        List<Object> dropped = backlog.removeIf(doomed);
        accounts.dropped(reason, dropped.size());
        if (reason == DropReason.STOPPED) {
            lock.afterUnlock(() -> observers.log.stopped(dropped)); // first, since releasing a future may block
        }
        lock.afterUnlock(() -> dropped.forEach(entry -> observers.dropped(entry, reason, null)));
        return dropped;
    }

    void setRole(@Nullable Object owner) {
        role.set(owner);
    }

    /** Makes the calling thread one of the pool's own, and returns the role to restore. */
    @Nullable
    Object enlist() {
        Object before = role.get();
        if (before == null) {
            role.set(this);
        }
        return before;
    }

    /** Whether the calling thread must never wait for this pool. */
    boolean isOwnThread() {
        return role.get() != null;
    }

    boolean isTimekeeperThread() {
        return timekeeper.thread == Thread.currentThread();
    }

    @Nullable
    Worker currentWorker() {
        return role.get() instanceof Worker worker ? worker : null;
    }

    /** Other chores may be waiting behind this one, so its thread counts as the pool's own meanwhile. */
    private void runChore(Runnable chore) {
        Object before = enlist();
        observers.guard(chore);
        setRole(before);
    }

    /** Starts a thread for one of the pool's own duties. Called with no lock. */
    boolean startHelper(String name, Runnable duty) {
        try {
            threads.helper(name, () -> runChore(duty)).start();
            return true;
        } catch (OutOfMemoryError | RuntimeException e) {
            observers.log.threadNotStarted(e);
            return false;
        }
    }
}
