package dev.executors;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When tasks share a reading of the clock. The test plays the workers, so it decides when each beat comes. */
class SharedReadingsTest {
    private static final Duration SHORT = ofNanos(100);
    private static final Duration SLOW = ofMillis(3);

    private record Run(String name, Duration time, boolean failed) {}

    private final FakeTicker clock = new FakeTicker();
    private final Heartbeat heartbeat = new Heartbeat();
    private final TaskNames names = new TaskNames();
    private final Sampler sampler = new Sampler(clock, heartbeat);
    private final List<Run> runs = new ArrayList<>();
    private long stamp = sampler.stamp(true);
    private int groups;

    private final Stopwatch watch = new Stopwatch(
            clock,
            heartbeat,
            new Stopwatch.Receiver() {
                @Override
                public boolean started(long waited) {
                    return false;
                }

                @Override
                public boolean ended(TaskNames.Name name, int count, long waited, long ran, boolean failed) {
                    groups++;
                    runs.addAll(Collections.nCopies(count, new Run(name.text, ofNanos(ran), failed)));
                    return false;
                }
            },
            names.other);

    @BeforeEach
    void beginInADenseBurst() {
        heartbeat.setDue(true);
        runShort("a", 300);
        watch.pause();
        runs.clear();
        groups = 0;
    }

    @Test
    void shortTasksShareReadingsAndEachIsCounted() {
        runShort("a", 83);
        watch.pause();
        assertThat(runs).hasSize(83).containsOnly(new Run("a", SHORT, false));
        assertThat(groups).isEqualTo(11);
    }

    @Test
    void withNoBeatDueEachTaskHasItsOwnReading() {
        heartbeat.setDue(false);
        runShort("a", 20);
        assertThat(groups).isEqualTo(20);
    }

    @Test
    void aGroupHasOneName() {
        runShort("a", 3);
        runShort("b", 2);
        watch.pause();
        assertThat(runs).map(Run::name).containsExactly("a", "a", "a", "b", "b");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 6, 7})
    void aFailureIsCountedOnceAtAnyPlaceInAGroup(int before) {
        runShort("a", before);
        run("a", SHORT, true);
        runShort("a", 10);
        watch.pause();
        assertThat(runs).hasSize(before + 11);
        assertThat(runs).filteredOn(Run::failed).containsExactly(runs.get(before));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 6, 7})
    void aBeatKeepsSlowTasksApart(int before) {
        runShort("a", before);
        for (int i = 0; i < 8; i++) {
            begin("a");
            clock.advance(SLOW);
            heartbeat.beat();
            watch.end(false);
        }
        assertThat(runs).hasSize(before + 8);
        assertThat(runs.subList(before, before + 8))
                .allSatisfy(run -> assertThat(run.time).isBetween(SLOW, SLOW.plus(SHORT.multipliedBy(before))));
    }

    @Test
    void aLateBeatMissesNoSlowTaskAndLosesNoCount() {
        runShort("a", 2);
        run("a", SLOW, false);
        runShort("a", 20);
        assertThat(runs).hasSize(23);
        assertThat(runs)
                .map(Run::time)
                .filteredOn(time -> time.compareTo(SLOW) >= 0)
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 6, 7})
    void aLateBeatMissesNoSlowTaskAmongThoseLeftOutOfTheSample(int before) {
        stamp &= ~1L;
        runShort("a", before);
        run("a", SLOW, false);
        runShort("a", 20);
        assertThat(runs).containsExactly(new Run("a", SLOW.plus(SHORT.multipliedBy(7)), false));
    }

    @Test
    void slowTasksOfAnotherNameStayApartEvenIfTheBeatIsLate() {
        runShort("a", 2);
        for (int i = 0; i < 8; i++) {
            run("b", SLOW, false);
        }
        assertThat(runs.subList(2, runs.size())).hasSize(8).containsOnly(new Run("b", SLOW, false));
    }

    @Test
    void aGroupHasOnlyTasksThatArrivedTogether() {
        runShort("a", 2);
        stamp = Sampler.withTime(stamp, Sampler.time(stamp) + 1_000);
        runShort("a", 2);
        assertThat(runs).isEmpty();
        stamp = Sampler.withTime(stamp, Sampler.time(stamp) + 5_000);
        runShort("a", 1);
        assertThat(runs).hasSize(4);
    }

    @Test
    void aDistantDeadlineIsSeenToPassOnceTheBeatHasCome() {
        runShort("a", 1);
        long deadline = clock.now() + Duration.ofHours(1).toNanos();
        assertThat(watch.isBefore(deadline)).isTrue();
        clock.advance(Duration.ofHours(1));
        heartbeat.beat();
        assertThat(watch.isBefore(deadline)).isFalse();
    }

    @Test
    void arrivalsInADenseBurstShareReadingsAndAreAllTimed() {
        long[] stamps = arrive(160, SHORT);
        assertThat(LongStream.of(stamps)).allMatch(Sampler::isTimed);
        assertThat(LongStream.of(stamps).skip(32).distinct().count()).isBetween(8L, 9L);
    }

    @Test
    void sparseArrivalsHaveTheirOwnTimes() {
        assertThat(arrive(100, ofNanos(5_000))).doesNotHaveDuplicates();
    }

    @Test
    void withNoBeatDueArrivalsHaveTheirOwnTimes() {
        heartbeat.setDue(false);
        assertThat(arrive(100, SHORT)).doesNotHaveDuplicates();
    }

    @Test
    void anArrivalAfterABeatReadsTheClock() {
        arrive(100, SHORT);
        clock.advance(SLOW);
        heartbeat.beat();
        assertThat(Sampler.time(sampler.stamp(false))).isEqualTo(clock.now());
    }

    private long[] arrive(int tasks, Duration gap) {
        return LongStream.range(0, tasks)
                .map(i -> {
                    clock.advance(gap);
                    return sampler.stamp(false);
                })
                .toArray();
    }

    private void runShort(String name, int tasks) {
        for (int i = 0; i < tasks; i++) {
            run(name, SHORT, false);
        }
    }

    private void run(String name, Duration time, boolean failed) {
        begin(name);
        clock.advance(time);
        watch.end(failed);
    }

    private void begin(String name) {
        watch.start();
        watch.begin(names.given(name), stamp);
    }
}
