package dev.executors.boot.internal.registry;

import static dev.executors.Setting.MAX_SIZE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.Problem;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.ConfiguredKeys.PoolKeys;
import dev.executors.boot.internal.registry.ConfiguredKeys.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

/** What a reload and a request ask of an adapter, and when. */
@Timeout(60)
@ExtendWith(CapturedLog.class)
class AdapterReloadTest extends RegistryFixture {
    private final Consumers first = new Consumers();
    private final Consumers second = new Consumers();
    private final RegisteredPool pool = registry.register("first", first);

    private static class Consumers extends Foreign {
        final List<Integer> applied = new CopyOnWriteArrayList<>();

        @Override
        public List<String> notes(PoolSettings next) {
            return List.of("It restarts " + settings.maxSize() + " consumers.");
        }

        @Override
        public void apply(PoolSettings next) {
            super.apply(next);
            applied.add(next.maxSize());
        }
    }

    private ReloadStatus reload(int ordersMax, Map<String, Integer> maxSizes) {
        Map<String, PoolKeys> adopted = new HashMap<>();
        maxSizes.forEach((name, size) -> adopted.put(
                name,
                new PoolKeys(
                        Map.of(SettingKey.of(MAX_SIZE), new Value(name, size, size.toString(), "a test")), Map.of())));
        return registry.reload(
                "a test", Map.of("orders", sizes(2, ordersMax)), new ConfiguredKeys(Map.of(), adopted), List.of());
    }

    @Test
    void theKeysThatAPoolIsAdoptedWithAreNoReload() {
        reload(4, Map.of("first", 7, "second", 7));

        assertThat(pool.history()).extracting(PoolChange::source).containsExactly(Source.RELOAD);
        assertThat(registry.register("second", second).history())
                .extracting(PoolChange::source)
                .containsExactly(Source.CONFIGURATION);
    }

    @Test
    void notesAreTakenBeforeTheChangeAndOnlyIfThereIsOne() {
        assertThat(pool.change(Map.of("maxSize", 8, "dryRun", true), null).notes())
                .containsExactly("It restarts 5 consumers.");
        assertThat(pool.change(Map.of("maxSize", 8), null).notes()).containsExactly("It restarts 5 consumers.");
        assertThat(pool.change(Map.of("maxSize", 8), null).notes()).isEmpty();
        assertThat(pool.snapshot().notes()).isEmpty();
        assertThat(pool.reset(Map.of(), null).notes()).containsExactly("It restarts 8 consumers.");
        assertThat(first.applied).containsExactly(8, 5);
    }

    @Test
    void aRevertAndAReloadLogTheirNotes(CapturedOutput log) {
        pool.change(Map.of("maxSize", 8, "revertAfter", "1h"), null);
        now = now.plusSeconds(3600);
        ((DefaultRegisteredPool) pool).reverts().check();
        reload(4, Map.of("first", 7));
        reload(4, Map.of("first", 9));

        await().untilAsserted(() -> assertThat(log)
                .contains("Pool 'first': It restarts 8 consumers.", "Pool 'first': It restarts 7 consumers."));
    }

    @Test
    void aPoolThatHasNotStartedGivesItsNotesOnlyInTheAnswer(CapturedOutput log) {
        reload(4, Map.of("early", 7));
        RegisteredPool early = registry.register("early", new Consumers() {
            @Override
            public PoolState state() {
                return PoolState.SHUTDOWN;
            }
        });

        assertThat(early.change(Map.of("maxSize", 8), null).notes()).containsExactly("It restarts 7 consumers.");
        assertThat(log).doesNotContain("Pool 'early': It restarts");
    }

    @Test
    void notesThatFailDoNotPreventTheChange() {
        RegisteredPool mute = registry.register("mute", new Foreign() {
            @Override
            public List<String> notes(PoolSettings next) {
                throw new IllegalStateException("no broker");
            }
        });

        assertThat(mute.change(Map.of("maxSize", 8), null).notes())
                .singleElement()
                .asString()
                .contains("could not say");
        assertThat(mute.settings().maxSize()).isEqualTo(8);
    }

    @Test
    void theSameValuesAreAppliedOnce() {
        reload(4, Map.of("first", 5));
        reload(4, Map.of("first", 8));
        reload(6, Map.of("first", 8));
        pool.change(Map.of("maxSize", 9), null);
        reload(6, Map.of("first", 9));
        reload(6, Map.of());

        assertThat(first.applied).containsExactly(8, 9, 5);
    }

    @Test
    void oneRefusalLeavesEveryPoolAsItWas() {
        registry.register("second", second);

        assertThat(reload(6, Map.of("first", 8, "second", 13)).errors())
                .extracting(Problem::message)
                .containsExactly("executors.adopted.second is refused by foreign. max-size 13 is unlucky. Use 14.");
        orders.change(Map.of("coreSize", 4), null);
        assertThat(reload(3, Map.of("first", 8)).failed()).isTrue();

        assertThat(first.applied).isEmpty();
        assertThat(executor.settings().maxSize()).isEqualTo(4);
    }

    @Test
    void anAdapterThatFailsIsNamedAndTriedAgain(CapturedOutput log) {
        registry.register("second", second);
        first.closed = true;

        ReloadStatus status = reload(6, Map.of("first", 8, "second", 8));

        assertThat(status.errors()).extracting(Problem::key).containsExactly("executors.adopted.first");
        assertThat(status.unapplied()).isEqualTo(status.errors());
        assertThat(log).contains("Not every pool was changed", "The pool is closed");
        assertThat(pool.configuration().maxSize()).isEqualTo(5);

        first.closed = false;
        status = reload(6, Map.of("first", 8, "second", 8));

        assertThat(status.errors()).isEmpty();
        assertThat(status.unapplied()).isEmpty();
        assertThat(first.applied).isEqualTo(second.applied).containsExactly(8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSlowAdapterHoldsUpOnlyTheReload(boolean inApply) throws Exception {
        var entered = new CompletableFuture<Void>();
        var release = new CompletableFuture<Void>();
        registry.register("slow", new Foreign() {
            @Override
            public void check(PoolSettings next) {
                pauseIf(!inApply);
            }

            @Override
            public void apply(PoolSettings next) {
                pauseIf(inApply);
                super.apply(next);
            }

            private void pauseIf(boolean slow) {
                if (slow) {
                    entered.complete(null);
                    release.join();
                }
            }
        });
        var reload = onNewThread(() -> reload(6, Map.of("slow", 8, "second", 7)));
        try {
            entered.get(30, SECONDS);
            onNewThread(() -> {
                        orders.change(Map.of("coreSize", 3), null);
                        pool.change(Map.of("maxSize", 9), null);
                        registry.register("second", second);
                        registry.pools().forEach(RegisteredPool::snapshot);
                        return registry.reloadStatus();
                    })
                    .get(30, SECONDS);
        } finally {
            release.complete(null);
        }

        assertThat(reload.get(30, SECONDS).errors()).isEmpty();
        assertThat(second.applied)
                .as("a pool that was adopted during the reload")
                .containsExactly(7);
    }

    @Test
    void aTrialsUndoDoesNotBringAnOverrideBackOverAReload() {
        orders.change(Map.of("maxSize", 6), null);
        orders.change(Map.of("maxSize", 4, "trial", true), null);
        reload(32, Map.of());

        orders.trials().check();

        assertThat(orders.trial().orElseThrow().summary()).contains("A reload");
        assertThat(executor.settings().maxSize()).isEqualTo(32);
    }
}
