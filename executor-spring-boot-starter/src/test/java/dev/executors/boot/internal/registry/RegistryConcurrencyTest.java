package dev.executors.boot.internal.registry;

import static dev.executors.Setting.MAX_SIZE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.PoolListener;
import dev.executors.PoolSettings;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;

/** Application code that blocks, fails or changes a pool at a bad moment. */
class RegistryConcurrencyTest extends RegistryFixture {
    private static final Duration SOON = Duration.ofSeconds(30);

    private final RegisteredPool mail = declare("mail", sizes(1, 1));
    private final CompletableFuture<Void> entered = new CompletableFuture<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    enum Blocker {
        POOL_LISTENER,
        EVENT_LISTENER
    }

    @AfterEach
    void unblock() {
        release.complete(null);
    }

    /** Blocks the first caller alone. */
    private void block() {
        if (entered.complete(null)) {
            release.join();
        }
    }

    private void blockAChangeOfOrders(Blocker blocker) {
        if (blocker == Blocker.POOL_LISTENER) {
            onSettingsChanged(executor, this::block);
        } else {
            listener = change -> {
                if (change.pool().equals("orders")) {
                    block();
                }
            };
        }
    }

    private static void onSettingsChanged(ManagedExecutor pool, Runnable action) {
        pool.addListener(new PoolListener() {
            @Override
            public void settingsChanged(ManagedExecutor changed, PoolSettings before, PoolSettings after) {
                action.run();
            }
        });
    }

    private void assertTheRegistryServes(RegisteredPool busy) {
        assertThat(onNewThread(busy::snapshot)).succeedsWithin(SOON);
        assertThat(onNewThread(busy::history)).succeedsWithin(SOON);
        assertThat(onNewThread(() -> mail.change(Map.of("maxSize", 3), null))).succeedsWithin(SOON);
        assertThat(onNewThread(() -> registry.reload("test", Map.of("mail", sizes(2, 2)), List.of())
                        .failed()))
                .succeedsWithin(SOON)
                .isEqualTo(false);
        assertThat(mail.settings()).isEqualTo(sizes(2, 3));
    }

    @ParameterizedTest
    @EnumSource
    void aListenerThatBlocksHoldsUpNoOtherRequest(Blocker blocker) throws Exception {
        blockAChangeOfOrders(blocker);
        Future<?> first = onNewThread(() -> orders.change(Map.of("maxSize", 9), null));
        entered.get(30, SECONDS);

        assertThat(orders.stats().threadLimit()).isEqualTo(9);
        assertTheRegistryServes(orders);
        assertThat(onNewThread(() -> orders.reset(Map.of(), null))).succeedsWithin(SOON);
        assertThat(first).isNotDone();
    }

    @ParameterizedTest
    @EnumSource
    void aListenerThatBlocksOneRevertHoldsUpNoOther(Blocker blocker) throws Exception {
        orders.change(Map.of("maxSize", 9, "revertAfter", "10ms"), null);
        mail.change(Map.of("maxSize", 9, "revertAfter", "20ms"), null);
        blockAChangeOfOrders(blocker);

        now = now.plusMillis(10);
        entered.get(30, SECONDS);
        now = now.plusMillis(10);

        // The stats come straight from the pool, so only the timer can have made this revert.
        await().atMost(SOON).until(() -> mail.stats().threadLimit() == 1);
    }

    @ParameterizedTest
    @EnumSource
    void aReaderThatFindsARevertDueDoesNotWaitForItsListeners(Blocker blocker) {
        orders.change(Map.of("maxSize", 9, "revertAfter", "1h"), null);
        blockAChangeOfOrders(blocker);
        now = now.plus(Duration.ofHours(1));

        assertThat(onNewThread(() -> orders.snapshot().settings().get(MAX_SIZE)))
                .succeedsWithin(SOON)
                .isEqualTo(4);
        assertThat(entered).succeedsWithin(SOON);
        assertThat(orders.stats().threadLimit()).isEqualTo(4);
    }

    @Test
    void anAdapterThatBlocksHoldsUpNoReaderAndNoOtherPool() throws Exception {
        RegisteredPool legacy = registry.register("legacy", new Foreign() {
            @Override
            public void apply(PoolSettings next) {
                block();
                super.apply(next);
            }
        });
        Future<?> change = onNewThread(() -> legacy.change(Map.of("maxSize", 9), null));
        entered.get(30, SECONDS);

        assertTheRegistryServes(legacy);

        release.complete(null);
        assertThat(change).succeedsWithin(SOON);
        assertThat(legacy.history()).extracting(PoolChange::source).containsExactly(Source.OPERATOR);
    }

