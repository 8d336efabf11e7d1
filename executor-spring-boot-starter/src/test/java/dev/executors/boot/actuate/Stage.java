package dev.executors.boot.actuate;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.executors.ManagedPool;
import dev.executors.boot.actuate.RunningApp.Answer;
import example.shop.Ledger;
import example.shop.OrderService;
import example.shop.OrderService.Work;
import example.shop.StockRepository;
import example.shop.Supplier;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/**
 * Stages one incident in a running application, whose pool {@code orders} has 8 threads and a queue of 200. A test calls
 * {@link #usually}, then {@link #incident}, and then checks the diagnosis against what more threads do.
 */
final class Stage implements BeforeEachCallback, AfterEachCallback {
    static final int USUAL_RATE = 143;

    /** Incidents run side by side, but a start sets up logging and Tomcat for the whole JVM. */
    static final Object START = new Object();

    /** Makes the nth call of the application. */
    interface Traffic {
        void call(OrderService orders, long n) throws Exception;

        static Traffic of(Work work) {
            return (orders, n) -> orders.fulfil(work);
        }
    }

    @Import({Basics.class, OrderService.class})
    static class Shop {}

    @EnableAsync
    static class Basics {
        @Bean
        SecurityFilterChain open(HttpSecurity http) throws Exception {
            return http.csrf(csrf -> csrf.disable()).build();
        }

        /** Hundreds of stack traces would bury the diagnosis in the log. */
        @Bean
        AsyncConfigurer quietFailures() {
            return new AsyncConfigurer() {
                @Override
                public AsyncUncaughtExceptionHandler getAsyncUncaughtExceptionHandler() {
                    return (failure, method, arguments) -> {};
                }
            };
        }
    }

    RunningApp app;

    private final Deque<AutoCloseable> dependencies = new ArrayDeque<>();
    private final ScheduledExecutorService customers = Executors.newSingleThreadScheduledExecutor();
    private final List<String> properties = new ArrayList<>(List.of(
            RunningApp.WRITABLE, "executors.pools.orders.core-size=8", "executors.pools.orders.queue-capacity=200"));
    private ScheduledFuture<?> arrivals;

    Stage(String... more) {
        properties.addAll(List.of(more));
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        synchronized (START) {
            app = new RunningApp(Shop.class, properties.toArray(String[]::new));
        }
    }

    /** Skips the test if no PostgreSQL was given. */
    static String postgres() {
        String url = System.getenv("TEST_POSTGRES_URL");
        Assumptions.assumeTrue(url != null, "TEST_POSTGRES_URL is not set; see docs/testing.md");
        return url;
    }

    Ledger ledger(int maxConnections) throws SQLException {
        Ledger ledger = new Ledger(postgres(), maxConnections);
        dependencies.push(ledger);
        return ledger;
    }

    StockRepository database(int maxConnections) throws SQLException {
        StockRepository stock = new StockRepository(postgres(), maxConnections);
        dependencies.push(stock);
        return stock;
    }

    Supplier httpServer(int threads) throws IOException {
        Supplier supplier = new Supplier(threads);
        dependencies.push(supplier);
        return supplier;
    }

    /** Sends the usual traffic, until the pool has had seven good seconds since any trouble of the cold start. */
    void usually(Traffic traffic) {
        send(USUAL_RATE, traffic);
        await().atMost(120, SECONDS)
                .pollInterval(Duration.ofMillis(500))
                .during(7, SECONDS)
                .until(() -> list(app.get("/orders/incidents"), "incidents[?(!@.ended)]")
                        .isEmpty());
    }

    /** Changes the traffic, and returns the diagnosis that an engineer gets five seconds into the trouble. */
    Answer incident(int perSecond, Traffic traffic) {
        send(perSecond, traffic);
        lasts(5);
        return shown(app.get("/orders/diagnosis"));
    }

    /** Waits until the pool has been in trouble for so many seconds in a row. */
    void lasts(int seconds) {
        String troubled = "timeline[-" + seconds + ":][?(@.condition != 'ok')]";
        await().atMost(90, SECONDS)
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() ->
                        assertThat(list(app.get("/orders/timeline"), troubled)).hasSize(seconds));
    }

    /** Sends the trial that a diagnosis recommends, as the console would, and returns the trial's outcome. */
    String follow(Answer diagnosis) {
        List<Map<String, Object>> trials =
                JsonPath.read(diagnosis.body(), "changes[?(@.request.trial == true)].request");
        assertThat(trials).as(diagnosis.body()).hasSize(1);
        return trial(JsonPath.parse(trials.get(0)).jsonString());
    }

    /** The outcome of a trial of so many threads, for a diagnosis that recommends none. */
    String tryThreads(int threads) {
        return trial("{'coreSize': %d, 'maxSize': %d, 'trial': true}".formatted(threads, threads));
    }

    String trial(String request) {
        Answer started = app.post("orders", request);
        assertThat(started.status()).as(started.body()).isEqualTo(200);
        Answer pool = await().atMost(90, SECONDS)
                .pollInterval(Duration.ofMillis(500))
                .until(
                        () -> app.get("/orders"),
                        answer -> !answer.at("trial.outcome").equals("running"));
        System.out.println(pool.at("trial"));
        return (String) pool.at("trial.outcome");
    }

    /** Stops the traffic, and returns the incident as an engineer who arrives after its end finds it. */
    Answer afterwards() {
        arrivals.cancel(false);
        return shown(await().atMost(90, SECONDS)
                .pollInterval(Duration.ofMillis(500))
                .until(
                        () -> app.get("/orders/incidents"),
                        answer -> list(answer, "incidents[?(!@.ended)]").isEmpty()));
    }

    void send(int perSecond, Traffic traffic) {
        if (arrivals != null) {
            arrivals.cancel(false);
        }
        OrderService orders = app.context.getBean(OrderService.class);
        AtomicLong calls = new AtomicLong();
        arrivals = customers.scheduleAtFixedRate(
                () -> {
                    try {
                        traffic.call(orders, calls.incrementAndGet());
                    } catch (RejectedExecutionException turnedAway) {
                        // The pool counts it, and the next customer tries all the same.
                    } catch (Exception e) {
                        LogFactory.getLog(Stage.class).error("The staged traffic failed", e);
                    }
                },
                0,
                1_000_000 / perSecond,
                MICROSECONDS);
    }

    private static List<?> list(Answer answer, String path) {
        return (List<?>) answer.at(path);
    }

    /** The test's output keeps what the engineer was told. */
    private static Answer shown(Answer answer) {
        System.out.println(JsonPath.parse(answer.body())
                .delete("$..stacks")
                .delete("$..longestRunning")
                .jsonString());
        return answer;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        customers.shutdownNow();
        if (app != null) {
            app.context.getBean("orders", ManagedPool.class).shutdownNow();
            app.close();
        }
        while (!dependencies.isEmpty()) {
            dependencies.pop().close();
        }
    }
}
