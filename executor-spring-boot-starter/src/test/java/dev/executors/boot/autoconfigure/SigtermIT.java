package dev.executors.boot.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.executors.ManagedPool;
import dev.executors.boot.PoolIncident;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Stops real processes. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Windows has no SIGTERM")
class SigtermIT {
    @TempDir
    private Path directory;

    /** The tasks write to a real database, and the process waits for a line of input at each step. */
    @Test
    void requestsInFlightQueuedTasksAndTheirFollowUpsAllFinish() throws Exception {
        String database = "jdbc:h2:" + directory.resolve("shop") + ";DB_CLOSE_ON_EXIT=FALSE";
        try (Connection connection = DriverManager.getConnection(database)) {
            connection.createStatement().execute("create table done (kind varchar(20))");
        }
        try (AppProcess app = new AppProcess(
                directory,
                List.of(),
                Shop.class,
                "--database=" + database,
                "--executors.defaults.shutdown-timeout=2m",
                "--executors.pools.orders.core-size=2",
                "--executors.pools.invoices.core-size=1",
                "--executors.pools.exports.paused=true")) {
            Future<HttpResponse<String>> response = app.get("/checkout");
            app.awaitLog("A request is about to submit");

            app.sigterm();
            app.awaitLog("Commencing graceful shutdown");
            letProceed(app.process);
            assertThat(response.get(1, MINUTES).body()).isEqualTo("accepted");
            app.awaitLog("Waiting up to 2m for pool 'orders' to finish 2 running and 52 queued tasks");
            letProceed(app.process);

            assertThat(app.process.waitFor(1, MINUTES)).isTrue();
            assertThat(rows(database)).as(app.log()).isEqualTo(Map.of("order", 51, "invoice", 51, "export", 1));
            assertThat(app.log())
                    .containsOnlyOnce("A task fails while the pool drains")
                    .contains("The pools have stopped");
        }
    }

    /** As on Kubernetes with its defaults and ours. The web server waits for a request that waits for the whole backlog. */
    @Test
    void everyTaskHasRunOrIsReportedBeforeTheKill() throws Exception {
        try (AppProcess app =
                new AppProcess(directory, List.of(), Backlog.class, "--executors.pools.orders.core-size=8")) {
            Future<HttpResponse<String>> response = app.get("/checkout");
            app.awaitLog("All are submitted");
            app.awaitLog("Heard BEGAN of orders");

            app.sigterm();
            app.process.waitFor(30, SECONDS);
            String log = app.log();

            assertThat(log).contains("Stopping, 0s in: pool 'orders' has 8 running", "Stopping, 12s in");
            assertThat(log.indexOf("Stopping, 0s in")).isLessThan(log.indexOf("Commencing graceful shutdown"));
            assertThat(log)
                    .containsOnlyOnce("Pool 'orders' is still in trouble at the stop")
                    .containsOnlyOnce("Heard STOPPED of orders");
            Matcher report = Pattern.compile("Stopped pool 'orders' .* cancelled (\\d+) queued")
                    .matcher(log);
            assertThat(report.find()).as(log).isTrue();
            assertThat(log.lines().filter("A task began"::equals).count() + Integer.parseInt(report.group(1)))
                    .isEqualTo(1000);
            assertThat(response.get(1, SECONDS).statusCode()).isEqualTo(500);
            assertThat(response.get().body()).contains("CancellationException");
        }
    }

    @EnableAutoConfiguration
    @RestController
    static class Backlog {
        private final Executor orders;

        Backlog(Executor orders) {
            this.orders = orders;
        }

        public static void main(String[] args) {
            SpringApplication.run(Backlog.class, args);
        }

        @GetMapping("/checkout")
        void checkout() {
            CompletableFuture<?>[] all = Stream.generate(() -> CompletableFuture.runAsync(Backlog::work, orders))
                    .limit(1000)
                    .toArray(CompletableFuture[]::new);
            System.out.println("All are submitted");
            CompletableFuture.allOf(all).join();
        }

        @EventListener
        void hear(PoolIncident incident) {
            System.out.println("Heard " + incident.stage() + " of " + incident.pool());
        }

        /** Boot's error page would not do: its graceful shutdown can stop Tomcat just before that page is dispatched. */
        @ExceptionHandler
        ResponseEntity<String> failed(CompletionException failure) {
            return ResponseEntity.internalServerError().body(failure.toString());
        }

        private static void work() {
            System.out.println("A task began");
            LockSupport.parkNanos(SECONDS.toNanos(1));
        }
    }

    private static void letProceed(Process process) throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    private static Map<String, Integer> rows(String database) throws SQLException {
        try (Connection connection = DriverManager.getConnection(database);
                ResultSet counts =
                        connection.createStatement().executeQuery("select kind, count(*) from done group by kind")) {
            Map<String, Integer> rows = new HashMap<>();
            while (counts.next()) {
                rows.put(counts.getString(1), counts.getInt(2));
            }
            return rows;
        }
    }

    @EnableAutoConfiguration
    @RestController
    static class Shop {
        private final CountDownLatch requestMayProceed = new CountDownLatch(1);
        private final CountDownLatch workersMayProceed = new CountDownLatch(1);
        private final ManagedPool orders;
        private final ManagedPool invoices;
        private final ManagedPool exports;
        private final DataSource dataSource;

        Shop(ManagedPool orders, ManagedPool invoices, ManagedPool exports, DataSource dataSource) {
            this.orders = orders;
            this.invoices = invoices;
            this.exports = exports;
            this.dataSource = dataSource;
        }

        public static void main(String[] args) throws IOException {
            Shop shop = SpringApplication.run(Shop.class, args).getBean(Shop.class);
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            input.readLine();
            shop.requestMayProceed.countDown();
            input.readLine();
            shop.workersMayProceed.countDown();
        }

        @Bean
        static HikariDataSource dataSource(@Value("${database}") String url) {
            HikariDataSource dataSource = new HikariDataSource();
            dataSource.setJdbcUrl(url);
            return dataSource;
        }

        @GetMapping("/checkout")
        String checkout() throws Exception {
            for (int i = 0; i < 2; i++) {
                orders.submit(() -> workersMayProceed.await(2, MINUTES));
            }
            for (int i = 0; i < 50; i++) {
                orders.submit(this::order);
            }
            orders.execute(() -> {
                throw new IllegalStateException("A task fails while the pool drains");
            });
            Future<?> heldByThePause = exports.submit(() -> insert("export"));
            System.out.println("A request is about to submit");
            requestMayProceed.await();
            heldByThePause.get();
            orders.submit(this::order);
            return "accepted";
        }

        private Future<?> order() throws SQLException {
            insert("order");
            return invoices.submit(() -> insert("invoice"));
        }

        private int insert(String kind) throws SQLException {
            try (Connection connection = dataSource.getConnection();
                    PreparedStatement insert = connection.prepareStatement("insert into done values (?)")) {
                insert.setString(1, kind);
                return insert.executeUpdate();
            }
        }
    }
}
