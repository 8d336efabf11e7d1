package dev.executors;

import org.jspecify.annotations.Nullable;

/** The rejection policies. A refusal is decided and counted under the pool's lock, and carried out after it. */
final class Rejections {
    /** A decision, with the facts that explain it. */
    record Refusal(RejectReason reason, @Nullable Throwable cause, Rules rules, int threads, int limit, int waiting) {}

    private final Engine engine;
    private final @Nullable RejectionHandler handler;

    Rejections(Engine engine, @Nullable RejectionHandler handler) {
        this.engine = engine;
        this.handler = handler;
    }

    /** Whether the caller should wait for room. A worker never does, since it may be the one that has to make it. */
    boolean blocks(Object entry) {
        RejectionPolicy policy = engine.rules.policy;
        boolean keyed = Entries.lane(entry) != null;
        return (policy == RejectionPolicy.BLOCK || (policy == RejectionPolicy.CALLER_RUNS && keyed))
                && !engine.isOwnThread();
    }

    /** Applies the policy to a task that found the pool full, and will not wait or will wait no longer. */
    Refusal refuseFull(Object entry) {
        boolean mayRunHere = Entries.lane(entry) == null && !engine.rules.paused;
        RejectReason reason = switch (engine.rules.policy) {
            case ABORT -> RejectReason.FULL;
            case CALLER_RUNS -> mayRunHere ? RejectReason.CALLER_RAN : RejectReason.FULL;
            case BLOCK -> mayRunHere && engine.isOwnThread() ? RejectReason.CALLER_RAN : RejectReason.FULL;
            case DISCARD, DISCARD_OLDEST -> Entries.mustRun(entry) ? RejectReason.FULL : RejectReason.DISCARDED;
        };
        return refuse(reason, null);
    }

    Refusal refuse(RejectReason reason, @Nullable Throwable cause) {
        engine.accounts.rejected(reason);
        Crew crew = engine.crew;
        return new Refusal(reason, cause, engine.rules, crew.live(), crew.limit(), engine.admission.occupancy());
    }

    void carryOut(Refusal refusal, Object entry) {
        Observers observers = engine.observers;
        observers.releaseKey(entry);
        observers.rejected(entry, refusal.reason);
        if (handler != null) {
            handler.rejected(Entries.handle(entry), engine.pool);
        } else if (refusal.reason == RejectReason.CALLER_RAN) {
            Throwable thrown = runOnCaller(entry);
            if (thrown != null) {
                Rejections.<RuntimeException>rethrow(thrown);
            }
        } else if (refusal.reason == RejectReason.DISCARDED) {
            observers.guard(() -> Entries.release(entry, null));
        } else {
            RuntimeException rejection = engine.pool.rejection(explain(refusal), refusal.cause);
            observers.tellSubclass(entry, rejection, true);
            throw rejection;
        }
    }

    /** If the caller is a worker, a failure that this task reports is not that of the worker's own task. */
    private @Nullable Throwable runOnCaller(Object entry) {
        Worker worker = engine.currentWorker();
        Throwable reported = worker == null ? null : worker.reported;
        Throwable thrown = engine.runner.runBody(entry);
        if (worker != null) {
            worker.reported = reported;
        }
        return thrown;
    }

    /** The caller gets what the task threw, unwrapped, as if it had called {@code run} itself. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }

    private String explain(Refusal refusal) {
        String name = engine.pool.name();
        return switch (refusal.reason) {
            case SHUTDOWN -> "Pool '" + name + "' has been shut down.";
            case NO_THREAD -> "Pool '" + name + "' has no thread, and could not start one.";
            default ->
                "Pool '" + name + (refusal.rules.paused ? "' is paused and full: " : "' is full: ") + refusal.threads
                        + " of " + refusal.limit + " threads, " + refusal.waiting + " tasks waiting in a queue of "
                        + refusal.rules.capacity + "."
                        + (refusal.rules.policy == RejectionPolicy.BLOCK
                                ? " A caller waits for room for at most block-timeout "
                                        + Setting.format(refusal.rules.settings.blockTimeout()) + "."
                                : "");
        };
    }
}
