package dev.executors.boot.adapters.listeners;

import dev.executors.boot.PoolRegistry.Adoption;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/**
 * Registers the listener containers just before they start, so that a configured size needs no restart. It looks again
 * once the application's runners have run, and every few seconds if there is a library of listeners.
 */
final class ListenerPools implements SmartLifecycle, ApplicationListener<ApplicationReadyEvent>, DisposableBean {
    private static final Log log = Logs.of(ListenerPools.class);
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(5);

    private final ApplicationContext context;
    private final DefaultPoolRegistry registry;
    private final Map<String, Supplier<List<FoundContainer>>> finders = new LinkedHashMap<>();

    /** How to take each known container out of the registry again. Guarded by this. */
    private final IdentityHashMap<Object, Adoption> listed = new IdentityHashMap<>();

    /** The libraries whose failure has been logged. Guarded by this. */
    private final Set<String> failed = new HashSet<>();

    private final BackgroundThreads.Job finder =
            BackgroundThreads.job("executors-finder", this::lookAgain).withCallersClassLoader();
    private final List<ListenerAdapter> adapters = new CopyOnWriteArrayList<>();
    private volatile boolean running;

    ListenerPools(ApplicationContext context, DefaultPoolRegistry registry) {
        this.context = context;
        this.registry = registry;
        // An adapter is loaded only once its library is known to be present.
        if (has("org.springframework.kafka.listener.MessageListenerContainer")) {
            finders.put("Kafka", () -> KafkaAdapter.find(context));
        }
        if (has("org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer")) {
            finders.put("RabbitMQ", () -> RabbitAdapter.find(context));
        }
        if (has("org.springframework.jms.listener.DefaultMessageListenerContainer") && has("jakarta.jms.Message")) {
            finders.put("JMS", () -> JmsAdapter.find(context));
        }
        if (has(OtherListeners.AMQP)) {
            finders.put("AMQP", () -> OtherListeners.amqp(context));
        }
        if (has(OtherListeners.STREAM)) {
            finders.put("Spring Cloud Stream", () -> OtherListeners.bindings(context));
        }
    }

    private boolean has(String type) {
        return ClassUtils.isPresent(type, context.getClassLoader());
    }

    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public void start() {
        running = true;
        lookAgain();
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public void destroy() {
        finder.stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        lookAgain();
    }

    private void lookAgain() {
        if (running && !finders.isEmpty()) {
            finder.runAfter(PERIOD);
            adoptNew();
        }
    }

    private synchronized void adoptNew() {
        // The first finder of a container names it.
        IdentityHashMap<Object, FoundContainer> found = new IdentityHashMap<>();
        boolean whole = true;
        for (var library : finders.entrySet()) {
            try {
                library.getValue().get().forEach(each -> found.putIfAbsent(each.container(), each));
            } catch (RuntimeException | LinkageError e) {
                whole = false; // perhaps only this time, as a container came or went
                if (failed.add(library.getKey())) {
                    log.warn("Listeners of %s may be missing from the executors endpoint: %s"
                            .formatted(library.getKey(), e));
                }
            }
        }
        for (Object container : List.copyOf(listed.keySet())) {
            if (whole && !found.containsKey(container)) {
                Objects.requireNonNull(listed.remove(container)).close();
            }
        }
        // All have their adapters before one takes its configured size, which must leave the others their threads.
        Map<String, Runnable> registrations = new LinkedHashMap<>();
        found.values().stream()
                .filter(each -> !listed.containsKey(each.container()))
                .sorted(FoundContainer.STABLE_ORDER)
                .forEach(each -> {
                    String name = freeName(each, registrations.keySet());
                    orLeaveOut(name, each, () -> {
                        ListenerAdapter adapter = each.adapter().apply(name);
                        // The others read these, so they must not fail later.
                        adapter.actualSize();
                        adapter.executor();
                        adapters.add(adapter);
                        registrations.put(name, () -> orLeaveOut(name, each, () -> register(name, each, adapter)));
                    });
                });
        registrations.values().forEach(Runnable::run);
    }

    private void register(String name, FoundContainer found, ListenerAdapter adapter) {
        adapter.register(registry, adapters);
        listed.put(found.container(), () -> {
            registry.unregister(name);
            adapters.remove(adapter);
        });
    }

    private String freeName(FoundContainer found, Set<String> promised) {
        return Stream.iterate(1, n -> n + 1)
                .map(n -> n == 1 ? found.name() : found.name() + "-" + n)
                .filter(each -> !promised.contains(each)
                        && !registry.adoptions().isTaken(each)
                        && registry.adoptions().unmanaged().stream()
                                .noneMatch(other -> other.name().equals(each)))
                .findFirst()
                .orElseThrow();
    }

    /** The application did not ask for this, so a container that cannot be adopted must not keep it from starting. */
    private void orLeaveOut(String name, FoundContainer found, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError e) {
            // An exception's message may hold a secret, so only the log has it.
            String reason = "Reading it threw " + e.getClass().getName() + ".";
            String remedy = "Use the container that Spring Boot makes by default, in the version that it manages.";
            if (e instanceof UnsafeResize known) {
                reason = "It cannot be resized, as " + known.reason + ".";
                remedy = known.fix;
            } else {
                log.warn("The listener '%s' is listed as unmanaged, since it cannot be read".formatted(name), e);
            }
            String type = found.container().getClass().getName();
            listed.put(found.container(), registry.adoptions().leaveOut(new Unmanaged(name, type, reason, remedy)));
        }
    }
}
