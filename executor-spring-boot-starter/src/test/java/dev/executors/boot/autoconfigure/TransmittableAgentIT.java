package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.ttl.TransmittableThreadLocal;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Under TransmittableThreadLocal's real agent, which is the library's own jar. */
class TransmittableAgentIT {

    @Test
    void theValuesFollowEachTaskThatRunsOnce(@TempDir Path directory) throws Exception {
        Path jar = Path.of(TransmittableThreadLocal.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        try (AppProcess app = new AppProcess(directory, List.of("-javaagent:" + jar), Shop.class)) {
            assertThat(app.process.waitFor(3, MINUTES)).isTrue();
            assertThat(app.log())
                    .contains(
                            "ann: [ann, ann, ann, ann, ann, ann, null]",
                            "bob: [bob, bob, bob, bob, bob, bob, null]",
                            "null: [null, null, null, null, null, null, null]");
        }
    }

    @EnableAsync
    static class Shop {
        private static final ThreadLocal<String> TENANT = new TransmittableThreadLocal<>();

        @Async("orders")
        CompletableFuture<String> tenant() {
            return CompletableFuture.completedFuture(TENANT.get());
        }

        public static void main(String[] args) throws Exception {
            try (var context = new AnnotationConfigApplicationContext()) {
                context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource(
                                "pools",
                                Map.of(
                                        "executors.pools.orders.core-size",
                                        1,
                                        "executors.schedulers.reports.core-size",
                                        1)));
                context.register(Shop.class, ExecutorsAutoConfiguration.class);
                context.refresh();
                for (String tenant : new String[] {"ann", "bob", null}) {
                    TENANT.set(tenant);
                    System.out.println(tenant + ": "
                            + submitInEachWay(
                                            context.getBean(Shop.class),
                                            context.getBean(ManagedPool.class),
                                            context.getBean(ManagedScheduler.class))
                                    .stream()
                                    .map(Shop::resultOf)
                                    .toList());
                }
            }
        }

        private static List<Future<String>> submitInEachWay(Shop shop, ManagedPool orders, ManagedScheduler reports) {
            Callable<String> read = TENANT::get;
            CompletableFuture<String> executed = new CompletableFuture<>();
            CompletableFuture<String> periodic = new CompletableFuture<>();
            orders.execute(() -> executed.complete(TENANT.get()));
            reports.scheduleWithFixedDelay(() -> periodic.complete(TENANT.get()), 0, 60, MINUTES);
            return List.of(
                    executed,
                    orders.submit(read),
                    orders.forKey("k").submit(read),
                    CompletableFuture.supplyAsync(TENANT::get, orders),
                    shop.tenant(),
                    reports.schedule(read, 1, MILLISECONDS),
                    periodic);
        }

        private static String resultOf(Future<String> future) {
            try {
                return future.get();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
