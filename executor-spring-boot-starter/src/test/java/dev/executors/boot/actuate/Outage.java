package dev.executors.boot.actuate;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import com.zaxxer.hikari.HikariDataSource;
import dev.executors.boot.actuate.Customers.Flow;
import dev.executors.boot.actuate.Customers.Request;
import dev.executors.boot.actuate.RunningApp.Answer;
import dev.executors.boot.actuate.SharedLog.Line;
import example.shop.Database;
import example.shop.Errands;
import example.shop.KeyFilter;
import example.shop.Storefront;
import example.shop.Supplier;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Stages one outage in a service of its own, and acts as its on-call engineer: through the log and HTTP alone. It judges each change
 * by the <i>others</i>, a flow of requests that are not to blame.
 */
final class Outage implements BeforeEachCallback, AfterEachCallback {
    private static final Duration LOGGED_WITHIN = Duration.ofSeconds(15);

    /** So many of the others make one measurement, and 95% of them must be in time. */
    private static final int SAMPLE = 20;

    private static final int SERVED = 19;

    /** No traffic begins while services start, which takes all of the CPU. */
    private static final AtomicInteger STARTING = new AtomicInteger();

    @Import({Stage.Basics.class, Database.class, Errands.class, Storefront.class, KeyFilter.class})
    static class Service {
        @Bean
        HikariDataSource dataSource(@Value("${connection-timeout:30000}") long timeout) {
            HikariDataSource connections = new HikariDataSource();
            connections.setJdbcUrl(Stage.postgres());
            connections.setConnectionTimeout(timeout);
            return connections;
        }

        @Bean
        Supplier supplier() throws IOException {
            return new Supplier(500);
        }
    }

    /** One of a diagnosis's changes. */
    record Offer(String pool, Map<String, Object> request) {}

    RunningApp app;
    Customers customers;
    Flow others;

    private final boolean virtual;
    private final SharedLog log = new SharedLog();

    private String name;
    private long began;

    Outage(boolean virtual) {
        this.virtual = virtual;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        name = context.getDisplayName();
    }

    void start(String... properties) {
        startWith(Stream.concat(Stream.of(RunningApp.WRITABLE), Stream.of(properties)));
    }

    /** With automatic first aid, which needs no write access to the endpoint. */
    void startUnattended(String... properties) {
        startWith(Stream.concat(Stream.of("executors.automatic-first-aid=true"), Stream.of(properties)));
    }

    /** Starts the service. Actuator has its own port, as it cannot otherwise answer while all of Tomcat's threads are held. */
    private void startWith(Stream<String> properties) {
        Stage.postgres();
        Stream<String> common = Stream.of(
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.endpoints.web.exposure.include=executors",
                "executors.application-packages=example.shop",
                "executors.pools.exports.core-size=4",
                "executors.pools.pricing.core-size=4",
                "executors.pools.indexing.core-size=40",
                "executors.pools.indexing.queue-capacity=2000",
                "spring.security.filter.dispatcher-types=async", // it would cost most of the CPU
                "spring.threads.virtual.enabled=" + virtual);
        STARTING.incrementAndGet();
        try {
            synchronized (Stage.START) {
                app = SharedLog.keptBy(() -> OwnCopy.startWith(() -> new RunningApp(
                        Service.class, Stream.concat(common, properties).toArray(String[]::new))));
            }
        } finally {
            STARTING.decrementAndGet();
        }
        log.start();
        customers = new Customers(app.context.getEnvironment().getRequiredProperty("local.server.port"));
    }

    void awaitPool(String pool) {
        patiently().until(() -> app.get("/" + pool).status() == 200);
    }

    /** Adds to the usual traffic, once the route has been loaded. */
    Flow send(String path, double perSecond) {
        await(Duration.ofMinutes(5)).until(() -> STARTING.get() == 0);
        patiently().until(() -> customers.get(path));
        return customers.send(path, perSecond);
    }

    /** Sends the others at five a second, lets the service have a healthy spell, and then breaks it. */
    void begin(String othersPath, Fault fault) throws Exception {
        others = send(othersPath, 5);
        patiently().until(() -> inTime(next(SAMPLE)) == SAMPLE && !isInTrouble());
        began = System.nanoTime();
        fault.strike();
    }

