package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.PoolSnapshot;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * The ways to arrange a listener, all in one application with observation on, and on virtual threads if the JDK has
 * them. One that may be resized must handle each message once. The others must be refused.
 */
@Timeout(120)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.CONCURRENT)
abstract class Arrangements<C> {
    final Handled handled = new Handled();
    ConfigurableApplicationContext app;
    private final String broker;

    /**
     * A listener whose id is also the name of its destination.
     *
     * @param setup what it changes in a container from Boot's factory, or null if an annotation declares the listener
     * @param refusal a part of the reason, or null if it may be resized
     */
    record Case<C>(String id, Consumer<C> setup, String refusal) {
        @Override
        public String toString() {
            return id;
        }
    }

    /** A message is its listener's id and a number. */
    static final class Handled {
        private final Map<String, Queue<Integer>> numbers = new ConcurrentHashMap<>();
        final Map<String, String> threads = new ConcurrentHashMap<>();

        void add(String message) {
            String[] parts = message.split(" ");
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            threads.put(parts[0], Thread.currentThread().toString());
            of(parts[0]).add(Integer.valueOf(parts[1]));
        }

        Queue<Integer> of(String id) {
            return numbers.computeIfAbsent(id, key -> new ConcurrentLinkedQueue<>());
        }
    }

    Arrangements(String broker) {
        this.broker = broker;
    }

    abstract List<Case<C>> cases();

    abstract void publish(String id, int number, String message);

    /** Whether the listener would get a message that is sent now. */
    boolean isSubscribed(String id) {
        return true;
    }

    /** For what else holds of one listener. */
    void afterResizes(String id) {}

    Case<C> accepted(String id, Consumer<C> setup) {
        return new Case<>(id, setup, null);
    }

    Case<C> refused(String id, String why, Consumer<C> setup) {
        return new Case<>(id, setup, why);
    }

    /** @param containers makes the container for an id */
    ConfigurableApplicationContext start(
            Class<?> listeners,
            List<Case<C>> cases,
            Class<C> type,
            BiFunction<GenericApplicationContext, String, C> containers,
            String... settings) {
        return Apps.of(listeners)
                .properties("spring.threads.virtual.enabled=true")
                .properties(settings)
                .initializers((GenericApplicationContext context) -> {
                    context.registerBean(Handled.class, () -> handled);
                    cases.stream()
                            .filter(each -> each.setup != null)
                            .forEach(each -> context.registerBean(each.id, type, () -> {
                                C container = containers.apply(context, each.id);
                                each.setup.accept(container);
                                return container;
                            }));
                })
                .run();
    }

    @AfterAll
    void stop() {
        if (app != null) {
            app.close();
        }
    }

    Stream<Case<C>> acceptedCases() {
        return cases().stream().filter(each -> each.refusal == null);
    }

    Stream<Case<C>> refusedCases() {
        return cases().stream().filter(each -> each.refusal != null);
    }

    @ParameterizedTest
    @MethodSource("acceptedCases")
    void eachMessageIsHandledOnceThroughAResizeAndItsUndoing(Case<C> listener) {
        String id = listener.id;
        RegisteredPool pool = pool(app, id);
        var sent = new AtomicInteger();
        soon().until(() -> isSubscribed(id));
        assertThat(pool.changeable()).isNotEmpty();

        underLoad(id, sent, 3, () -> pool.change(Map.of("coreSize", 3, "revertAfter", "1h"), null));
        underLoad(id, sent, 1, () -> pool.reset(Map.of(), null));

        // What is delivered again comes before these.
        send(id, sent, 12);
        soon().until(() -> Set.copyOf(handled.of(id)).size() == sent.get());
        assertThat(handled.of(id).stream().sorted())
                .containsExactlyElementsOf(
                        IntStream.range(0, sent.get()).boxed().toList());
        afterResizes(id);
    }

    private void underLoad(String id, AtomicInteger sent, int consumers, Runnable change) {
        int before = sent.get();
        send(id, sent, 62);
        soon().until(() -> handled.of(id).size() > before);
        change.run();
        soon().pollInterval(Duration.ofMillis(50)).until(() -> {
            send(id, sent, 1);
            return pool(app, id).stats().poolSize() == consumers;
        });
    }

    void send(String id, AtomicInteger sent, int count) {
        for (int i = 0; i < count; i++) {
            int number = sent.getAndIncrement();
            publish(id, number, id + " " + number);
        }
    }

    @ParameterizedTest
    @MethodSource("refusedCases")
    void aResizeIsRefusedWithItsReasonAndChangesNothing(Case<C> listener) {
        soon().until(() -> isSubscribed(listener.id));
        RegisteredPool pool = pool(app, listener.id);
        assertRefused(pool, 5, listener.refusal);
        // These depend on the size, or on the broker's answer.
        if (!Set.of("fixed", "tight", "stream", "mistaken-stream").contains(listener.id)) {
            assertThat(pool.changeable()).isEmpty();
            assertThat(pool.snapshot().notes()).singleElement().asString().contains(listener.refusal);
        }
    }

    static void assertRefused(RegisteredPool pool, int size, String why) {
        PoolSnapshot before = pool.snapshot();
        for (boolean dryRun : new boolean[] {true, false}) {
            assertThatThrownBy(() -> pool.change(Map.of("coreSize", size, "dryRun", dryRun), null))
                    .isInstanceOfSatisfying(
                            RefusedSettingsException.class,
                            refusal -> assertThat(refusal.problems())
                                    .singleElement()
                                    .satisfies(problem -> {
                                        assertThat(problem.message()).startsWith("coreSize " + size);
                                        assertThat(problem.message()).contains(why);
                                        assertThat(problem.fix()).isNotBlank();
                                    }));
        }
        assertThat(pool.snapshot()).isEqualTo(before);
    }

    /** For a listener that has handled a message on the executor that Boot gave it. */
    void assertOnBootsThreads(String id) {
        assertThat(handled.threads.get(id)).startsWith(Runtime.version().feature() >= 21 ? "VirtualThread" : "Thread");
    }

    RegisteredPool pool(ConfigurableApplicationContext context, String id) {
        return context.getBean(PoolRegistry.class).find(broker + "-" + id).orElseThrow();
    }

    static PlatformTransactionManager database() {
        return new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:listeners;DB_CLOSE_DELAY=-1"));
    }

    static ThreadPoolTaskExecutor threads(int count, int queueCapacity) {
        var pool = new ThreadPoolTaskExecutor();
        pool.setCorePoolSize(count);
        pool.setMaxPoolSize(count);
        pool.setQueueCapacity(queueCapacity);
        pool.setDaemon(true);
        pool.initialize();
        return pool;
    }
}
