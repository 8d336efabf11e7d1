package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.Worker.Status;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** How many workers a pool has: it starts, counts, wakes and dismisses them. Written under the pool's lock. */
@SuppressWarnings("EnumOrdinal") // only as an index into its own arrays
final class Crew {
    private static final long RETRY_NANOS = 100_000_000;

    private final Engine engine;
    private final ThreadFactory factory;
    private final boolean customFactory;
    private final Chain<Worker> all = new Chain<>();

    /** The warmest is last, and is woken first; so the coldest are the ones that time out. */
    private final Chain<Worker> idle = new Chain<>();

    private final int[] byStatus = new int[Status.values().length];
    private int live;
    private int largest;

    /** The most workers for now: the max size, or the size that adaptive growth chose. */
    private int limit;

    /** After a thread could not be started, when to try again for the waiting tasks. */
    long retryAt = Ticker.NEVER;

    Crew(Engine engine, ThreadFactory factory, boolean customFactory) {
        this.customFactory = customFactory;
        this.engine = engine;
        this.factory = factory;
    }

    /** Workers that count against the limit, started or not. */
    int size() {
        return all.size();
    }

    /** Workers whose thread has started. */
    int live() {
        return live;
    }

    int largest() {
        return largest;
    }

    int limit() {
        return limit;
    }

    int count(Status status) {
        return byStatus[status.ordinal()];
    }

    /** Workers that a ready task can count on. */
    int available() {
        return engine.isPaused()
                ? 0
                : idle.size() + count(Status.SEARCHING) + count(Status.STANDING_BY) + count(Status.STARTING);
    }

    /** Whether a task that became ready would need a worker woken. One wake-up is passed on, and so is enough. */
    boolean needsWakeUp() {
        return count(Status.SEARCHING) == 0
                && (count(Status.STANDING_BY) > 0 ? count(Status.BUSY) == 0 : idle.size() > 0);
    }

    /** Whether ready tasks count on a searching worker, while another sleeps that could take its place. */
    boolean reliesOnSearcher() {
        return count(Status.SEARCHING) > 0 && idle.size() > 0;
    }

    /**
     * The system may have put the searcher behind a busy thread, and may give the next worker a free core. This only
     * shortens delays: it is seen when the pool's lock is taken, which a few tasks and then silence do not bring about.
     */
    private boolean searcherIsLate(int ready) {
        return reliesOnSearcher() && ready > count(Status.SEARCHING) && engine.pacing.queueHasStalled();
    }

    /** The size up to which a task that would wait gets a new thread, even though the queue has room. */
    int eagerSize() {
        Rules rules = engine.rules;
        return rules.growth == Growth.QUEUE_FIRST ? Math.max(1, rules.core) : limit;
    }

    List<Worker> workers() {
        return all.toList();
    }

    void setStatus(Worker worker, Status status) {
        if (worker.status == Status.IDLE) {
            idle.remove(worker.inIdle);
        } else if (worker.status == Status.RETIRED) {
            all.add(worker.inCrew);
        }
        byStatus[worker.status.ordinal()]--;
        byStatus[status.ordinal()]++;
        worker.status = status;
        if (status == Status.IDLE) {
            idle.add(worker.inIdle);
        } else if (status == Status.RETIRED) {
            all.remove(worker.inCrew);
            live -= worker.live ? 1 : 0;
        }
    }

    /** Counts a new worker, which the caller must {@link #start} once it has unlocked. */
    Worker reserve(@Nullable Object firstTask) {
        Worker worker = new Worker(engine);
        setStatus(worker, firstTask == null ? Status.STARTING : Status.STARTING_WITH_TASK);
        if (firstTask != null) {
            Lanes.Lane lane = Entries.lane(firstTask);
            if (lane != null) {
                lane.hasLeader = true;
            }
            engine.backlog.sampler.refresh();
            worker.assign(
                    firstTask,
                    engine.backlog.sampler.stamp(),
                    Thread.currentThread().getId());
        }
        if (size() == engine.rules.core + 1) {
            rouseIdle(); // they fell asleep with no deadline, and one of them is now spare
        }
        return worker;
    }

