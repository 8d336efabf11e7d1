package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Stage.USUAL_RATE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;
import static org.awaitility.Awaitility.await;

import dev.executors.boot.actuate.Customers.Request;
import dev.executors.boot.actuate.Stage.Traffic;
import example.shop.OrderService.Work;
import example.shop.StockRepository;
import example.shop.Supplier;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The incidents of {@link RealIncidentsIT}, with automatic first aid and no operator. An order is in time if it ends within a second. */
@Execution(ExecutionMode.CONCURRENT)
class UnattendedIncidentsIT {
    @RegisterExtension
    final Stage stage = new Stage("executors.automatic-first-aid=true");

    private final Queue<Request> fulfilled = new ConcurrentLinkedQueue<>();
    private final String name;

    UnattendedIncidentsIT(TestInfo test) {
        name = test.getDisplayName();
    }

    @Test
    void aQueryGetsSlower() throws Exception {
        StockRepository stock = stage.database(40);
        assertCured(() -> stock.reserve(10), orders(() -> stock.reserve(200)));
    }

    @Test
    void oneTaskIn15BecomesAnExport() throws Exception {
        StockRepository stock = stage.database(40);
        assertCured(() -> stock.reserve(10), mixed(15, () -> stock.exportAll(2000), () -> stock.reserve(10)));
    }

    @Test
    void oneKindOfTaskHangs() throws Exception {
        StockRepository stock = stage.database(40);
        Supplier supplier = stage.httpServer(40);
        stage.usually(mixed(7, () -> supplier.ask(10, 600_000), () -> stock.reserve(10)));
        assertCured(mixed(7, () -> supplier.ask(600_000, 600_000), () -> stock.reserve(10)));
    }

    @Test
    void aRowIsLocked() throws Exception {
        StockRepository stock = stage.database(40);
        assertUndone(() -> stock.reserve(10), () -> stock.reserveBestSeller(20));
    }

    @Test
    void aServerIsAtItsLimit() throws Exception {
        Supplier supplier = stage.httpServer(4);
        assertUndone(() -> supplier.ask(10, 30_000), () -> supplier.ask(100, 30_000));
    }

    @Test
    void allCallsTimeOut() throws Exception {
        Supplier supplier = stage.httpServer(4);
        stage.usually(orders(() -> supplier.ask(10, 30_000)));

        stage.send(USUAL_RATE, orders(() -> supplier.ask(60_000, 500)));
        stage.lasts(20);

        assertThat(stage.app.get("/orders/history").body()).doesNotContain("first-aid");
    }

    private void assertCured(Work usual, Traffic broken) {
        stage.usually(orders(usual));
        assertCured(broken);
    }

    private void assertCured(Traffic broken) {
        long began = System.nanoTime();
        stage.send(USUAL_RATE, broken);

        assertThat(endOfTrial()).isEqualTo("kept");
        List<Request> since =
                fulfilled.stream().filter(order -> order.sentAt() - began > 0).toList();
        Duration cured = Duration.ofNanos(Customers.servedFrom(since, USUAL_RATE) - began);
        System.out.println(name + " is cured after " + cured);
        assertThat(cured).isLessThan(Duration.ofSeconds(30));
    }

    private void assertUndone(Work usual, Work broken) {
        stage.usually(orders(usual));

        stage.send(USUAL_RATE, orders(broken));

        assertThat(endOfTrial()).isIn("undone", "inconclusive");
        assertThat(stage.app.get("/orders").at("overrides")).asInstanceOf(MAP).isEmpty();
    }

    private Object endOfTrial() {
        var pool = await().atMost(90, SECONDS)
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(500))
                .until(() -> stage.app.get("/orders"), answer -> Outage.hasEndedATrial(answer));
        System.out.println(name + ": " + pool.at("trial"));
        return pool.at("trial.outcome");
    }

    private Traffic mixed(int oneIn, Work export, Work order) {
        return (service, n) ->
                (n % oneIn == 0 ? (Traffic) (same, count) -> same.export(export) : orders(order)).call(service, n);
    }

    private Traffic orders(Work work) {
        return (service, n) -> {
            var inTime = new CompletableFuture<Boolean>().completeOnTimeout(false, 1, SECONDS);
            fulfilled.add(new Request(System.nanoTime(), inTime));
            service.fulfil(() -> {
                work.run();
                inTime.complete(true);
            });
        };
    }
}
