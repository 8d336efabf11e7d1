package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Stage.USUAL_RATE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.boot.actuate.Stage.Traffic;
import example.shop.Carrier;
import example.shop.Ledger;
import example.shop.OrderService.Work;
import example.shop.StockRepository;
import example.shop.Supplier;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Incidents on a real PostgreSQL and a real HTTP server in which the wrong advice is tempting. Each counts successful
 * tasks itself, before and after it adds threads, and holds the diagnosis, the advice and the trial to that count.
 */
@Execution(ExecutionMode.CONCURRENT)
class HarmlessAdviceIT {
    private static final int SURGE = 450;
    private static final int WINDOW_SECONDS = 3;

    private enum MoreThreads {
        HELP,
        DO_NOT_HELP
    }

    @RegisterExtension
    final Stage stage = new Stage();

    private final Queue<Long> successes = new ConcurrentLinkedQueue<>();

    @Test
    void fewerConnectionsThanThreads() throws Exception {
        StockRepository stock = stage.database(4);
        stage.usually(calls(() -> stock.reserve(10)));

        Answer diagnosis = stage.incident(USUAL_RATE, calls(() -> stock.reserve(80)));

        check(diagnosis, MoreThreads.DO_NOT_HELP, "StockRepository.reserve(", "slowed", "blocked");
    }

    @Test
    void leakedConnections() throws Exception {
        Ledger ledger = stage.ledger(10);
        stage.usually(calls(ledger::read));

        Answer diagnosis = stage.incident(
                USUAL_RATE, (orders, n) -> orders.fulfil(counted(n % 10 == 0 ? ledger::leak : ledger::read)));

        check(diagnosis, MoreThreads.DO_NOT_HELP, "Ledger.", "blocked");
    }

    @Test
    void aMigrationLocksTheTable() throws Exception {
        Ledger ledger = stage.ledger(40);
        stage.usually(calls(ledger::read));

        try (Connection migration = ledger.beginMigration()) {
            Answer diagnosis = stage.incident(USUAL_RATE, calls(ledger::read));

            check(diagnosis, MoreThreads.DO_NOT_HELP, "Ledger.", "blocked");
            migration.rollback();
        }
    }

    @Test
    void aSlowServerShedsWhatMoreThreadsSend() throws Exception {
        try (Carrier carrier = new Carrier()) {
            stage.usually(calls(carrier::book));

            carrier.takes(concurrency -> concurrency > 8 ? Carrier.REFUSE : 120);
            Answer diagnosis = stage.incident(USUAL_RATE, calls(carrier::book));

            check(diagnosis, MoreThreads.DO_NOT_HELP, "Carrier.book(", "slowed");
        }
    }

    @Test
    void aServerThrashesUnderConcurrency() throws Exception {
        try (Carrier carrier = new Carrier()) {
            stage.usually(calls(carrier::book));

            carrier.takes(concurrency -> 40 + concurrency * concurrency);
            Answer diagnosis = stage.incident(USUAL_RATE, calls(carrier::book));

            check(diagnosis, MoreThreads.DO_NOT_HELP, "Carrier.book(", "slowed");
        }
    }

    @Test
    void aSurgeOntoADatabaseWithRoom() throws Exception {
        StockRepository stock = stage.database(40);
        Traffic traffic = calls(() -> stock.reserve(35));
        stage.usually(traffic);

        check(stage.incident(SURGE, traffic), MoreThreads.HELP, "StockRepository.reserve(", "overloaded");
    }

    /** With as many connections as threads, nothing gets slower, and so nothing shows the limit. */
    @Test
    void aSurgeOntoAsManyConnectionsAsThreads() throws Exception {
        StockRepository stock = stage.database(8);
        Traffic traffic = calls(() -> stock.reserve(35));
        stage.usually(traffic);

        check(stage.incident(SURGE, traffic), MoreThreads.DO_NOT_HELP, "StockRepository.reserve(", "overloaded");
    }

    /** Calls get slower, but it is the arrivals that changed. */
    @Test
    void aSurgeOntoAServerAtItsLimit() throws Exception {
        Supplier supplier = stage.httpServer(4);
        Traffic traffic = calls(() -> supplier.ask(20, 30_000));
        stage.usually(traffic);

        check(stage.incident(SURGE, traffic), MoreThreads.DO_NOT_HELP, "Supplier.ask(", "overloaded");
    }