    /** Makes and starts a reserved worker's thread. Called with no lock. Returns why it failed, or null. */
    @Nullable
    Throwable start(Worker worker) {
        Thread thread = null;
        Throwable failure = null;
        Object role = engine.enlist(); // the pool cannot terminate until the factory returns
        try {
            thread = requireNonNull(factory.newThread(worker), "The thread factory returned null.");
            thread.start();
        } catch (Throwable thrown) {
            failure = thrown;
        } finally {
            engine.setRole(role);
        }
        engine.lock.lock();
        try {
            if (failure == null || worker.live) {
                confirm(worker, thread);
                return null;
            }
            abandon(worker);
        } finally {
            engine.lock.unlock();
        }
        engine.observers.log.threadNotStarted(failure);
        return failure;
    }

    /** Records that a worker's thread has started. Its starter and the worker itself both call this. */
    void confirm(Worker worker, @Nullable Thread thread) {
        if (worker.live) {
            return;
        }
        worker.live = true;
        worker.thread = thread;
        largest = Math.max(largest, ++live);
        if (worker.status == Status.STARTING_WITH_TASK) {
            engine.lock.back.tasks++;
            setStatus(worker, Status.BUSY);
            engine.timeouts.taskStarted(worker);
        }
    }

    private void abandon(Worker worker) {
        if (worker.entry != null) {
            engine.backlog.passOnLead(worker.entry);
            worker.entry = null;
        }
        setStatus(worker, Status.RETIRED);
        retryAt = Math.min(retryAt, engine.ticker.now() + RETRY_NANOS);
    }

    /** Starts a worker once the lock is released, unless the limit or a recent failure forbids it. */
    boolean hire() {
        if (size() >= limit || retryAt != Ticker.NEVER) {
            return false;
        }
        Worker worker = reserve(null);
        if (customFactory && engine.isTimekeeperThread()) {
            engine.courier.send(() -> start(worker)); // a slow factory must not hold up the timeouts
        } else {
            engine.lock.afterUnlock(() -> start(worker));
        }
        return true;
    }

    /** Starts workers, up to a size, for the ready tasks that have none. */
    void hireForBacklog(int upTo) {
        while (size() < upTo && !engine.isPaused() && engine.backlog.ready() > available()) {
            if (!hire()) {
                return;
            }
        }
    }

    /** Restores the invariants that concern workers: none is spare, and no ready task lacks one. */
    void settle() {
        int ready = engine.backlog.ready();
        int keep = engine.state == PoolState.RUNNING || ready > 0 ? limit : 0;
        for (var coldest = idle.first(); coldest != null && size() > keep; coldest = idle.first()) {
            setStatus(coldest.member, Status.RETIRED);
            engine.lock.wake(coldest.member);
        }
        if (ready > 0 && !engine.isPaused()) {
            engine.pacing.sawWork();
            Chain.Link<Worker> warmest = idle.last();
            if (warmest != null && (needsWakeUp() || searcherIsLate(ready))) {
                setStatus(warmest.member, Status.SEARCHING);
                engine.pacing.mark(warmest.member);
                engine.lock.wake(warmest.member);
            }
            hireForBacklog(eagerSize());
        }
    }

    /** Acts on new rules, beyond what {@link #settle} will do. */
    void reconfigured(Rules before) {
        Rules rules = engine.rules;
        adapt(rules.growth != Growth.ADAPTIVE ? rules.max : before.growth == Growth.ADAPTIVE ? limit : size());
        retryAt = Ticker.NEVER;
        if (rules.core != before.core
                || rules.keepAlive != before.keepAlive
                || rules.coreTimesOut != before.coreTimesOut) {
            rouseIdle();
        }
        // Whoever raises only the max wants threads now, not when the queue next overflows.
        if (!engine.admission.hasRoom(false) || (rules.max > before.max && rules.core == before.core)) {
            hireForBacklog(limit);
        }
        while (rules.prestart && engine.state == PoolState.RUNNING && size() < rules.core) {
            hire();
        }
    }

    /** Sets the limit to a size, or to the nearest within the bounds. */
    void adapt(int size) {
        limit = Math.min(engine.rules.max, Math.max(size, Math.max(1, engine.rules.core)));
    }

    /** Has idle workers look at their deadlines again. */
    private void rouseIdle() {
        for (var link = idle.first(); link != null; link = link.next) {
            engine.lock.wake(link.member);
        }
    }
}
