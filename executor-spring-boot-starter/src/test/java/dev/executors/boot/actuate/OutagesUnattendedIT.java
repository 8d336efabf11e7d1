package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.executors.boot.actuate.Customers.Flow;
import example.shop.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The outages of {@link OutagesIT}, with automatic first aid and no operator. The output has the seconds until each was cured. */
@Execution(ExecutionMode.CONCURRENT)
class OutagesUnattendedIT {
    private static final Duration SOON = Duration.ofSeconds(30);

    @RegisterExtension
    final Outage outage = new Outage(false);

    @RegisterExtension
    final Outage second = new Outage(false);

    @RegisterExtension
    final Outage third = new Outage(false);

    private void start(boolean usually, String... properties) {
        assumeTrue(OutagesIT.ALL || usually, "It runs with -Doutages.all");
        outage.startUnattended(properties);
    }

    @Test
    void aSlowRouteHoldsEveryConnection() throws Exception {
        start(true);
        Flow reports = outage.send("/reports/2024?ms=40", OutagesIT.ALL ? 1.5 : 3);

        outage.begin("/login", () -> reports.path = "/reports/2024?ms=" + (OutagesIT.ALL ? 20_000 : 6000));

        outage.assertCuredItself("tomcat", "GET /reports/{year}", SOON);
    }

    @Test
    void twoSlowRoutesShareTheConnections() throws Exception {
        start(false);
        List<Flow> flows = List.of(outage.send("/reports/2024?ms=40", 3), outage.send("/statements?ms=40", 3));
        outage.begin("/login", () -> flows.forEach(flow -> flow.path = flow.path.replace("ms=40", "ms=5000")));

        outage.assertCuredItself("tomcat", "maxRunning", SOON);
    }

    @Test
    void requestsJoinTasksOfAPoolWhoseCallSlowsDown() throws Exception {
        start(true);
        Flow more = outage.send("/prices?ms=10", 4);

        outage.begin("/prices?ms=10", () -> List.of(outage.others, more).forEach(flow -> flow.path = "/prices?ms=550"));

        outage.assertCuredItself("pricing", "coreSize", SOON);
    }

