package dev.executors;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The submitters' side of the engine: it gives a task to a new thread or to the queue, or has it wait or be refused. */
final class Admission {
    /** How long a submitter waits to learn whether the pool's only thread, which another is starting, will exist. */
    private static final int FIRST_THREAD_NAPS = 1000;

    private final Engine engine;
    private final PoolLock lock;
    private final Backlog backlog;
    private final Crew crew;
    private final Rejections rejections;
    private final boolean sameThread;
    private final Chain<BlockedCaller> blocked = new Chain<>();

    /** The ring may hold this many tasks before an arrival calls for more than a slot. Written under the pool's lock. */
    private int shortcutDepth;

    /** If not null, only the threads of these engines may submit. */
    private @Nullable List<Engine> insiders;

    Admission(Engine engine, Rejections rejections, boolean sameThread) {
        this.engine = engine;
        this.lock = engine.lock;
        this.backlog = engine.backlog;
        this.crew = engine.crew;
        this.rejections = rejections;
        this.sameThread = sameThread;
    }

    /** Submits an entry. Under a policy that blocks, it waits no longer than the given time. */
    void submit(Object entry, long patience) {
        boolean accepted = entry instanceof ScheduledJob<?> job
                ? engine.delayShortcut.add(job)
                : Entries.ticket(entry) == null && takeShortcut(entry);
        if (!accepted) {
            admit(entry, patience);
        }
    }

    /** Needs only the back's lock: below the depth, no thread has to be woken or started and the queue has room. */
    private boolean takeShortcut(Object entry) {
        QueueEnd back = lock.back;
        back.lock();
        try {
            if (back.position >= back.limit) {
                back.limit = lock.front.observedPosition() + shortcutDepth;
                if (back.position >= back.limit) {
                    return false;
                }
            }
            backlog.append(entry);
            back.tasks++;
            return true;
        } finally {
            back.unlock();
        }
    }

    /** Closes the shortcut as far as the state of the pool now requires. */
    void settleShortcut() {
        Rules rules = engine.rules;
        boolean closed = engine.state != PoolState.RUNNING
                || rules.paused
                || rules.queueTimeout != 0
                || backlog.delayed() > 0
                || sameThread
                || insiders != null
                || hasBlockedCallers()
                || crew.needsWakeUp()
                || crew.live() == 0
                || crew.size() < rules.core;
        int room = crew.size() < crew.eagerSize() ? crew.available() : Math.max(rules.capacity, crew.available());
        int depth = closed ? 0 : Math.min(room - backlog.besideRing(), backlog.ring.length());
        if (crew.reliesOnSearcher()) {
            // Each time the queue doubles, an arrival takes the pool's lock and so sees whether the searcher is late.
            depth = (int) Math.min(depth, 2L * Math.max(1, backlog.ring.size()));
        }
        if (depth != shortcutDepth) {
            shortcutDepth = depth;
        }
        lock.back.limit = lock.front.position + depth;
    }

    /** Whether {@link #admit} would accept a task that is not due, and start no thread. Needs only one end's lock. */
    boolean takesDelayedAsItIs() {
        Rules rules = engine.rules;
        return engine.state == PoolState.RUNNING
                && insiders == null
                && (rules.threadPerTask || (crew.live() > 0 && crew.size() >= rules.core));
    }

    /** Tasks that take up the queue's capacity: those that no free worker is about to take. */
    int occupancy() {
        return Math.max(0, backlog.ready() - crew.available()) + backlog.followers();
    }

    boolean hasRoom(boolean ready) {
        return occupancy() < engine.rules.capacity || (ready && backlog.ready() < crew.available());
    }

    void acceptOnlyFrom(List<Engine> engines) {
        lock.lock();
        try {
            insiders = engines;
            rouseBlockedCallers();
        } finally {
            lock.unlock();
        }
    }

    private boolean isOpenToCaller() {
        return engine.state == PoolState.RUNNING
                && (insiders == null || insiders.stream().anyMatch(Engine::isOwnThread));
    }

    boolean hasBlockedCallers() {
        return blocked.size() > 0;
    }

    void accept(Object entry, Thread submitter) {
        if (engine.rules.queueTimeout != 0) {
            backlog.sampler.refresh();
        }
        backlog.add(entry, submitter, engine.rules.byPriority);
        lock.back.tasks++;
    }

