package dev.executors;

import static dev.executors.Eventually.until;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Comparator.comparingInt;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task that comes or goes among other delayed ones takes a shortcut, and must fare as if it had not. */
class DelayedTasksTest extends PoolFixture {
    private final ManagedScheduler scheduler = scheduler(settings -> settings.coreSize(1));

    private record Planned(int number, int due, Future<?> future) {}

    @ParameterizedTest
    @ValueSource(ints = {3, 50, 100_000})
    void randomTasksRunByTimeAndThenArrivalUnlessCancelled(int distinctTimes) {
        Random random = new Random(distinctTimes);
        List<Planned> planned = new ArrayList<>();
        int tasks = 3000;
        for (int number = 0; number < tasks; number++) {
            int due = 1 + random.nextInt(distinctTimes);
            planned.add(new Planned(number, due, scheduler.schedule(task(number), due, MILLISECONDS)));
            // The heap grows, shrinks to nothing and grows again.
            for (int i = random.nextInt(number / 1000 == 1 ? 5 : 2); i > 0 && !planned.isEmpty(); i--) {
                planned.remove(random.nextInt(planned.size())).future.cancel(false);
            }
        }
        planned.sort(comparingInt(Planned::due));
        assertThat(scheduler.queue())
                .isEqualTo(planned.stream().map(Planned::future).toList());

        clock.advance(ofMillis(distinctTimes));

        awaitRan(planned.stream().map(Planned::number).toArray());
        assertThat(atRest(scheduler))
                .returns((long) tasks, PoolStats::taskCount)
                .returns((long) tasks - planned.size(), PoolStats::droppedTaskCount);
    }

    @Test
    void anEarlierTaskWakesTheTimer() {
        scheduleFarAhead(2);
        until(() -> clock.isAwaitedUntil(ofSeconds(1)));

        scheduler.schedule(task("soon"), 5, MILLISECONDS);
        clock.advance(ofMillis(5));

        awaitRan("soon");
    }

    @Test
    void aTaskRunsOnTimeAfterTheOneBeforeItWasCancelled() {
        Future<?> first = scheduler.schedule(task("first"), 5, MILLISECONDS);
        scheduler.schedule(task("second"), 9, MILLISECONDS);

        first.cancel(false);
        clock.advance(ofMillis(9));

        awaitRan("second");
    }

    @Test
    void noneIsAcceptedAfterAShutdownAndTheLastCancellationEndsThePool() {
        List<? extends Future<?>> futures = scheduleFarAhead(3);
        Gate lastTask = gate().occupy(scheduler, 1);
        scheduler.shutdown();
        assertRejected(() -> scheduler.schedule(NOTHING, 2, HOURS));
        lastTask.open();
        awaitPoolSize(scheduler, 0);

        futures.forEach(future -> future.cancel(false));

        until(scheduler::isTerminated);
    }

    @Test
    void noneIsAcceptedFromAnOutsider() {
        scheduleFarAhead(2);
        scheduler.acceptOnlyFrom(List.of(scheduler));

        assertRejected(() -> scheduler.schedule(NOTHING, 2, HOURS));
    }

    @Test
    void eachStartsACoreThreadUntilThereAreEnough() {
        scheduler.reconfigure(settings -> settings.coreSize(3).maxSize(5));

        scheduleFarAhead(5);

        assertThat(scheduler.stats().poolSize()).isEqualTo(3);
    }

    @Test
    void oneStartsAThreadAfterTheLastHasTimedOut() {
        scheduler.reconfigure(settings -> settings.coreSize(0).maxSize(1).keepAlive(ofSeconds(1)));
        scheduleFarAhead(2);
        awaitAsleep(scheduler);
        clock.advance(ofSeconds(1));
        awaitPoolSize(scheduler, 0);

        scheduleFarAhead(1);

        assertThat(scheduler.stats().poolSize()).isOne();
    }

    private List<? extends Future<?>> scheduleFarAhead(int tasks) {
        return Stream.generate(() -> scheduler.schedule(NOTHING, 1, HOURS))
                .limit(tasks)
                .toList();
    }
}