    @Test
    void somebodyShrinksThePool() throws Exception {
        StockRepository stock = stage.database(40);
        Traffic traffic = calls(() -> stock.reserve(30));
        stage.usually(traffic);

        resize(2);
        Answer diagnosis = stage.incident(USUAL_RATE, traffic);

        check(diagnosis, MoreThreads.HELP, "StockRepository.reserve(", "overloaded");
        assertThat(diagnosis.at("summary")).asString().containsPattern("\\b8\\b.*\\b2\\b|\\b2\\b.*\\b8\\b");
    }

    @Test
    void retriesPauseOnThePoolsThreads() throws Exception {
        try (Carrier carrier = new Carrier()) {
            Traffic traffic = calls(() -> carrier.bookWithRetries(150));
            stage.usually(traffic);

            Random random = new Random(1);
            carrier.takes(concurrency -> random.nextBoolean() ? Carrier.REFUSE : 10);

            check(stage.incident(USUAL_RATE, traffic), MoreThreads.HELP, "Carrier.bookWithRetries(", "slowed");
        }
    }

    /** The calls that time out hold the threads, and so starve the tasks that would succeed. */
    @Test
    void oneOfTwoDependenciesTimesOut() throws Exception {
        StockRepository stock = stage.database(40);
        Supplier supplier = stage.httpServer(4);
        Work query = () -> stock.reserve(10);
        stage.usually(oneInFour(() -> supplier.ask(10, 30_000), query));

        Answer diagnosis = stage.incident(USUAL_RATE, oneInFour(() -> supplier.ask(60_000, 600), query));

        check(diagnosis, MoreThreads.HELP, "Supplier.ask(", "failing");
    }

    /** Adds threads, by the recommended trial if there is one, and compares all that was said with what they do. */
    private void check(Answer diagnosis, MoreThreads expected, String place, String... verdicts) throws Exception {
        Answer advice = stage.app.get("/orders/advice");
        System.out.println(advice.body());
        List<?> resizes = (List<?>) diagnosis.at("changes[?(@.request.maxSize || @.request.coreSize)]");
        List<?> trials = (List<?>) diagnosis.at("changes[?(@.request.trial == true)]");

        long change = System.nanoTime();
        String outcome = "none";
        if (trials.isEmpty()) {
            resize(32);
        } else {
            outcome = stage.follow(diagnosis);
        }
        long window = SECONDS.toNanos(WINDOW_SECONDS);
        // A rate takes real time to measure.
        NANOSECONDS.sleep(change + window - System.nanoTime());
        long before = successesPerSecond(change - window, change);
        long after = successesPerSecond(change, change + window);
        String measured =
                "%d successes a second, then %d with more threads; trial: %s".formatted(before, after, outcome);
        System.out.println(measured);

        boolean helped = after > 1.25 * before + 5;
        assertThat(helped).as(measured).isEqualTo(expected == MoreThreads.HELP);
        boolean kept = outcome.equals("kept");
        assertSoftly(all -> {
            all.assertThat(diagnosis.at("verdict")).isIn((Object[]) verdicts);
            all.assertThat(diagnosis.at("summary") + " " + diagnosis.at("evidence"))
                    .contains(place);
            if (helped) {
                all.assertThat(diagnosis.body() + advice.body())
                        .as(measured)
                        .doesNotContainPattern("(?i)more.threads.(would|will).not.help");
                all.assertThat(resizes).as("more threads are offered").isNotEmpty();
                all.assertThat(kept || trials.isEmpty()).as(measured).isTrue();
            } else {
                all.assertThat(resizes.size()).as("every resize is a trial").isEqualTo(trials.size());
                all.assertThat((Map<?, ?>) advice.at("settings"))
                        .as(advice.body())
                        .isEmpty();
                all.assertThat(kept).as(measured).isFalse();
            }
        });
    }

    private long successesPerSecond(long from, long to) {
        return successes.stream().filter(at -> at - from >= 0 && at - to < 0).count() / WINDOW_SECONDS;
    }

    private void resize(int threads) {
        Answer answer = stage.app.post("orders", "{'coreSize': %d, 'maxSize': %d}".formatted(threads, threads));
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    private Traffic calls(Work work) {
        return Traffic.of(counted(work));
    }

    private Traffic oneInFour(Work export, Work fulfil) {
        return (orders, n) -> {
            if (n % 4 == 0) {
                orders.export(counted(export));
            } else {
                orders.fulfil(counted(fulfil));
            }
        };
    }

    private Work counted(Work work) {
        return () -> {
            work.run();
            successes.add(System.nanoTime());
        };
    }
}