    /** Each turn decides under the lock, and then does outside it what it decided. */
    private void admit(Object entry, long patience) {
        boolean startedThread = false;
        Throwable threadFailure = null;
        int naps = 0;
        while (true) {
            Worker hired = null;
            boolean withTask = false;
            BlockedCaller caller = null;
            Rejections.Refusal refusal = null;
            lock.lock();
            try {
                if (entry instanceof ScheduledJob<?> job) {
                    backlog.releaseDue(job.createdAt);
                } else if (backlog.delayed() > 0) {
                    backlog.releaseDue(engine.ticker.now());
                }
                boolean ready = backlog.wouldBeReady(entry);
                boolean room = hasRoom(ready);
                boolean needsThread = crew.live() == 0 && !engine.rules.paused && !engine.rules.threadPerTask;
                if (!isOpenToCaller()) {
                    refusal = rejections.refuse(RejectReason.SHUTDOWN, null);
                } else if (sameThread && ready && !engine.rules.paused) {
                    hired = crew.reserve(entry);
                    withTask = true;
                    crew.confirm(hired, Thread.currentThread());
                } else if (threadFailure == null && shouldHire(ready, room, startedThread)) {
                    withTask = ready && (backlog.ready() <= crew.available() || (!room && !engine.rules.byPriority));
                    hired = crew.reserve(withTask ? entry : null);
                } else if (needsThread && threadFailure != null) {
                    refusal = rejections.refuse(RejectReason.NO_THREAD, threadFailure);
                } else if (needsThread && !startedThread && naps < FIRST_THREAD_NAPS) {
                    naps++;
                } else if (room || evictOldest()) {
                    accept(entry, Thread.currentThread());
                    return;
                } else if (rejections.blocks(entry)) {
                    caller = new BlockedCaller(entry, patience);
                    blocked.add(caller.link);
                } else {
                    refusal = rejections.refuseFull(entry);
                }
            } finally {
                lock.unlock();
            }
            if (hired != null && withTask && sameThread) {
                engine.dispatcher.runHere(hired);
                return;
            } else if (hired != null) {
                threadFailure = crew.start(hired);
                startedThread = threadFailure == null;
                if (startedThread && withTask) {
                    return;
                }
            } else if (caller != null || refusal != null) {
                refusal = caller != null ? await(caller) : refusal;
                if (refusal != null) {
                    rejections.carryOut(refusal, entry);
                }
                return;
            } else {
                Sleeper.nap();
            }
        }
    }

    private boolean shouldHire(boolean ready, boolean room, boolean startedThread) {
        Rules rules = engine.rules;
        if (rules.paused || crew.size() >= crew.limit()) {
            return false;
        }
        if (!room) {
            return wouldGainFromThread(ready);
        }
        if (startedThread || (rules.threadPerTask && !ready)) {
            return false;
        }
        return crew.size() < Math.max(1, rules.core)
                || (ready && crew.size() < crew.eagerSize() && backlog.ready() >= crew.available());
    }

    /** In a full pool a new thread makes room, unless all that waits is waiting for a key. */
    private boolean wouldGainFromThread(boolean ready) {
        return ready || backlog.ready() > crew.available();
    }

    /** A queue above a lowered bound keeps what it holds, so only one that is exactly full evicts. */
    private boolean evictOldest() {
        Rules rules = engine.rules;
        if (rules.policy != RejectionPolicy.DISCARD_OLDEST || rules.capacity == 0 || occupancy() != rules.capacity) {
            return false;
        }
        // Evicting a ready task frees no room if a free worker is about to take it.
        Object oldest = backlog.ready() > crew.available()
                ? backlog.removeOldestDroppable()
                : backlog.removeOldestDroppableFollower();
        if (oldest == null) {
            return false;
        }
        engine.accounts.dropped(DropReason.EVICTED, 1);
        lock.afterUnlock(() -> engine.observers.dropped(oldest, DropReason.EVICTED, null));
        return true;
    }

    /** Returns null once the caller's task was accepted. */
    private Rejections.@Nullable Refusal await(BlockedCaller caller) {
        while (true) {
            caller.sleep(engine.ticker);
            lock.lock();
            try {
                if (caller.accepted) {
                    return null;
                }
                caller.setDeadline();
                boolean running = isOpenToCaller();
                if (!running
                        || !rejections.blocks(caller.entry)
                        || engine.ticker.now() >= caller.wakeAt
                        || Thread.currentThread().isInterrupted()) {
                    blocked.remove(caller.link);
                    return running
                            ? rejections.refuseFull(caller.entry)
                            : rejections.refuse(RejectReason.SHUTDOWN, null);
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Accepts the tasks of blocked callers, in order, as room appears; so no newcomer can take their room. */
    void settleBlockedCallers() {
        for (Chain.Link<BlockedCaller> link = blocked.first(), next; link != null; link = next) {
            if (engine.state != PoolState.RUNNING) {
                return;
            }
            next = link.next;
            BlockedCaller caller = link.member;
            boolean ready = backlog.wouldBeReady(caller.entry);
            if (!hasRoom(ready) && !engine.rules.paused && wouldGainFromThread(ready)) {
                crew.hire();
            }
            if (hasRoom(ready)) {
                blocked.remove(link);
                accept(caller.entry, caller.submitter);
                caller.accepted = true;
                lock.wake(caller);
            } else if (ready) {
                return;
            }
        }
    }

    /** Has blocked callers look at the state and the rules again. */
    void rouseBlockedCallers() {
        blocked.toList().forEach(lock::wake);
    }

    private final class BlockedCaller extends Sleeper {
        final Chain.Link<BlockedCaller> link = new Chain.Link<>(this);
        final Thread submitter = Thread.currentThread();
        final Object entry;
        boolean accepted;

        private final long since = engine.ticker.now();
        private final long patience;

        BlockedCaller(Object entry, long patience) {
            this.entry = entry;
            this.patience = patience;
            thread = submitter;
            setDeadline();
        }

        void setDeadline() {
            wakeAt = Ticker.plus(since, Math.min(patience, engine.rules.blockTimeout));
        }
    }
}