    interface Fault {
        void strike() throws Exception;
    }

    private boolean isInTrouble() {
        return !((List<?>) app.get("/tomcat/incidents").at("incidents[?(!@.ended)]")).isEmpty();
    }

    /** Checks that one line of the log has all these texts, within 15 seconds of the first request that was harmed. */
    void assertLogged(String... texts) {
        try {
            await(LOGGED_WITHIN.multipliedBy(2)).until(() -> find(texts).isPresent());
        } catch (RuntimeException notLogged) {
            throw new AssertionError(
                    "The log lacks " + List.of(texts) + ". "
                            + diagnose("tomcat").body(),
                    notLogged);
        }
        Line line = find(texts).orElseThrow();
        long harmed = since(began).stream()
                .filter(request -> !request.inTime().getNow(true))
                .mapToLong(Request::sentAt)
                .findFirst()
                .orElse(began);
        note("logged: " + line.text());
        assertThat(Duration.ofNanos(line.at() - harmed)).as(line.text()).isLessThan(LOGGED_WITHIN);
    }

    private Optional<Line> find(String... texts) {
        return log.lines.stream()
                .filter(line -> line.at() - began > 0 && Stream.of(texts).allMatch(withoutTomcat(line)::contains))
                .findFirst();
    }

    /** Any pool may be the first to tell of an outage, and the others say whose route they mean. */
    private static String withoutTomcat(Line line) {
        return line.text().replace(" of 'tomcat'", "");
    }

    Answer diagnose(String pool) {
        Answer whole = app.get("/" + pool + "/diagnosis");
        assertThat(whole.status()).as(whole.body()).isEqualTo(200);
        String brief = JsonPath.parse(whole.body())
                .delete("stacks")
                .delete("longestRunning")
                .delete("recentFailures")
                .jsonString();
        note(brief);
        return new Answer(200, brief);
    }

    /** Checks the {@code cause} in Tomcat's diagnosis, and returns that diagnosis. */
    Answer blames(String pool, String task) {
        Answer diagnosis = diagnose("tomcat");
        Map<?, ?> cause = (Map<?, ?>) ((Map<?, ?>) diagnosis.at("$")).get("cause");
        assertThat(cause).as(diagnosis.body()).isNotNull();
        assertThat(cause.get("pool")).as(diagnosis.body()).isEqualTo(pool);
        assertThat(cause.get("task")).as(diagnosis.body()).isEqualTo(task);
        return diagnosis;
    }

    static List<Offer> offers(Answer diagnosis) {
        List<Map<String, Object>> changes = JsonPath.read(diagnosis.body(), "changes");
        return changes.stream()
                .map(change -> new Offer((String) change.get("pool"), JsonPath.read(change, "request")))
                .toList();
    }

    /** The others suffer. The first change serves them again while the fault lasts, and no later one spoils that. */
    void assertCured(Answer diagnosis) {
        awaitHarm();
        assertServedAfterEach(diagnosis);
    }

    void assertServedAfterEach(Answer diagnosis) {
        assertThat(offers(diagnosis)).as(diagnosis.body()).isNotEmpty();
        for (Offer offer : offers(diagnosis)) {
            apply(offer);
            assertServed();
        }
    }

    /** Waits until the work that had begun is out of the way. The measurement that follows is made only once. */
    void assertServed() {
        patiently().until(() -> inTime(next(8)) == 8);
        int served = inTime(next(SAMPLE));
        note(served + " of " + SAMPLE + " others are in time");
        assertThat(served).as("others in time, of " + SAMPLE).isGreaterThanOrEqualTo(SERVED);
    }

    /** The others suffer, and no limit can end that. Each change leaves them no worse off. */
    void assertNoWorse(Answer diagnosis) {
        awaitHarm();
        int before = inTime(next(SAMPLE));
        for (Offer offer : offers(diagnosis)) {
            apply(offer);
            int after = inTime(next(SAMPLE));
            note(before + ", then " + after + " of " + SAMPLE + " others are in time");
            assertThat(after).as(offer.toString()).isGreaterThanOrEqualTo(before);
        }
    }

    /** Shows that the outage is real: the last five requests that ended were late. */
    void awaitHarm() {
        patiently().until(() -> {
            List<Request> ended = since(began).stream()
                    .filter(request -> request.inTime().isDone())
                    .toList();
            return ended.size() >= 5 && inTime(ended.subList(ended.size() - 5, ended.size())) == 0;
        });
    }

