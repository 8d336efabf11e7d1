package dev.executors.boot.internal.incident;

import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.Attachments;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.WatchedPools;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/** Keeps a {@link Diagnoser} on each pool. It also keeps and logs their incidents. */
public final class PoolDiagnosers implements AutoCloseable {
    private static final String PACKAGES = "executors.application-packages";
    private static final Pattern PACKAGE =
            Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$]*(\\.[\\p{L}_$][\\p{L}\\p{N}_$]*)*");

    private final WatchedPools watched;
    private final Attachments<Diagnoser> diagnosers;

    public PoolDiagnosers(DefaultPoolRegistry registry, Binder binder, BeanFactory beans) {
        watched = new WatchedPools(applicationPackages(binder, beans));
        diagnosers = registry.attach(pool -> Optional.of(pool.executor()
                .map(watched::watch)
                .orElseGet(() -> pool.kind().equals("hikari")
                        ? watched.watchConnections(pool.recording().recorder())
                        : watched.watch(pool.recording().recorder()))));
    }

    private static List<String> applicationPackages(Binder binder, BeanFactory beans) {
        List<String> packages =
                binder.bind(PACKAGES, Bindable.listOf(String.class)).orElse(List.of());
        for (String name : packages) {
            if (!PACKAGE.matcher(name).matches()) {
                throw new InvalidConfigurationPropertyValueException(
                        PACKAGES, name, "Give a package's name, such as com.shop. Its subpackages are included.");
            }
        }
        return packages.isEmpty() && AutoConfigurationPackages.has(beans)
                ? AutoConfigurationPackages.get(beans)
                : packages;
    }

    /** The pools in trouble whose diagnosis has its cause in this one. */
    public List<String> heldUpBy(RegisteredPool pool) {
        return watched.heldUpBy(pool.name());
    }

    public Optional<Diagnoser> of(RegisteredPool pool) {
        return diagnosers.of(pool);
    }

    /** Takes about a second. Empty if the pool has left the registry. */
    public Optional<Diagnosis> diagnose(RegisteredPool pool) {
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
        watched.close();
    }
}
