package dev.executors.races;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** No future hangs, and no waiter sleeps through its end. */
public final class FutureRaces {
    private FutureRaces() {}

    /** A thread begins to wait as the task ends. */
    @JCStressTest
    @State
    @Outcome(id = "woken with 1", expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN)
    public static class GetAgainstCompletion {
        private static final long PATIENCE_NANOS = SECONDS.toNanos(10);

        private final Rig rig = new Rig(Rig.size(1));
        private Future<Integer> future;

        @Actor
        public void worker() {
            rig.work(() -> future = rig.pool.submit(rig.runs::incrementAndGet), () -> {});
        }

        @Actor
        public void racer() {
            rig.race(() -> {
                long began = System.nanoTime();
                try {
                    int value = future.get(PATIENCE_NANOS, NANOSECONDS);
                    return System.nanoTime() - began < PATIENCE_NANOS ? "woken with " + value : "not woken";
                } catch (InterruptedException | ExecutionException | TimeoutException e) {
                    return e.toString();
                }
            });
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = rig.outcome();
        }
    }

    /** Someone runs a queued future as a worker takes it. */
    @JCStressTest
    @State
    @Outcome(
            id = {"run by the racer and ran 1", "run by the worker and ran 1"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN)
    public static class RunAgainstWorker {
        private final Rig rig = new Rig(Rig.size(1));
        private Future<?> future;
        private volatile Thread runner;

        @Actor
        public void worker() {
            rig.work(() -> future = rig.pool.submit(this::noteRun), () -> {});
        }

        private void noteRun() {
            runner = Thread.currentThread();
            rig.runs.incrementAndGet();
        }

        @Actor
        public void racer() {
            rig.race(() -> {
                ((Runnable) future).run();
                if (!Rig.await(future::isDone)) {
                    return "pending";
                }
                return runner == Thread.currentThread() ? "run by the racer" : "run by the worker";
            });
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 = rig.outcome() + " and ran " + rig.runs;
        }
    }

    /** One delayed task is cancelled and another added, among others, while the scheduler is stopped. */
    @JCStressTest
    @State
    @Outcome(
            id = {"cancelled and dropped 3 of 3", "rejected and dropped 2 of 2"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN)
    public static class ScheduleAgainstShutdownNow {
        private final ManagedScheduler scheduler = ManagedScheduler.builder("race")
                .settings(PoolSettings.singleScheduled())
                .build();
        private volatile boolean prepared;
        private volatile boolean stopperReady;
        private Future<?> late;

        @Actor
        public void scheduler() {
            Future<?> early = schedule();
            schedule();
            prepared = true;
            Rig.await(() -> stopperReady);
            Rig.dawdle();
            try {
                late = schedule();
            } catch (RejectedExecutionException e) {
                late = null;
            }
            early.cancel(false);
        }

        @Actor
        public void stopper() {
            Rig.await(() -> prepared);
            stopperReady = true;
            Rig.dawdle();
            scheduler.shutdownNow();
        }

        @Arbiter
        public void judge(L_Result result) {
            String fate = late == null ? "rejected" : late.isCancelled() ? "cancelled" : "pending";
            result.r1 = !Rig.await(scheduler::isTerminated)
                    ? fate + " and never terminated"
                    : fate + " and dropped " + scheduler.stats().droppedTaskCount() + " of "
                            + scheduler.stats().taskCount();
        }

        private Future<?> schedule() {
            return scheduler.schedule(() -> {}, 1, HOURS);
        }
    }
}
