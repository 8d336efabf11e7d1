package dev.executors.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.StackGroup;
import dev.executors.internal.observe.SimulatedServer;
import dev.executors.internal.observe.SimulatedServer.Traffic;
import dev.executors.internal.observe.WorkInFlight.Kind;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a route gets a limit, how large that is, and what is said while it is in force. */
class RouteVerdictsTest {
    private static final int FOR_EVER = 1_000_000;

    private SimulatedServer server = new SimulatedServer(Kind.ALL_TASKS, Integer.MAX_VALUE);
    private boolean lends;

    @AfterEach
    void stop() {
        server.close();
    }

    /** The calls never end, or end in a fallback. In the first row, the last second has no healthy request. */
    @ParameterizedTest
    @CsvSource({"3100, 1000000", "50, 1000000", "50, 7000"})
    void aRouteThatHangsForOneTenantGetsNoLimit(int healthyEvery, int hang) throws Exception {
        server.send("quote", healthyEvery, 45);
        Traffic bad = server.send("quote", healthyEvery > 1000 ? 2000 : 250, 45);
        server.pass(10_000);
        bad.millis = hang;
        server.pass(healthyEvery > 1000 ? 22_000 : 10_000);

        Diagnosis diagnosis = diagnose();

        assertThat(diagnosis.changes()).as("%s", diagnosis).isEmpty();
        assertThat(diagnosis.cause()).as("%s", diagnosis).isEqualTo(new Cause("server", "quote"));
        assertThat(diagnosis.actions().get(0)).startsWith("Give the call a short timeout, and do not limit quote.");
    }

    @ParameterizedTest
    @ValueSource(ints = {1400, FOR_EVER})
    void oneThatIsSlowForAllGetsIt(int millis) throws Exception {
        Traffic quotes = server.send("quote", 100, 45);
        server.pass(10_000);
        quotes.millis = millis;
        server.pass(10_000);

        assertThat(diagnose().changes()).containsExactly(Remedies.limit("server", "quote", 10));
    }

    @Test
    void whereTheThreadsRunOutTheLimitComesWithItsCost() throws Exception {
        server = new SimulatedServer(Kind.ALL_TASKS, 40);
        server.send("login", 100, 5);
        server.send("quote", 50, 45);
        Traffic bad = server.send("quote", 250, 45);
        server.pass(10_000);
        bad.millis = FOR_EVER;
        server.pass(9800);
        bad.stopped = true;
        server.waiting = 30;
        server.pass(3000);

        Diagnosis diagnosis = diagnose();

        assertThat(diagnosis.changes().get(0).task()).as("%s", diagnosis).isEqualTo("quote");
        assertThat(diagnosis.actions())
                .contains(
                        "While the limit is full, it refuses healthy requests of quote too. Now 20 a second succeed.");
    }

    @Test
    void requestsThatALimitRefusesHaveArrivedAndAreNotServed() throws Exception {
        server.send("login", 100, 5);
        server.send("quote", 50, 45);
        Traffic bad = server.send("quote", 250, 45);
        server.pass(10_000);
        server.limit("quote", 10);
        bad.millis = FOR_EVER;
        server.pass(15_000);

        Diagnosis diagnosis = diagnose();

        assertThat(diagnosis.summary())
                .endsWith("quote is held back by its max-running of 10, which refuses requests.");
        assertThat(diagnosis.evidence())
                .contains(
                        "In 1.0s, 34 tasks arrived and 10 finished. The limit of quote refused 24.",
                        "Arrivals are unchanged.");
    }

    @Test
    void aLimitIsNamedThatRefusesOnlyNowAndThen() throws Exception {
        server.limit("book", 1);
        server.send("book", 700, 20);
        server.send("book", 700, 20);
        server.pass(10_000);

        assertThat(diagnose().summary()).startsWith("book is held back by its max-running of 1, which refuses");
    }

