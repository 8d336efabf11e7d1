package dev.executors.boot.actuate;

import static dev.executors.boot.actuate.Outage.offers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.executors.boot.actuate.Customers.Flow;
import dev.executors.boot.actuate.Outage.Offer;
import dev.executors.boot.actuate.RunningApp.Answer;
import example.shop.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.SpringBootVersion;

/**
 * Outages of a whole service, with Tomcat's 200 threads and HikariCP's 10 connections of a real PostgreSQL. Each checks whom the log
 * and the diagnosis blame, sends the changes that are offered, and counts what those do to the other requests.
 */
@Execution(ExecutionMode.CONCURRENT)
class OutagesIT {
    /** Runs every outage on every variant, and the two longest at their full length. */
    static final boolean ALL = Boolean.getBoolean("outages.all");

    enum Variant {
        BOOT_4,
        BOOT_3,
        VIRTUAL
    }

    @RegisterExtension
    final Outage outage = new Outage(variant() == Variant.VIRTUAL);

    Variant variant() {
        return SpringBootVersion.getVersion().startsWith("3.") ? Variant.BOOT_3 : Variant.BOOT_4;
    }

    private void startOn(Variant usual, String... properties) {
        assumeTrue(ALL || variant() == usual, "It runs on " + usual + ", and here with -Doutages.all");
        outage.start(properties);
    }

    @Test
    void aSlowRouteHoldsEveryConnection() throws Exception {
        outage.start();
        Flow reports = outage.send("/reports/2024?ms=40", ALL ? 1.5 : 3);

        outage.begin("/login", () -> reports.path = "/reports/2024?ms=" + (ALL ? 20_000 : 6000));

        outage.assertLogged("GET /reports/{year} holds", "dataSource", "example.shop.Database.run(");
        outage.assertCured(limits("GET /reports/{year}"));
    }

    @Test
    void aDownstreamCallHangs() throws Exception {
        outage.start();
        Flow quotes = outage.send("/quotes?ms=10", 3);

        outage.begin("/login", () -> {
            quotes.path = "/quotes?ms=20000";
            quotes.atOnce = 4;
            quotes.burst.set(170);
        });

        outage.assertLogged("GET /quotes", "example.shop.Supplier.ask(");
        assertLimitFreesThreads("GET /quotes");
    }

    @Test
    void aSmallPoolGuardsTheConnections() throws Exception {
        outage.start();
        Flow exports = outage.send("/exports?ms=2000", 1);

        outage.begin("/login", () -> exports.atOnce = 8);

        outage.assertLogged("Pool 'exports'", "Errands.export");
        Answer diagnosis = outage.diagnose("exports");
        assertThat(offers(diagnosis))
                .allSatisfy(offer ->
                        assertThat((int) offer.request().get("maxSize")).isLessThan(10));
        outage.apply(new Offer("exports", Map.of("coreSize", 16, "maxSize", 16, "trial", true)));
        Answer trial = outage.trialOf("exports");
        assertThat(trial.at("trial.outcome")).isEqualTo("undone");
        assertThat(trial.at("trial.summary")).asString().contains("got worse");
        outage.assertServedAfterEach(diagnosis);
    }

    /** Each call has its thread at once, so a limit comes too late for them. */
    @Test
    void asyncCallsOnSpringsFallbackTakeEveryConnection() throws Exception {
        outage.start("spring.autoconfigure.exclude="
                + "org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration");
        outage.send("/newsletter?tasks=1&ms=10", 1);
        outage.awaitPool("asyncMethods");

        outage.begin("/login", () -> outage.customers.get("/newsletter?tasks=150&ms=3000"));

        outage.assertLogged("Errands.sendNewsletter", "holds", "dataSource");
        outage.assertNoWorse(outage.blames("asyncMethods", "Errands.sendNewsletter"));
    }

    @Test
    void requestsJoinTasksOfAPoolWhoseCallSlowsDown() throws Exception {
        outage.start();
        Flow more = outage.send("/prices?ms=10", 4);

        outage.begin("/prices?ms=10", () -> List.of(outage.others, more).forEach(flow -> flow.path = "/prices?ms=550"));

        outage.assertLogged("Errands.price", "'pricing'", "example.shop.Supplier.ask(");
        Answer diagnosis = outage.blames("pricing", "Errands.price");
        assertThat(offers(diagnosis)).extracting(Offer::pool).containsOnly("pricing");
        outage.assertCured(diagnosis);
        assertThat(outage.trialOf("pricing").at("trial.outcome")).isEqualTo("kept");
    }

