package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncResult;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.util.concurrent.ListenableFuture;

/** Only Spring 6 has this type. */
@SuppressWarnings({"deprecation", "removal"})
class ListenableFutureTest {
    private final ApplicationContextRunner runner = StarterContexts.runner()
            .withPropertyValues("executors.pools.orders.core-size=1", "executors.primary-pool=orders");

    @EnableAsync
    static class Named {
        @Async("orders")
        ListenableFuture<String> place() {
            return new AsyncResult<>("placed");
        }
    }

    @EnableAsync
    static class Unnamed {
        @Async
        ListenableFuture<String> place() {
            return new AsyncResult<>(Thread.currentThread().getName());
        }
    }

    @Test
    void aMethodThatNamesAPoolStopsTheStart() {
        runner.withUserConfiguration(Named.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("Named.place", "Return a CompletableFuture"));
    }

    @Test
    void thePrimaryServesOne() {
        runner.withUserConfiguration(Unnamed.class)
                .run(context -> assertThat(
                                context.getBean(Unnamed.class).place().get(30, SECONDS))
                        .startsWith("orders-"));
    }
}
