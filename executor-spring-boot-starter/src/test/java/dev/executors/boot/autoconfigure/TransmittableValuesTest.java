package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.ttl.TransmittableThreadLocal;
import com.alibaba.ttl.TtlRunnable;
import dev.executors.boot.DocPage;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;

/** TransmittableThreadLocal without its agent. */
class TransmittableValuesTest {
    private static final ThreadLocal<String> TENANT = new TransmittableThreadLocal<>();
    private static final Callable<String> READ = TENANT::get;

    private final ApplicationContextRunner runner =
            Configs.RUNNER.withPropertyValues("executors.pools.orders.core-size=1");

    @AfterEach
    void forget() {
        TENANT.remove();
    }

    static class Recipe {
        @Bean
        TaskDecorator transmitValues() {
            return task -> TtlRunnable.get(task, false, true);
        }
    }

    @Test
    void theGuidesDecoratorMakesThemFollow() {
        DocPage.named("migrating.md").assertShows("transmitValues", TransmittableValuesTest.class);
        runner.withUserConfiguration(Recipe.class).run(context -> {
            ExecutorService orders = context.getBean("orders", ExecutorService.class);
            for (String tenant : new String[] {"ann", "bob", null}) {
                TENANT.set(tenant);
                assertThat(orders.submit(READ).get()).isEqualTo(tenant);
            }
        });
    }

    @Test
    void withoutItATaskGetsNothingThatItsThreadInherited() {
        runner.withBean("inheriting", ThreadFactory.class, Executors::defaultThreadFactory)
                .withPropertyValues("executors.pools.orders.thread-factory=inheriting")
                .run(context -> {
                    ExecutorService orders = context.getBean("orders", ExecutorService.class);
                    TENANT.set("ann");
                    orders.execute(() -> {});
                    TENANT.set("bob");
                    assertThat(orders.submit(READ).get()).isNull();
                    assertThat(TENANT.get()).isEqualTo("bob");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"daemon=true", "task-decorator=none"})
    void norWhatAnotherTaskLeft(String setting) {
        runner.withPropertyValues("executors.pools.orders." + setting).run(context -> {
            ExecutorService orders = context.getBean("orders", ExecutorService.class);
            orders.execute(() -> TENANT.set("ann"));
            assertThat(orders.submit(READ).get()).isNull();
        });
    }

    @Test
    void aPoolNeedsNoSuchLibrary() {
        runner.withClassLoader(new FilteredClassLoader("com.alibaba"))
                .run(context -> assertThat(context.getBean("orders", ExecutorService.class)
                                .submit(() -> "ran")
                                .get())
                        .isEqualTo("ran"));
    }
}
