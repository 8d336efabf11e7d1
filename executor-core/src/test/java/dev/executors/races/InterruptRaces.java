package dev.executors.races;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A cancellation or a timeout stops its own task, and touches no other. */
public final class InterruptRaces {
    private InterruptRaces() {}

    /** The task runs or is dropped, and the one behind it is never interrupted. */
    @JCStressTest
    @State
    @Outcome(
            id = {
                "cancelled and ran 0 and dropped 1",
                "cancelled and ran 1 and dropped 0",
                "too late and ran 1 and dropped 0"
            },
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN)
    public static class CancelAgainstStart {
        private final Rig rig = new Rig(Rig.size(1));
        private Future<?> future;
        private boolean nextWasInterrupted;

        @Actor
        public void worker() {
            rig.work(
                    () -> {
                        future = rig.pool.submit(rig.runs::incrementAndGet);
                        rig.pool.execute(() -> {
                            rig.awaitRacer();
                            nextWasInterrupted = Thread.interrupted();
                        });
                    },
                    () -> {});
        }

        @Actor
        public void racer() {
            rig.race(() -> future.cancel(true) ? "cancelled" : "too late");
        }

        @Arbiter
        public void judge(L_Result result) {
            String outcome = rig.outcome();
            boolean undone = outcome.startsWith("cancelled") && !future.isCancelled();
            result.r1 = (undone ? "no longer " : "") + outcome + " and ran " + rig.runs + " and dropped "
                    + rig.pool.stats().droppedTaskCount() + (nextWasInterrupted ? " and interrupted the next" : "");
        }
    }

    /** A run timeout falls as a task ends. The next task sees an interrupt only if it has timed out itself. */
    @JCStressTest
    @State
    @Outcome(
            id = {"undisturbed", "timed out"},
            expect = ACCEPTABLE)
    @Outcome(expect = FORBIDDEN)
    public static class TimeoutAgainstNextTask {
        private final Rig rig = new Rig(Rig.size(1));
        private CompletableFuture<String> next;

        @Actor
        public void worker() {
            rig.work(
                    () -> next = rig.pool.supplyAsync(() -> {
                        rig.awaitRacer();
                        return Thread.interrupted() ? "interrupted for another" : "undisturbed";
                    }),
                    Rig::dawdle);
        }

        @Actor
        public void racer() {
            rig.race(() -> {
                rig.pool.reconfigure(settings -> settings.runTimeout(Duration.ofNanos(1)));
                rig.pool.reconfigure(settings -> settings.runTimeout(Duration.ZERO));
                // The worker lets every interrupt land before one more task, so none follows it into another sample.
                rig.offer();
                return "";
            });
        }

        @Arbiter
        public void judge(L_Result result) {
            result.r1 =
                    rig.outcome() + next.exceptionally(failure -> "timed out").getNow("pending");
        }
    }
}
