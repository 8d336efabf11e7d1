package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.executors.InvalidSettingsException.Code;
import dev.executors.InvalidSettingsException.Fault;
import dev.executors.internal.hooks.Hooks.Update;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CommitAllTest {
    private static final PoolSettings ONE = PoolSettings.fixed(1);
    private static final PoolSettings TWO = PoolSettings.fixed(2);

    private final ManagedPool mail = ManagedPool.builder("mail").settings(ONE).build();
    private final ManagedPool orders =
            ManagedPool.builder("orders").settings(ONE).build();
    private final List<Update> both = List.of(new Update(mail, ONE, TWO), new Update(orders, ONE, TWO));

    @AfterEach
    void close() {
        mail.close();
        orders.close();
    }

    @Test
    void listenersAreCalledByTheCompletionOnceEveryPoolHasChanged() {
        List<Integer> limitsOfOrders = new ArrayList<>();
        mail.addListener(new PoolListener() {
            @Override
            public void settingsChanged(ManagedExecutor pool, PoolSettings before, PoolSettings after) {
                limitsOfOrders.add(orders.stats().threadLimit());
            }
        });

        Runnable completion = ManagedExecutor.commitAll(both).orElseThrow();

        assertThat(List.of(mail.settings(), orders.settings())).containsOnly(TWO);
        assertThat(limitsOfOrders).isEmpty();
        completion.run();
        assertThat(limitsOfOrders).containsExactly(2);
    }

    @Test
    void noPoolChangesIfOneHasOtherSettingsThanExpected() {
        orders.pause();

        assertThat(ManagedExecutor.commitAll(both)).isEmpty();
        assertThat(mail.settings()).isEqualTo(ONE);
    }

    @Test
    void noPoolChangesIfOneRefuses() {
        PoolSettings daemon = ONE.toBuilder().daemon(true).build();

        assertThatExceptionOfType(InvalidSettingsException.class)
                .isThrownBy(() -> ManagedExecutor.commitAll(List.of(both.get(0), new Update(orders, ONE, daemon))))
                .satisfies(e -> assertThat(e.faults()).extracting(Fault::code).containsExactly(Code.NOT_LIVE));
        assertThat(mail.settings()).isEqualTo(ONE);
    }

    @Test
    void aLateCompletionDoesNotUndoALaterChange() {
        Runnable completion = ManagedExecutor.commitAll(both).orElseThrow();
        orders.apply(PoolSettings.fixed(3));

        completion.run();

        assertThat(orders.stats().threadLimit()).isEqualTo(3);
    }
}
