package dev.executors.boot.internal.incident;

import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.registry.Attachments;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.diagnosis.Diagnoser;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Verdict;
import dev.executors.diagnosis.WatchedPools;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/** Keeps a {@link Diagnoser} on each pool. It also keeps, logs and publishes their incidents. */
public final class PoolDiagnosers implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, AutoCloseable {
    /** What the listeners get at a stop, beyond the time that the server and the pools take to drain. */
    private static final Duration PATIENCE_AT_STOP = Duration.ofSeconds(2);

    private static final String PACKAGES = "executors.application-packages";
    private static final Pattern PACKAGE =
            Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$]*(\\.[\\p{L}_$][\\p{L}\\p{N}_$]*)*");

    private final DefaultPoolRegistry registry;
    private final ConfigurableApplicationContext context;
    private final IncidentEvents events;
    private final WatchedPools watched;
    private final Attachments<Diagnoser> diagnosers;
    private volatile boolean running;

    public PoolDiagnosers(DefaultPoolRegistry registry, ConfigurableApplicationContext context) {
        this.registry = registry;
        this.context = context;
        events = new IncidentEvents(context::publishEvent, this::instance);
        watched = new WatchedPools(
                applicationPackages(Binder.get(context.getEnvironment()), context.getBeanFactory()), events);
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

    /** It reads no stack. Empty if there is trouble that is not diagnosed yet, or the pool cannot be seen. */
    public Optional<Verdict> verdictOf(RegisteredPool pool) {
        return of(pool).flatMap(Diagnoser::verdict);
    }

    public String instance() {
        return InstanceName.of(context.getEnvironment());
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

    /** The stop may be a kill before the pools have drained, and the drain may hide the trouble. So this comes first. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (context.equals(event.getApplicationContext())) {
            writeOut();
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    private void writeOut() {
        registry.pools().forEach(pool -> of(pool).ifPresent(Diagnoser::writeOut));
    }

    /** It starts as soon as the listeners exist, and stops last, just before they are destroyed. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }

    @Override
    public void start() {
        running = true;
        events.start();
    }

    /** Spring also calls this for a checkpoint, or a stop that is followed by a start. */
    @Override
    public void stop() {
        if (context.isClosed()) {
            running = false;
            writeOut();
            events.close(PATIENCE_AT_STOP);
            Log.flush();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void close() {
        events.close(Duration.ZERO);
        diagnosers.close();
        watched.close();
    }
}