    @Test
    void aThreadFactoryThatBlocksHoldsUpNoOtherRequest() throws Exception {
        ManagedPool.Builder builder = ManagedPool.builder("slow")
                .settings(sizes(1, 1))
                .threadFactory(task -> {
                    block();
                    return new Thread(task);
                });
        RegisteredPool slow = registry.register(builder.build(), null);
        Future<?> change = onNewThread(() -> slow.change(Map.of("prestart", true), null));
        entered.get(30, SECONDS);

        assertTheRegistryServes(slow);

        release.complete(null);
        assertThat(change).succeedsWithin(SOON);
    }

    @Test
    void aListenerOfOnePoolCannotSplitAReload() {
        List<PoolSettings> seenInOrders = new CopyOnWriteArrayList<>();
        onSettingsChanged(mail.executor().orElseThrow(), () -> {
            seenInOrders.add(executor.settings());
            executor.reconfigure(settings -> settings.coreSize(4));
        });

        ReloadStatus status =
                registry.reload("test", new TreeMap<>(Map.of("mail", sizes(2, 2), "orders", sizes(2, 3))), List.of());

        assertThat(status.errors()).isEmpty();
        assertThat(seenInOrders).containsExactly(sizes(2, 3));
        assertThat(executor.settings()).isEqualTo(sizes(2, 3));
    }

    @Test
    void aReloadIsRefusedWholeIfADirectChangeAfterItsCheckContradictsIt() {
        ReloadStatus status = reloadWithDirectChangeAfterTheCheck(settings -> settings.coreSize(4));

        assertThat(status.errors()).extracting(Problem::key).containsExactly("executors.pools.orders.core-size");
        assertThat(mail.settings()).isEqualTo(sizes(1, 1));
        assertThat(executor.settings()).isEqualTo(sizes(4, 4));
    }

    @Test
    void aReloadIsAppliedWholeUnderADirectChangeAfterItsCheck() {
        ReloadStatus status = reloadWithDirectChangeAfterTheCheck(settings -> settings.coreSize(1));

        assertThat(status.errors()).isEmpty();
        assertThat(mail.settings()).isEqualTo(sizes(2, 2));
        assertThat(executor.settings()).isEqualTo(sizes(1, 3));
    }

    /** The registry checks each pool as it walks the map, so the end of the first walk is the moment before its commit. */
    @SuppressWarnings("serial")
    private ReloadStatus reloadWithDirectChangeAfterTheCheck(Consumer<PoolSettings.Builder> change) {
        Map<String, PoolSettings> configuration = new TreeMap<>(Map.of("mail", sizes(2, 2), "orders", sizes(2, 3))) {
            @Override
            public void forEach(BiConsumer<? super String, ? super PoolSettings> check) {
                super.forEach(check);
                if (entered.complete(null)) {
                    onNewThread(() -> executor.reconfigure(change));
                    await().atMost(SOON).until(() -> !executor.settings().equals(sizes(2, 4)));
                }
            }
        };
        return registry.reload("test", configuration, List.of());
    }

    @Test
    @ExtendWith(CapturedLog.class)
    void anErrorInATimedRevertIsLoggedAndLaterRevertsGoOn(CapturedOutput log) {
        RegisteredPool legacy = registry.register("legacy", new Foreign() {
            @Override
            public void apply(PoolSettings next) {
                if (next.maxSize() == 5) {
                    throw new NoClassDefFoundError("com/example/Gone");
                }
                super.apply(next);
            }
        });
        legacy.change(Map.of("maxSize", 9, "revertAfter", "10ms"), null);
        mail.change(Map.of("maxSize", 9, "revertAfter", "20ms"), null);

        now = now.plusMillis(10);
        await().atMost(SOON)
                .untilAsserted(() -> assertThat(log).contains("Pool 'legacy' is overdue", "com/example/Gone"));
        now = now.plusMillis(10);

        await().atMost(SOON).until(() -> mail.stats().threadLimit() == 1);
    }

    @Test
    @ExtendWith(CapturedLog.class)
    void anErrorInAnEventListenerIsLoggedAndLosesNoOtherEvent(CapturedOutput log) {
        listener = change -> {
            events.add(change);
            throw new StackOverflowError("listener of " + change.pool());
        };

        registry.reload("test", Map.of("mail", sizes(2, 2), "orders", sizes(3, 5)), List.of());

        assertThat(events).extracting(PoolChange::pool).containsExactlyInAnyOrder("mail", "orders");
        assertThat(log).contains("listener of mail", "listener of orders");
    }
}