    @Test
    void theTimesOfABacklogThatHasGoneAreNotTold() throws Exception {
        Traffic events = server.send("events", 50, 10);
        Traffic search = server.send("search", 200, 30);
        server.pass(10_000);
        server.limit("search", 7);
        events.millis = 5000;
        search.millis = 3000;
        server.pass(5000);
        events.millis = 10;
        server.pass(5000);

        assertThat(diagnose().toString())
                .contains("search takes 3.0s, against 30ms before.")
                .doesNotContain("events takes");
    }

    @Test
    void theFewThreadsThatWaitInAnotherWayAreNotMultipliedByTheSample() throws Exception {
        for (int i = 0; i < 300; i++) {
            server.serve("search", FOR_EVER, i % 3 == 0 ? new Object() : new Semaphore(0));
        }
        server.pass(1000);

        assertThat(diagnose().stacks()).extracting(StackGroup::workers).containsExactly(200, 100);
    }

    /** The sample finds only seven of the ten connections in use. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSurgeIsToldAsOneAndNothingIsKeptForABatchThatHasEnded(boolean batchRan) throws Exception {
        lend();
        Traffic batch = server.send("invoice", 25, 100);
        batch.stopped = !batchRan;
        Traffic search = server.send("search", 100, 30);
        server.pass(15_000);
        batch.stopped = search.stopped = true;
        Traffic surge = server.send("search", 3, 30);
        server.waiting = 500;
        server.pass(5000);

        Diagnosis diagnosis = diagnose(() -> {
            server.pass(990);
            surge.stopped = true;
            server.pass(10);
        });

        assertThat(diagnosis.summary())
                .contains(
                        "search holds 10 of 10, because it comes more often: 333 loans a second against 10 before, each for 30ms against 30ms before");
        assertThat(diagnosis.toString()).doesNotContain("slow query");
        assertThat(diagnosis.changes()).first().isEqualTo(Remedies.limit("server", "search", 7));
    }

    @Test
    void aSlowQueryIsNoSurgeAndABatchThatRunsKeepsItsConnections() throws Exception {
        lend();
        server.send("invoice", 50, 100);
        Traffic search = server.send("search", 250, 30);
        server.pass(15_000);
        search.millis = 2000;
        server.waiting = 500;
        server.pass(6010);

        Diagnosis diagnosis = diagnose();

        assertThat(diagnosis.summary()).contains("search holds 8 of 10, for 2.0s against 30ms before");
        assertThat(diagnosis.changes()).first().isEqualTo(Remedies.limit("server", "search", 4));
    }

    private void lend() {
        server = new SimulatedServer(Kind.LOANS, 10);
        lends = true;
        server.send("login", 100, 1);
    }

    private Diagnosis diagnose() throws InterruptedException {
        return diagnose(() -> server.pass(1000));
    }

    /** Joins two looks, which are one simulated second apart. */
    private Diagnosis diagnose(Runnable second) throws InterruptedException {
        Recorder recorder = server.recorder;
        Observation first = Observation.of(recorder, Duration.ZERO);
        second.run();
        Observation last = Observation.of(recorder, Duration.ZERO);
        Observation both = new Observation(
                recorder,
                last.pool(),
                last.state(),
                last.settings(),
                Duration.ofSeconds(1),
                List.of(first.first(), last.last()),
                last.congested(),
                last.condition(),
                last.countsSuccesses(),
                last.samples(),
                last.rounds(),
                last.activity(),
                first.tasks(),
                last.tasks(),
                OptionalDouble.empty(),
                0);
        Thresholds thresholds = Thresholds.of(recorder);
        Scene scene = Scene.around(new WatchedPool(recorder, null, lends), List.of());
        WaitGraph graph = new WaitGraph(scene, thresholds.minWaitAge());
        return DiagnosisAssembler.assemble(
                new VerdictRules(both, graph, Trend.of(recorder), thresholds).decide(), both);
    }
}