    @Test
    void aBatchTakesEveryConnection() throws Exception {
        start(true);

        outage.begin("/login", () -> outage.customers.get("/reindex?tasks=1500&ms=1000"));

        outage.assertCuredItself("indexing", "Errands.reindex", SOON);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # route    | a second | ms before | after | at once | burst | the others
            /quotes    | 3        | 10        | 20000 | 4       | 170   | /login
            /payments  | 4        | 20        | 4000  | 1       | 0     | /login
            /heartbeat | 5        | 10        | 600   | 1       | 0     | /login
            /catalog   | 8        | 0         | 2200  | 1       | 0     | /login
            /tracking  | 4        | 10        | 2300  | 1       | 0     | /rates
            /products  | 3        | 5         | 3000  | 1       | 210   | /login
            """)
    void aRouteSlowsDown(String route, int rate, int before, int after, int atOnce, int burst, String others)
            throws Exception {
        start(false);
        Flow flow = outage.send(route + "?ms=" + before, rate);

        outage.begin(others, () -> {
            flow.path = route + "?ms=" + after;
            flow.atOnce = atOnce;
            flow.burst.set(burst);
        });

        outage.assertCuredItself("tomcat", "GET " + route, SOON);
    }

    /** Nothing that first aid may do ends the deadlock sooner than the connections' timeout. It keeps it from coming back. */
    @Test
    void nestedTransactionsDeadlockThePool() throws Exception {
        start(false, "connection-timeout=12000");
        Flow orders = outage.send("/orders", 0.5);

        outage.begin("/login", () -> orders.atOnce = 12);

        outage.assertCuredItself("tomcat", "GET /orders", SOON);
    }

    @Test
    void aSmallPoolGuardsTheConnections() throws Exception {
        start(false);
        Flow exports = outage.send("/exports?ms=2000", 1);

        outage.begin("/login", () -> exports.atOnce = 8);

        outage.awaitEndOfTrial("exports");
        assertThat(outage.shareInTime()).isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void asyncCallsOnSpringsFallbackTakeEveryConnection() throws Exception {
        start(
                false,
                "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration");
        outage.send("/newsletter?tasks=1&ms=10", 1);
        outage.awaitPool("asyncMethods");

        outage.begin("/login", () -> outage.customers.get("/newsletter?tasks=150&ms=3000"));

        outage.assertNothingStays();
    }

    @Test
    void aMigrationLocksOneTable() throws Exception {
        start(false);
        outage.send("/invoices", 3);
        String table = outage.app.context.getBean(Database.class).table();

        try (Connection migration = DriverManager.getConnection(Stage.postgres())) {
            migration.setAutoCommit(false);
            outage.begin("/login", () -> migration.createStatement().execute("lock table " + table));

            outage.assertNothingStays();
        }
        outage.assertServed();
    }

    @Test
    void anErrorPathLeaksConnections() throws Exception {
        start(false);
        Flow coupons = outage.send("/coupons/7", 3);

        outage.begin("/login", () -> coupons.path = "/coupons/seven");

        outage.assertNothingStays();
    }

    @Test
    void aFilterFetchesKeysUnderALock() throws Exception {
        start(false);
        Flow accounts = outage.send("/account?keys=5", 3);

        outage.begin("/login", () -> {
            accounts.path = "/account?keys=2000";
            accounts.burst.set(210);
        });

        outage.assertNothingStays();
    }

    @Test
    void theDatabaseIsSlowForEverybody() throws Exception {
        start(true);
        List<Flow> flows = List.of(outage.send("/basket?ms=20", 3), outage.send("/wishes?ms=20", 2));

        outage.begin("/search?ms=20", () -> {
            outage.others.path = "/search?ms=230";
            flows.forEach(flow -> flow.path = flow.path.replace("=20", "=230"));
        });

        outage.assertNothingStays();
        assertThat(outage.firstAidIn("dataSource")).isEmpty();
    }

    /** For ten seconds the route wants 11 of the 10 connections, so that all wait for up to a second. */
    @Test
    void aPeakOnOneRouteIsServed() throws Exception {
        start(false);
        Flow reports = outage.send("/reports/2024?ms=500", 2);

        outage.begin("/login", () -> reports.atOnce = 11);
        outage.pass(Duration.ofSeconds(10));
        reports.atOnce = 1;
        outage.pass(Duration.ofSeconds(10));

        assertThat(outage.firstAidIn("tomcat")).isEmpty();
        assertThat(outage.shareInTime()).isGreaterThanOrEqualTo(0.95);
    }

    /** The database serves one at a time. The last instance tries its threads alone, and so wins a larger share of it. */
    @Test
    void threeInstancesShareADatabaseThatIsAtItsLimit() throws Exception {
        start(true);
        second.startUnattended();
        third.startUnattended();
        String path = "/audits?ms=30&server=" + ThreadLocalRandom.current().nextInt(1_000_000);
        List<Outage> all = List.of(outage, second, third);
        List<Flow> audits = all.stream().map(each -> each.send(path, 4)).toList();

        outage.begin("/login", () -> {});
        second.begin("/login", () -> audits.subList(0, 2).forEach(flow -> flow.atOnce = 6));
        outage.awaitEndOfTrial("exports");
        second.awaitEndOfTrial("exports");
        third.begin("/login", () -> audits.get(2).atOnce = 6);

        assertThat(third.awaitEndOfTrial("exports")).contains("other instances may have lost as much");
        for (Outage each : all) {
            each.assertNoOverrides();
            assertThat(each.firstAidIn("dataSource")).isEmpty();
            assertThat(each.shareInTime()).isGreaterThanOrEqualTo(0.95);
        }
    }
}