    void apply(Offer offer) {
        Answer answer = app.send(
                "POST",
                "executors/" + offer.pool(),
                JsonPath.parse(offer.request()).jsonString());
        note("sent " + offer);
        assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    }

    /** Waits for the end of a pool's trial, and returns it. */
    Answer trialOf(String pool) {
        Answer ended = patiently()
                .pollInterval(Duration.ofMillis(500))
                .until(() -> app.get("/" + pool), answer -> !Objects.equals(answer.at("trial.outcome"), "running"));
        note(ended.at("trial").toString());
        return ended;
    }

    /** First aid has changed that, its trial was kept, and the others have been served since so soon after the fault struck. */
    void assertCuredItself(String pool, String what, Duration within) {
        String trial = awaitEndOfTrial(pool);
        assertThat(firstAidIn(pool)).as(trial).first().asString().contains(what);
        assertThat(trial).contains("kept");
        Duration cured = Duration.ofNanos(Customers.servedFrom(since(began), SAMPLE) - began);
        note("cured after " + cured + "; " + shareInTime() + " of the others were in time");
        assertThat(cured).isLessThan(within);
    }

    /** Half a minute after the harm began, and after any trial that began meanwhile, the service has its own settings. */
    void assertNothingStays() {
        awaitHarm();
        pass(Duration.ofSeconds(30));
        for (String pool : JsonPath.<List<String>>read(app.get("").body(), "pools.*.name")) {
            if (!firstAidIn(pool).isEmpty()) {
                awaitEndOfTrial(pool);
            }
        }
        assertNoOverrides();
    }

    void assertNoOverrides() {
        List<Map<String, Object>> overrides = JsonPath.read(app.get("").body(), "pools..overrides");
        assertThat(overrides).isNotEmpty().allMatch(Map::isEmpty);
        note("no change is in force");
    }

    String awaitEndOfTrial(String pool) {
        try {
            Answer ended = patiently()
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> app.get("/" + pool), Outage::hasEndedATrial);
            note(firstAidIn(pool) + " " + ended.at("trial"));
            return ended.at("trial").toString();
        } catch (ConditionTimeoutException none) {
            throw new AssertionError("No trial has ended. " + diagnose(pool).body(), none);
        }
    }

    static boolean hasEndedATrial(Answer pool) {
        return ((Map<?, ?>) pool.at("$")).get("trial") instanceof Map<?, ?> trial
                && !trial.get("outcome").equals("running");
    }

    List<Object> firstAidIn(String pool) {
        return JsonPath.read(app.get("/" + pool + "/history").body(), "history[?(@.source == 'first-aid')]");
    }

    double shareInTime() {
        List<Request> all = since(began);
        return (double) inTime(all) / all.size();
    }

    /** Lets the traffic flow. */
    void pass(Duration time) {
        next((int) (5 * time.toSeconds()));
    }

    private List<Request> since(long time) {
        return others.requests.stream()
                .filter(request -> request.sentAt() - time > 0)
                .toList();
    }

    private List<Request> next(int count) {
        long now = System.nanoTime();
        return patiently().until(() -> since(now), sent -> sent.size() >= count).subList(0, count);
    }

    private static int inTime(List<Request> requests) {
        return (int)
                requests.stream().filter(request -> request.inTime().join()).count();
    }

    private static ConditionFactory patiently() {
        return await(Duration.ofSeconds(90));
    }

    /** By default Awaitility would take the uncaught exceptions of the other outages' threads for this one's. */
    private static ConditionFactory await(Duration limit) {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .atMost(limit)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(250))
                .pollDelay(Duration.ZERO);
    }

    /** The test's output keeps what the engineer saw and did. */
    private void note(String text) {
        System.out.printf("%s at %.1fs: %s%n", name, NANOSECONDS.toMillis(System.nanoTime() - began) / 1000.0, text);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        log.stop();
        if (customers != null) {
            customers.close();
            // Without its dependencies, the work that is held fails at once, and does not delay the shutdown.
            app.context.getBean(Supplier.class).close();
            app.context.getBean(HikariDataSource.class).close();
            app.close();
        }
    }
}
