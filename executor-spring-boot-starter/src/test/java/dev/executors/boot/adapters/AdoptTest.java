package dev.executors.boot.adapters;

import static dev.executors.boot.adapters.Found.names;
import static dev.executors.boot.adapters.Found.pool;
import static dev.executors.boot.adapters.Found.unmanaged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.executors.ManagedPool;
import dev.executors.boot.DocPage;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.PoolRegistry.Adoption;
import dev.executors.boot.autoconfigure.StarterContexts;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.support.TaskExecutorAdapter;

class AdoptTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(StarterContexts.starter());

    @Test
    void theManualsExampleComesAndGoesWithItsMeters() {
        DocPage.named("adopting.md").assertShows("registry.adopt", AdoptTest.class);
        runner.run(context -> {
            PoolRegistry registry = context.getBean(PoolRegistry.class);
            MeterRegistry meters = new SimpleMeterRegistry();
            context.getBeansOfType(MeterBinder.class).values().forEach(binder -> binder.bindTo(meters));

            ExecutorService exports = Executors.newFixedThreadPool(4);
            PoolRegistry.Adoption adoption = registry.adopt("exports", exports);
            assertThat(meters.find("executor.pool.size").tag("name", "exports").gauge())
                    .isNotNull();
            adoption.close();

            assertThat(names(context)).isEmpty();
            assertThat(meters.getMeters())
                    .noneMatch(meter -> "exports".equals(meter.getId().getTag("name")));
            assertThat(exports.isShutdown()).isFalse();
        });
    }

    @Test
    void aSecondCloseLeavesALaterPoolOfThatName() {
        runner.run(context -> {
            PoolRegistry registry = context.getBean(PoolRegistry.class);
            ForkJoinPool pool = new ForkJoinPool(1);
            Adoption first = registry.adopt("tenant", pool);
            first.close();
            registry.adopt("tenant", pool);
            first.close();
            assertThat(names(context)).containsExactly("tenant");
            assertRefused(registry, "tenant", new ForkJoinPool(1), "already a pool named");
            assertThat(context.getBean(DefaultPoolRegistry.class).adoptions().coreOf("tenant"))
                    .containsSame(pool);
            assertRefused(registry, "again", pool, "already, as 'tenant'");
        });
    }

    @Test
    void aRefusalSaysWhyAndChangesNothing() {
        runner.withPropertyValues("executors.pools.orders.core-size=1").run(context -> {
            PoolRegistry registry = context.getBean(PoolRegistry.class);
            ManagedPool orders = context.getBean("orders", ManagedPool.class);
            ExecutorService free = Executors.newFixedThreadPool(1);
            ExecutorService other = Executors.newFixedThreadPool(1);

            assertRefused(registry, "orders", free, "already a pool named 'orders'");
            assertRefused(registry, " ", free, "one line of text");
            assertRefused(registry, "a/b", free, "no slash");
            assertRefused(registry, "x", new TaskExecutorAdapter(orders), "already, as 'orders'");
            assertRefused(registry, "x", orders.forKey(1), "view of a managed pool");
            assertRefused(registry, "x", Executors.newSingleThreadExecutor(), "newFixedThreadPool(1)");
            assertRefused(registry, "x", task -> (free.isShutdown() ? other : free).execute(task), "several pools");
            assertThat(names(context)).containsExactly("orders");
            assertThat(unmanaged(context)).isEmpty();

            registry.adopt("free", free);
            assertThat(names(context)).containsExactly("free", "orders");
        });
    }

    @Test
    void aManagedPoolThatIsNoBeanOutlivesTheContext() {
        try (ManagedPool shared = ManagedPool.builder("shared").build()) {
            runner.run(context -> {
                context.getBean(PoolRegistry.class).adopt("tenant-7", shared);
                assertThat(pool(context, "tenant-7").executor()).containsSame(shared);
            });
            assertThat(shared.isShutdown()).isFalse();
        }
    }

    private static void assertRefused(PoolRegistry registry, String name, Executor executor, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> registry.adopt(name, executor))
                .withMessageContaining(message);
    }
}
