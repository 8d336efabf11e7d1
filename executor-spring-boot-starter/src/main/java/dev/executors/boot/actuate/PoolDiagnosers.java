package dev.executors.boot.actuate;

import dev.executors.ManagedExecutor;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.Attachments;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Keeps a {@link Diagnoser} on each pool. It also keeps and logs their incidents. */
final class PoolDiagnosers implements AutoCloseable {
    private final Attachments<Diagnoser> diagnosers;

    PoolDiagnosers(DefaultPoolRegistry registry) {
        Supplier<List<ManagedExecutor>> all = () -> registry.pools().stream()
                .flatMap(pool -> pool.executor().stream())
                .toList();
        diagnosers = registry.attach(pool -> Optional.of(pool.executor()
                .map(executor -> Diagnoser.watch(executor, all))
                .orElseGet(() -> Diagnoser.watch(Recordings.of(pool), all))));
    }

    Optional<Diagnoser> of(RegisteredPool pool) {
        return diagnosers.of(pool);
    }

    /** Takes about a second. Empty if the pool has left the registry. */
    Optional<Diagnosis> diagnose(RegisteredPool pool) {
        Diagnoser diagnoser = of(pool).orElse(null);
        try {
            return diagnoser == null ? Optional.empty() : Optional.of(diagnoser.diagnose());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The diagnosis of pool '" + pool.name() + "' was interrupted.", e);
        }
    }

    @Override
    public void close() {
        diagnosers.close();
    }
}
