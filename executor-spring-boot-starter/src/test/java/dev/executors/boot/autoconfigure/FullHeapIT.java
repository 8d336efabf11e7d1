package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolRecorder;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial;
import dev.executors.boot.adapters.ExistingPoolsAutoConfiguration;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A small JVM whose heap is really full for four seconds. */
class FullHeapIT {
    @Test
    void allBackgroundWorkGoesOnAndTheLastLinesAreWritten(@TempDir Path folder) throws Exception {
        List<String> small = List.of("-Xmx32m", "-XX:+UseSerialGC");
        try (AppProcess app = new AppProcess(
                folder, small, Service.class, folder.resolve("pools.yml").toString())) {
            assertThat(app.process.waitFor(2, MINUTES)).isTrue();
            assertThat(app.log()).contains("All went on", "Last line 500");
        }
    }

    @ImportAutoConfiguration({ExecutorsAutoConfiguration.class, ExistingPoolsAutoConfiguration.class})
    static class Service {
        private static volatile Object[] ballast;

        public static void main(String[] arguments) {
            try {
                run(Path.of(arguments[0]));
                System.out.println("All went on");
                IntStream.rangeClosed(1, 500)
                        .forEach(i -> Logs.of(Service.class).info("Last line " + i));
            } catch (Throwable failure) {
                System.out.println(failure);
            }
            System.exit(0);
        }

        private static void run(Path file) throws Exception {
            Files.writeString(file, "executors.pools.orders.max-size: 20\n");
            ConfigurableApplicationContext context = new SpringApplicationBuilder(Service.class)
                    .web(WebApplicationType.NONE)
                    .run(
                            "--executors.watch.file=" + file,
                            "--executors.watch.interval=100ms",
                            "--spring.cloud.config.enabled=false");
            PoolRegistry pools = context.getBean(PoolRegistry.class);
            ThreadPoolExecutor timed = adopt(pools, "timed");
            ThreadPoolExecutor tried = adopt(pools, "tried");
            RegisteredPool orders = pools.find("orders").orElseThrow();
            RegisteredPool onTrial = pools.find("tried").orElseThrow();
            CountDownLatch never = new CountDownLatch(1);
            orders.executor().orElseThrow().submit(() -> never.await(1, MINUTES));
            onTrial.change(Map.of("coreSize", 8, "trial", true), null);
            pools.find("timed").orElseThrow().change(Map.of("coreSize", 8, "revertAfter", "3s"), null);

            fillHeap();

            await("the timed revert").until(() -> timed.getCorePoolSize() == 2);
            tried.setCorePoolSize(1); // ends the trial, unless filling the heap took longer than that
            Files.writeString(file, "executors.pools.orders.max-size: 30\n");
            context.getBeanFactory().registerSingleton("late", Executors.newFixedThreadPool(1));
            timed.submit(() -> never.await(1, MINUTES));
            orders.executor().orElseThrow().submit(() -> never.await(1, MINUTES));
            await("the trial").until(() -> onTrial.trial().orElseThrow().outcome() == Trial.Outcome.INCONCLUSIVE);
            await("the watcher").until(() -> orders.settings().maxSize() == 30);
            await("the finder").until(() -> pools.find("late").isPresent());
            await("polling").until(() -> hasRecorded(pools.find("timed").orElseThrow(), 1));
            await("recording").until(() -> hasRecorded(orders, 2));
            never.countDown();
        }

        private static ThreadPoolExecutor adopt(PoolRegistry pools, String name) {
            ThreadPoolExecutor pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(2);
            pools.adopt(name, pool);
            return pool;
        }

        private static boolean hasRecorded(RegisteredPool pool, int active) {
            PoolRecorder recorder = ((DefaultRegisteredPool) pool).recording().recorder();
            return recorder.timeline().stream().anyMatch(point -> point.active() == active);
        }

        /** Takes what others free too, until the time is up. */
        private static void fillHeap() throws InterruptedException {
            Thread.sleep(1); // links the call while there is memory
            long hold = SECONDS.toNanos(4);
            long fullAt = System.nanoTime();
            for (int size = 1 << 16; size > 1; size /= 4) {
                fill(size);
                fullAt = System.nanoTime();
            }
            while (System.nanoTime() - fullAt < hold) {
                fill(1);
                Thread.sleep(100);
            }
            ballast = null;
        }

        private static void fill(int size) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError full) {
                // As intended.
            }
        }
    }
}