    /** juanahumada.com/en/case-studies/hikari-pool-incident: controllers called other services inside their transactions. */
    @Test
    void aTransactionIsHeldAcrossARemoteCall() throws Exception {
        startOn(Variant.VIRTUAL);
        Flow payments = outage.send("/payments?ms=20", 4);

        outage.begin("/login", () -> payments.path = "/payments?ms=4000");

        outage.assertLogged("GET /payments holds", "example.shop.Supplier.ask(");
        outage.assertCured(limits("GET /payments"));
    }

    /** GoCardless, "Zero-downtime Postgres migrations: the hard parts": a table's queries queued behind a migration's lock. */
    @Test
    void aMigrationLocksOneTable() throws Exception {
        startOn(Variant.BOOT_3);
        outage.send("/invoices", 3);
        String table = outage.app.context.getBean(Database.class).table();

        try (Connection migration = DriverManager.getConnection(Stage.postgres())) {
            migration.setAutoCommit(false);
            outage.begin("/login", () -> migration.createStatement().execute("lock table " + table));

            outage.assertLogged("GET /invoices holds", "example.shop.Database.run(");
            Answer diagnosis = outage.blames("tomcat", "GET /invoices");
            outage.assertNoWorse(diagnosis);
            assertThat(diagnosis.at("actions"))
                    .asString()
                    .contains("a lock in the database", "once those that have begun end");
        }
        outage.assertServed();
    }

    /** OneUptime/oneuptime, pull request 3031: each heartbeat updated the same row, and the waits for it used up the connections. */
    @Test
    void updatesQueueForOneRow() throws Exception {
        startOn(Variant.BOOT_4);
        Flow heartbeats = outage.send("/heartbeat?ms=10", 5);

        outage.begin("/login", () -> heartbeats.path = "/heartbeat?ms=600");

        outage.assertLogged("GET /heartbeat holds");
        outage.assertCured(limits("GET /heartbeat"));
    }

    /** eclipse-dirigible/dirigible, issue 4029: leaked connections emptied the pool, and only a restart helped. */
    @Test
    void anErrorPathLeaksConnections() throws Exception {
        startOn(Variant.VIRTUAL);
        Flow coupons = outage.send("/coupons/7", 3);

        outage.begin("/login", () -> coupons.path = "/coupons/seven");

        outage.assertLogged("Nobody uses 10 of 10: GET /coupons/{code} borrowed them", "restart");
        Answer diagnosis = outage.blames("dataSource", "GET /coupons/{code}");
        assertNoLimit(diagnosis);
        outage.assertNoWorse(diagnosis);
    }

    /** spring-projects/spring-framework, issue 26250: with REQUIRES_NEW, all who held a connection waited for a second one. */
    @Test
    void nestedTransactionsDeadlockThePool() throws Exception {
        startOn(Variant.BOOT_4, "connection-timeout=" + (ALL ? 30_000 : 12_000));
        Flow orders = outage.send("/orders", 0.5);

        outage.begin("/login", () -> orders.atOnce = 12);

        outage.assertLogged("GET /orders holds", "the holders themselves wait for another");
        Answer diagnosis = outage.blames("tomcat", "GET /orders");
        assertLimitsFirst("GET /orders", diagnosis);
        assertThat(diagnosis.at("actions")).asString().contains("REQUIRES_NEW");
        outage.assertCured(diagnosis);
    }

    /** open-metadata/OpenMetadata, issue 31582: background work made a task for each entity, and logins got no connection. */
    @Test
    void aBatchTakesEveryConnection() throws Exception {
        startOn(Variant.BOOT_3);

        outage.begin("/login", () -> outage.customers.get("/reindex?tasks=1500&ms=1000"));

        outage.assertLogged("Errands.reindex", "holds", "dataSource");
        outage.assertCured(outage.blames("indexing", "Errands.reindex"));
    }

