package dev.executors.internal.observe;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.executors.FakeTicker;
import dev.executors.ManagedPool;
import dev.executors.ObservedPool;
import dev.executors.PoolActivity;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.observe.WorkInFlight.Kind;
import dev.executors.internal.observe.WorkInFlight.Piece;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A server whose requests and polls are events on a clock that the test moves. */
class WorkInFlightTest {
    private record Event(long at, Runnable action) {}

    private final FakeTicker clock = new FakeTicker();
    private final Queue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::at));
    private final WorkInFlight work = new WorkInFlight(Kind.ALL_TASKS, clock);
    private final List<Piece> begun = new ArrayList<>();
    private boolean countsTasks = true;
    private int threads = Integer.MAX_VALUE;
    private final Recorder recorder = Poller.start(
                    new PolledPool("server", new Server(), clock),
                    (poll, after) -> events.add(new Event(clock.now() + after, poll)))
            .recorder();

    private final class Server implements ObservedPool, WorkInFlight.Source {
        @Override
        public WorkInFlight work() {
            return work;
        }

        @Override
        public PoolState state() {
            return PoolState.RUNNING;
        }

        @Override
        public PoolStats stats() {
            return (countsTasks ? work.counts() : PoolStats.builder())
                    .threadLimit(threads)
                    .queueSize(0)
                    .build();
        }

        @Override
        public PoolSettings settings() {
            return PoolSettings.builder().build();
        }

        @Override
        public boolean servesRequests() {
            return true;
        }
    }

    @AfterEach
    void endAll() {
        begun.forEach(piece -> piece.end(false));
    }

    @Test
    void eachNameHasItsExactLoad() {
        traffic("login", 100, at -> 40);
        traffic("report", 500, at -> 1500);
        pass(60);

        Map<String, TaskLoad> usual = recorder.usual().orElseThrow().tasks();
        assertThat(usual).containsOnlyKeys("login", "report");
        assertThat(usual.get("login").meanRun()).isEqualTo(Duration.ofMillis(40));
        assertThat(usual.get("report").meanRun()).isEqualTo(Duration.ofMillis(1500));
        assertThat(usual.get("report").busyThreads()).isCloseTo(3, within(0.2));
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void soItHasInAPoolThatCountsNothingItself() {
        countsTasks = false;
        traffic("job", 1000, at -> 10);
        pass(10);

        assertThat(recorder.usual().orElseThrow().tasks().get("job").meanRun()).isEqualTo(Duration.ofMillis(10));
    }

    @Test
    void aPieceIsListedWithItsThreadAndAgeAndMayEndOnAnother() throws Exception {
        CompletableFuture<Piece> piece = new CompletableFuture<>();
        Thread thread = new Thread(() -> piece.complete(work.begin("report")));
        thread.start();
        piece.get(10, SECONDS);
        pass(3);
        assertThat(recorder.pool().activity().running())
                .extracting(PoolActivity.Running::thread, PoolActivity.Running::name, PoolActivity.Running::runningFor)
                .containsExactly(tuple(thread, "report", Duration.ofSeconds(3)));

        piece.get().fail(new IllegalStateException());
        piece.get().end(false);

        assertThat(recorder.pool().taskStats()).containsExactly(new TaskStats("report", 0, 0, 1, 1, 0));
        assertThat(recorder.pool().activity().running()).isEmpty();
        assertThat(recorder.pool().activity().recentFailures())
                .extracting(PoolActivity.Failure::name, PoolActivity.Failure::exceptionType)
                .containsExactly(tuple("report", IllegalStateException.class));
    }

    @Test
    void requestsThatAreHeldAreTroubleWithinSecondsAndNeverBecomeUsual() {
        traffic("login", 100, at -> at < 30_000 ? 40 : 7800);
        pass(30);
        assertThat(recorder.troubles()).isEmpty();

        pass(4);
        assertThat(recorder.isCongested()).isTrue();
        assertThat(recorder.troubles()).hasSize(1);

        pass(300);
        assertThat(recorder.troubles()).singleElement().matches(trouble -> trouble.ended() == null);
        assertThat(recorder.usual().orElseThrow().tasks().get("login").meanRun())
                .isEqualTo(Duration.ofMillis(40));
    }

    @Test
    void soAreThoseThatAreHeldASecondAfterTheStart() {
        traffic("login", 100, at -> at < 1500 ? 40 : 7800);
        pass(9);
        assertThat(recorder.troubles()).hasSize(1);

        pass(120);
        assertThat(recorder.troubles()).singleElement().matches(trouble -> trouble.ended() == null);
    }

    @Test
    void aRouteThatHangsFromItsFirstRequestIsTroubleToo() {
        traffic("report", 667, at -> 3_600_000);
        pass(12);

        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void ifNoMoreRequestsComeThatTakesAMinute() {
        traffic("login", 100, at -> 40);
        for (int client = 0; client < 6; client++) {
            longPoll(3_600_000);
        }
        pass(55);
        assertThat(recorder.troubles()).isEmpty();

        pass(10);
        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void aRouteThatIsSlowFromItsFirstRequestIsNot() {
        traffic("login", 100, at -> 40);
        traffic("export", 2000, at -> 20_000);
        pass(120);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void norAreLongPollsThatLeaveAThreadFree() {
        threads = 101;
        for (int client = 0; client < 100; client++) {
            after(client * 30L, () -> longPoll(30_000));
        }
        pass(120);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void theyAreIfTheyLeaveNone() {
        threads = 4;
        for (int client = 0; client < threads; client++) {
            longPoll(30_000);
        }
        pass(12);

        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void aSlowRouteRaisesNothingNorDoesOneThatIsSlowNowAndThen() {
        traffic("report", 200, at -> 6000);
        traffic("search", 10, at -> at % 500 == 0 ? 3000 : 10);
        pass(40);

        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void someRequestsOfARouteThatHangAreTrouble() {
        traffic("search", 50, at -> at > 10_000 && at % 500 == 0 ? 3_600_000 : 10);
        pass(19);

        assertThat(recorder.troubles()).hasSize(1);
    }

    @Test
    void whatIsLongByDesignOrHasLeftItsThreadIsNoTrouble() {
        traffic("events", 100, at -> 10);
        pass(10);
        for (int i = 0; i < 10; i++) {
            begin("events").longWhen(() -> true);
            begin("events").leaveThread();
        }
        pass(120);

        assertThat(recorder.troubles()).isEmpty();
        assertThat(recorder.condition()).isEqualTo(PoolCondition.OK);
    }

    @Test
    void aLimitTurnsAwayTheExcessByNameAndIsNoTrouble() {
        limit("report", 2);
        Piece first = begin("unknown");
        assertThat(first.admitAs("report")).isTrue();
        assertThat(begin("report").admitAs("report")).isTrue();
        first.leaveThread();
        assertThat(begin("unknown").admitAs("report")).isFalse();
        assertThat(begin("report").admitAs("report")).isFalse();
        first.end(false);
        assertThat(begin("unknown").admitAs("report")).isTrue();
        pass(3);

        assertThat(recorder.pool().taskStats()).containsExactly(new TaskStats("report", 0, 2, 1, 0, 2));
        assertThat(recorder.troubles()).isEmpty();
    }

    @Test
    void troubleCountsWhatALimitTurnedAwayWhileItWasOpenAndIsNoLongerForThat() {
        threads = 3;
        limit("report", 1);
        Piece open = begin("unknown");
        open.admitAs("report");
        open.leaveThread();
        work.begin("unknown").admitAs("report");
        pass(3);
        List<Piece> held = List.of(begin("export"), begin("export"), begin("export"));
        pass(15);
        work.begin("unknown").admitAs("report");
        pass(3);
        held.forEach(piece -> piece.end(false));
        // Those that have waited for a thread.
        work.begin("unknown").admitAs("report");
        pass(7);
        work.begin("unknown").admitAs("report");
        pass(2);

        assertThat(recorder.troubles())
                .singleElement()
                .matches(trouble -> trouble.ended() != null)
                .returns(2L, trouble -> trouble.turnedAway());
    }

    /** A filter may give up on a request that it has passed to another thread. */
    @Test
    void aPieceTakesOnePlaceAtMostAndNoneAfterItsEnd() {
        limit("report", 1);
        Piece abandoned = begin("unknown");
        abandoned.end(true);
        abandoned.admitAs("report");
        Piece forwarded = begin("unknown");

        assertThat(forwarded.admitAs("report")).isTrue();
        assertThat(forwarded.admitAs("view")).isTrue();
        assertThat(begin("unknown").admitAs("report")).isFalse();
        forwarded.end(false);
        assertThat(recorder.pool().taskStats())
                .containsExactlyInAnyOrder(
                        new TaskStats("unknown", 0, 0, 1, 1, 0), new TaskStats("report", 0, 0, 1, 0, 1));
    }

    @Test
    void namesAreBoundedButOneWithALimitIsToldApart() {
        limit("limited", 1);
        String stem = "x".repeat(200);
        for (int i = 0; i < 2 * WorkInFlight.MAX_NAMES; i++) {
            work.begin(stem + i).end(false);
        }
        work.begin("limited").end(false);

        assertThat(recorder.pool().taskStats())
                .hasSize(WorkInFlight.MAX_NAMES + 2)
                .allMatch(task -> task.name().length() <= 100)
                .contains(
                        new TaskStats("other", 0, 0, WorkInFlight.MAX_NAMES, 0, 0),
                        new TaskStats("limited", 0, 0, 1, 0, 0));
    }

    @Test
    void aThreadKnowsItsWorkWhichALoanIsNot() throws Exception {
        Piece outer = begin("outer");
        Piece inner = begin("inner");
        new WorkInFlight(Kind.LOANS).begin("loan");
        assertThat(Hooks.get().currentWork()).isEqualTo("inner");
        CompletableFuture.runAsync(() -> inner.end(false)).get(10, SECONDS);
        assertThat(Hooks.get().currentWork()).isEqualTo("outer");
        outer.end(false);
        assertThat(Hooks.get().currentWork()).isNull();

        try (ManagedPool pool = ManagedPool.builder("orders").build()) {
            assertThat(pool.named("export").submit(Hooks.get()::currentWork).get(10, SECONDS))
                    .isEqualTo("export");
        }
    }

    private void limit(String name, int most) {
        work.setLimits(
                PoolSettings.builder().task(name, Setting.MAX_RUNNING, most).build());
    }

    private Piece begin(String name) {
        Piece piece = work.begin(name);
        begun.add(piece);
        return piece;
    }

    /** A request comes every so many milliseconds. The function gives its length from the time of its arrival. */
    private void traffic(String name, long every, LongUnaryOperator length) {
        after(every, () -> {
            Piece piece = begin(name);
            after(length.applyAsLong(clock.now() / 1_000_000), () -> piece.end(false));
            traffic(name, every, length);
        });
    }

    private void longPoll(long millis) {
        Piece piece = begin("poll");
        after(millis, () -> {
            piece.end(false);
            longPoll(millis);
        });
    }

    private void after(long millis, Runnable action) {
        events.add(new Event(clock.now() + millis * 1_000_000, action));
    }

    private void pass(int seconds) {
        long end = clock.now() + SECONDS.toNanos(seconds);
        while (events.element().at <= end) {
            Event next = events.remove();
            clock.advance(Duration.ofNanos(next.at - clock.now()));
            next.action.run();
        }
        clock.advance(Duration.ofNanos(end - clock.now()));
    }
}
