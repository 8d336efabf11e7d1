package dev.executors;

import dev.executors.FutureJob.Kind;
import dev.executors.internal.Ticker;
import dev.executors.internal.hooks.Hooks;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler on the engine of {@link ManagedPool}. Its queue has no bound, it grows from core to max size whenever a
 * due task would wait, and its waiting times measure lateness. A cancelled task leaves the queue at once.
 *
 * <p>{@link #shutdown} ends the periodic tasks and still runs the delayed ones, as the JDK's scheduler does.
 * {@link #close} cancels those too.
 *
 * <p>A fixed-rate task makes up for the runs that it missed, as in the JDK, but not after a pause, a run timeout or an
 * interrupt. Unlike in the JDK, {@code execute} and {@code submit} behave as a pool's do, a rejection policy is refused, and a
 * higher core size starts threads only when tasks are submitted or become due.
 */
public non-sealed class ManagedScheduler extends ManagedExecutor implements ScheduledExecutorService {
    /** So that listing them need not visit every delayed task. The queue or a worker keeps each for as long as it lives. */
    private final Set<ScheduledJob<?>> periodic =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** For a subclass, which {@link Builder#build(java.util.function.Function)} then builds. */
    protected ManagedScheduler(Builder builder) {
        super(builder, true);
    }

    /** Starts to build a scheduler with this name. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    @Override
    public final ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return send(task, Kind.RUNNABLE, unit.toNanos(delay), null);
    }

    @Override
    public final <V extends @Nullable Object> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return send(task, Kind.CALLABLE, unit.toNanos(delay), null);
    }

    @Override
    public final ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        return send(
                task,
                Kind.RUNNABLE,
                unit.toNanos(initialDelay),
                new Repetition.FixedRate(positive("period", period, unit)));
    }

    @Override
    public final ScheduledFuture<?> scheduleWithFixedDelay(
            Runnable task, long initialDelay, long delay, TimeUnit unit) {
        return send(
                task,
                Kind.RUNNABLE,
                unit.toNanos(initialDelay),
                new Repetition.FixedDelay(positive("delay", delay, unit)));
    }

    /**
     * Runs a task again and again, at times that a trigger chooses. It is a periodic task, except that a run that fails
     * never ends it.
     *
     * @param trigger called after each run, however that went, for the time until the next. A negative one says how late
     *     that run already is. Null ends the task, and so does an exception, with which the future then fails.
     */
    public final ScheduledFuture<?> scheduleRepeatedly(
            Runnable task, Duration initialDelay, Supplier<@Nullable Duration> trigger) {
        Repetition repetition = new Repetition.Triggered(Objects.requireNonNull(trigger, "trigger"));
        return send(task, Kind.RUNNABLE, Ticker.nanos(initialDelay), repetition);
    }

    /** The periodic jobs that have not ended, in the order of their names. */
    public final List<JobStats> jobs() {
        List<ScheduledJob<?>> jobs;
        synchronized (periodic) {
            periodic.removeIf(job -> job.future.isDone());
            jobs = List.copyOf(periodic);
        }
        Map<ScheduledJob<?>, String> schedules = new HashMap<>();
        jobs.forEach(job -> schedules.put(
                job, Objects.requireNonNull(job.recurrence).repetition.describe()));
        return engine.jobStats(schedules).stream()
                .sorted(Comparator.comparing(JobStats::name).thenComparing(JobStats::schedule))
                .toList();
    }

    /** As {@link Hooks#setSuspended} says. */
    final void setSuspended(boolean suspended) {
        EffectiveSettings before;
        do {
            before = engine.settings();
        } while (!engine.replaceSettings(before, new EffectiveSettings(before.all, true, suspended), Runnable::run));
    }

    /**
     * Cancels, and logs, every periodic task and every task that is not due yet. A run under way finishes.
     *
     * @return how many were waiting
     */
    public final int cancelDelayed() {
        return engine.cancelScheduled(true);
    }

    /**
     * Cancels, and logs, every periodic task. A run under way finishes.
     *
     * @return how many were waiting
     */
    public final int cancelPeriodic() {
        return engine.cancelScheduled(false);
    }

    private <V extends @Nullable Object> ScheduledFuture<V> send(
            Object task, Kind kind, long delay, @Nullable Repetition repetition) {
        ScheduledJob<V> job = submitterOf(task).send(new ScheduledJob<V>(engine, task, kind, delay, repetition));
        if (repetition != null) {
            periodic.add(job);
        }
        return job.scheduledFuture();
    }

    private static long positive(String name, long span, TimeUnit unit) {
        if (span <= 0) {
            throw new IllegalArgumentException(name + " " + span + " is too small. Use 1 or more.");
        }
        return unit.toNanos(span);
    }

    /** Builds a {@link ManagedScheduler}. */
    public static final class Builder extends ManagedExecutor.Builder<Builder, ManagedScheduler> {
        private Builder(String name) {
            super(name);
        }

        @Override
        ManagedScheduler create() {
            return new ManagedScheduler(this);
        }
    }
}
