package dev.executors.boot.internal.lifecycle;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedScheduler;
import dev.executors.PoolStats;
import dev.executors.TaskStats;
import dev.executors.boot.internal.Logs;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import dev.executors.internal.hooks.Hooks;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;

/** One pool of an application that is stopping. The {@link Drain} and the {@link ShutdownWatch} both act on it. */
final class StoppingPool {
    private static final Log log = Logs.of(StoppingPool.class);

    final ManagedExecutor executor;

    /** A task that closes the context cannot be waited for. */
    private final boolean closesTheContext;

    private final AtomicBoolean closedToOutsiders = new AtomicBoolean();
    private final AtomicBoolean forced = new AtomicBoolean();
    private final CountDownLatch forcedStopDone = new CountDownLatch(1);

    StoppingPool(ManagedExecutor executor, Thread closer) {
        this.executor = executor;
        this.closesTheContext = executor.activity().running().stream()
                .anyMatch(task -> task.thread().equals(closer));
    }

    boolean isBusy(PoolStats stats) {
        return stats.activeCount() + stats.queueSize() - stats.delayedCount() > (closesTheContext ? 1 : 0);
    }

    boolean isForced() {
        return forced.get();
    }

    /** The counts and the names come from one reading, so they add up. */
    String work() {
        List<TaskStats> tasks = executor.taskStats();
        return "%d running and %d queued tasks%s"
                .formatted(
                        total(tasks, TaskStats::running),
                        total(tasks, TaskStats::waiting),
                        byName(tasks, task -> task.running() + task.waiting()));
    }

    private static int total(List<TaskStats> tasks, ToIntFunction<TaskStats> count) {
        return tasks.stream().mapToInt(count).sum();
    }

    /** Such as " (5 of OrderService.fulfil, 2 of export)", the most frequent first. Empty if there are none. */
    private static String byName(List<TaskStats> tasks, ToIntFunction<TaskStats> count) {
        List<String> parts = tasks.stream()
                .filter(task -> count.applyAsInt(task) > 0)
                .sorted(Comparator.comparingInt(count).reversed().thenComparing(TaskStats::name))
                .map(task -> count.applyAsInt(task) + " of " + task.name())
                .toList();
        return parts.isEmpty() ? "" : " (" + String.join(", ", parts) + ")";
    }

    void acceptOnlyFrom(List<ManagedExecutor> pools) {
        if (!closedToOutsiders.getAndSet(true)) {
            executor.acceptOnlyFrom(pools);
        }
    }

    void endPeriodicTasks() {
        if (executor instanceof ManagedScheduler scheduler) {
            logCancelled(scheduler.cancelPeriodic(), "periodic tasks");
            Hooks.get().setSuspended(scheduler, false);
        }
    }

    void cancelDelayedTasks() {
        if (executor instanceof ManagedScheduler scheduler) {
            logCancelled(scheduler.cancelDelayed(), "tasks that were not due yet");
        }
    }

    private void logCancelled(int count, String what) {
        if (count > 0) {
            log.info("Stopping scheduler '%s': cancelled %d %s".formatted(executor.name(), count, what));
        }
    }

    /** In the background, since cancelling a future runs its dependent stages, which must not hold up other pools. */
    void stopByForce(String because) {
        if (forced.compareAndSet(false, true)) {
            BackgroundThreads.once("executors-stop-" + executor.name(), () -> stopNow(because))
                    .withCallersClassLoader()
                    .runNowOrHere();
        }
    }

    private void stopNow(String because) {
        try {
            List<TaskStats> tasks = executor.taskStats();
            // The pool itself logs the names of those that it cancels, before it runs any callback.
            int cancelled = executor.shutdownNow().size();
            log.warn("Stopped pool '%s' because %s: cancelled %d queued tasks and interrupted %d running%s"
                    .formatted(
                            executor.name(),
                            because,
                            cancelled,
                            total(tasks, TaskStats::running),
                            byName(tasks, TaskStats::running)));
        } finally {
            forcedStopDone.countDown();
        }
    }

    /** Waits until the given {@link System#nanoTime} for the pool's futures to complete and its threads to end. */
    void awaitEnd(long deadline) throws InterruptedException {
        if (isForced() && !forcedStopDone.await(deadline - System.nanoTime(), NANOSECONDS)) {
            log.warn("Pool '%s' is still running the callbacks of the futures that it cancelled"
                    .formatted(executor.name()));
        } else if (!closesTheContext && !executor.awaitTermination(deadline - System.nanoTime(), NANOSECONDS)) {
            List<TaskStats> tasks = executor.taskStats();
            log.warn("Pool '%s' still has %d running tasks%s, which have not answered an interrupt"
                    .formatted(executor.name(), total(tasks, TaskStats::running), byName(tasks, TaskStats::running)));
        }
    }
}
