package dev.executors;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.Ticker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Delayed;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A job that waits for its time and, if it is periodic, goes back in the queue after each run. */
final class ScheduledJob<T extends @Nullable Object> extends FutureJob<T> {
    private final JobOwner pool;

    /** Null if it runs once. */
    final @Nullable Recurrence recurrence;

    final long createdAt;

    // Its last place in the delay heap, and its order of arrival there. Guarded by the tail's lock.
    int heapIndex;
    long sequence;

    /** Whether the scheduler has ended this periodic job during a run. Guarded by the pool's lock. */
    boolean lastRun;

    /** Whether any run has failed. Used by the thread that runs it. */
    boolean hasFailed;

    /** What this run threw, if that left the future open. Used by the thread that runs it. */
    private @Nullable Throwable toleratedFailure;

    ScheduledJob(JobOwner pool, Object task, Kind kind, long delay, @Nullable Repetition repetition) {
        super(pool, task, kind);
        this.pool = pool;
        this.recurrence = repetition == null ? null : new Recurrence(repetition);
        this.createdAt = pool.ticker().now();
        timing().periodic = isPeriodic();
        timing().setDue(Ticker.plus(createdAt, Math.max(0, delay)));
    }

    long due() {
        return timing().due;
    }

    @Override
    boolean isPeriodic() {
        return recurrence != null;
    }

    boolean isTriggered() {
        return recurrence != null && recurrence.repetition instanceof Repetition.Triggered;
    }

    /** A task that repeats takes nothing from the thread that scheduled it, so each run is decorated where it runs. */
    @Override
    void decorate(UnaryOperator<Runnable> decorator) {
        boolean repeats = isPeriodic() || reschedules();
        super.decorate(repeats ? task -> () -> decorated(task, decorator).run() : decorator);
    }

    /** Learns when the next run is, or ends the job. Called after a run, with no lock. */
    void askTrigger() {
        Recurrence own = requireNonNull(recurrence);
        if (!future.isDone() && !own.isRunByHand() && !((Repetition.Triggered) own.repetition).ask(pool.ticker())) {
            future.succeed();
        }
    }

    @Override
    boolean outlivesFailure() {
        return recurrence != null
                && (recurrence.interrupted
                        || isTriggered()
                        || pool.settings().all.continueOnFailure());
    }

    @Override
    @SuppressWarnings("NullAway") // a periodic job has no result
    T call() throws Exception {
        try {
            return super.call();
        } catch (Throwable thrown) {
            if (outlivesFailure()) {
                toleratedFailure = thrown;
                return null;
            }
            throw thrown;
        }
    }

    /**
     * A claim takes {@code started} to mean that the run is under way, which is not so between the runs of a periodic
     * job. Besides, most scheduled jobs are cancelled, which costs more if they are claimable.
     */
    @Override
    boolean isClaimable() {
        return false;
    }

    @Override
    @Nullable
    Throwable failure() {
        return toleratedFailure != null ? toleratedFailure : super.failure();
    }

    /** Makes a job that is not in the queue due now. Needs the pool's lock. */
    void runByHand(long now) {
        if (recurrence != null) {
            recurrence.regularDue = Math.min(due(), Ticker.NEVER - 1);
        }
        timing().setDue(now);
    }

    /** Prepares the next run. Needs the pool's lock. */
    void advance(long resumedAt, long now) {
        timing().setDue(requireNonNull(recurrence).advance(due(), timeout != null, resumedAt, now));
        started = false;
        toleratedFailure = null;
        timeout = null;
    }

    @Override
    JobFuture<T> newFuture(JobOwner pool) {
        return new TimedFuture<>(pool, this);
    }

    RunnableScheduledFuture<T> scheduledFuture() {
        return timing();
    }

    private TimedFuture<T> timing() {
        return (TimedFuture<T>) future;
    }

    private static final class TimedFuture<T extends @Nullable Object> extends JobFuture<T>
            implements RunnableScheduledFuture<T> {
        private static final VarHandle DUE = Fields.handle(MethodHandles.lookup(), "due", long.class);

        private final Ticker ticker;

        /** Set before the job is submitted. */
        private boolean periodic;

        /** Written under the pool's lock once the job is submitted. */
        private volatile long due;

        TimedFuture(JobOwner pool, ScheduledJob<T> job) {
            super(pool, job);
            this.ticker = pool.ticker();
        }

        /** Readers with no lock need only a whole value, so this spares the fence of a volatile write. */
        void setDue(long time) {
            DUE.setRelease(this, time);
        }

        @Override
        public boolean isPeriodic() {
            return periodic;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(due - ticker.now(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            if (other instanceof TimedFuture<?> timed && timed.ticker == ticker) {
                return Long.compare(due, timed.due);
            }
            return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
        }
    }
}