    /** BerriAI/litellm, pull request 20030: all requests missed the cache together, and each ran the costly query. */
    @Test
    void aCacheStampede() throws Exception {
        startOn(Variant.VIRTUAL);
        Flow catalog = outage.send("/catalog?ms=0", 8);

        outage.begin("/login", () -> catalog.path = "/catalog?ms=2200");

        outage.assertLogged("GET /catalog holds");
        outage.assertCured(limits("GET /catalog"));
    }

    /** madhur.co.in, "Lessons learnt using Apache HTTP Connection Pooling Library": calls to one host waited for its few connections. */
    @Test
    void anHttpClientHasFiveConnections() throws Exception {
        startOn(Variant.BOOT_3);
        Flow tracking = outage.send("/tracking?ms=10", 4);

        outage.begin("/rates", () -> tracking.path = "/tracking?ms=2300");

        outage.assertLogged("GET /tracking holds", "Storefront.askCarrier(");
        outage.assertCured(limits("GET /tracking"));
    }

    /** keycloak/keycloak, issue 22121: a cache was loaded from a remote server inside a synchronized block, and services hung. */
    @Test
    void aSynchronizedLoaderTakesEveryThread() throws Exception {
        startOn(Variant.BOOT_4);
        Flow products = outage.send("/products?ms=5", 3);

        outage.begin("/login", () -> {
            products.path = "/products?ms=3000";
            products.burst.set(210);
        });

        outage.assertLogged("GET /products", "Storefront.products(");
        assertLimitFreesThreads("GET /products");
    }

    /** spring-projects/spring-security, issue 16538: requests queued in a filter, behind one that fetched the token's keys. */
    @Test
    void aFilterFetchesKeysUnderALock() throws Exception {
        startOn(Variant.VIRTUAL);
        Flow accounts = outage.send("/account?keys=5", 3);

        outage.begin("/login", () -> {
            accounts.path = "/account?keys=2000";
            accounts.burst.set(210);
        });

        outage.assertLogged("KeyFilter.fetchKeys(", "Supplier.ask(");
        Answer diagnosis = outage.diagnose("tomcat");
        assertThat(offers(diagnosis)).isEmpty();
    }

    /** Sorry, the review of its incident of 12 April 2024: PostgreSQL ran out of CPU, and every connection hung. */
    @Test
    void theDatabaseIsSlowForEverybody() throws Exception {
        startOn(Variant.BOOT_4);
        List<Flow> flows = List.of(outage.send("/basket?ms=20", 3), outage.send("/wishes?ms=20", 2));

        outage.begin("/search?ms=20", () -> {
            outage.others.path = "/search?ms=230";
            flows.forEach(flow -> flow.path = flow.path.replace("=20", "=230"));
        });

        outage.assertLogged("No one name is to blame", "GET /search");
        Answer diagnosis = outage.blames("dataSource", null);
        assertNoLimit(diagnosis);
        outage.assertNoWorse(diagnosis);
        assertThat(outage.trialOf("dataSource").at("trial.summary"))
                .asString()
                .contains("The earlier settings are back");
    }

    /** Tomcat's diagnosis, which must blame this route for being slow, and offer to limit it. */
    private Answer limits(String route) {
        Answer diagnosis = outage.blames("tomcat", route);
        assertLimitsFirst(route, diagnosis);
        assertThat(diagnosis.body()).doesNotContain("REQUIRES_NEW", "leaked");
        return diagnosis;
    }

    /** On virtual threads the route takes nothing from the others, but its requests pile up. */
    private void assertLimitFreesThreads(String route) {
        if (variant() == Variant.VIRTUAL) {
            outage.assertServedAfterEach(limits(route));
        } else {
            outage.awaitHarm();
            Answer diagnosis = outage.diagnose("tomcat");
            assertLimitsFirst(route, diagnosis);
            outage.assertServedAfterEach(diagnosis);
        }
    }

    private static void assertLimitsFirst(String route, Answer diagnosis) {
        assertThat(offers(diagnosis))
                .as(diagnosis.body())
                .first()
                .satisfies(offer ->
                        assertThat(offer.request()).containsEntry("task", route).containsKey("maxRunning"));
    }

    private static void assertNoLimit(Answer diagnosis) {
        assertThat(offers(diagnosis))
                .as(diagnosis.body())
                .noneMatch(offer -> offer.request().containsKey("maxRunning"));
    }
}
