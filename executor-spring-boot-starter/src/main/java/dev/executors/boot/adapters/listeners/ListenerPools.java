package dev.executors.boot.adapters.listeners;

import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.Adoptions.Unmanaged;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.internal.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.ClassUtils;

/**
 * Registers the listener containers just before they start, so that a configured size needs no restart. It looks again
 * once the application's runners have run.
 */
final class ListenerPools implements SmartLifecycle, ApplicationListener<ApplicationReadyEvent> {
    private static final Log log = Logs.of(ListenerPools.class);

    private final ApplicationContext context;
    private final DefaultPoolRegistry registry;
    private final Set<Object> seen = Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
    private final List<ListenerAdapter> adapters = new CopyOnWriteArrayList<>();
    private volatile boolean running;

    ListenerPools(ApplicationContext context, DefaultPoolRegistry registry) {
        this.context = context;
        this.registry = registry;
    }

    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public void start() {
        running = true;
        adoptNew();
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        adoptNew();
    }

    private void adoptNew() {
        // Lambdas, not method references: an adapter is loaded only once its library is known to be present.
        List<FoundContainer> found = new ArrayList<>();
        found.addAll(
                find(() -> KafkaAdapter.find(context), "org.springframework.kafka.listener.MessageListenerContainer"));
        found.addAll(find(
                () -> RabbitAdapter.find(context),
                "org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer"));
        found.addAll(find(
                () -> JmsAdapter.find(context),
                "org.springframework.jms.listener.DefaultMessageListenerContainer",
                "jakarta.jms.Message"));
        // All have their adapters before one takes its configured size, which must leave the others their threads.
        Map<String, Runnable> registrations = new LinkedHashMap<>();
        found.stream()
                .sorted(FoundContainer.STABLE_ORDER)
                .filter(each -> seen.add(each.container()))
                .forEach(each -> {
                    String name = freeName(each, registrations.keySet());
                    orLeaveOut(name, each, () -> {
                        ListenerAdapter adapter = each.adapter().apply(name);
                        // The others read these, so they must not fail later.
                        adapter.actualSize();
                        adapter.executor();
                        adapters.add(adapter);
                        registrations.put(
                                name, () -> orLeaveOut(name, each, () -> adapter.register(registry, adapters)));
                    });
                });
        registrations.values().forEach(Runnable::run);
    }

    private List<FoundContainer> find(Supplier<List<FoundContainer>> finder, String... needs) {
        try {
            boolean present = Stream.of(needs).allMatch(type -> ClassUtils.isPresent(type, context.getClassLoader()));
            return present ? finder.get() : List.of();
        } catch (RuntimeException | LinkageError e) {
            log.warn("Listeners of the type %s are left out of the executors endpoint: %s".formatted(needs[0], e));
            return List.of();
        }
    }

    private String freeName(FoundContainer found, Set<String> promised) {
        return Stream.iterate(1, n -> n + 1)
                .map(n -> n == 1 ? found.name() : found.name() + "-" + n)
                .filter(each ->
                        !promised.contains(each) && !registry.adoptions().isTaken(each))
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
                reason = "It cannot be resized, as " + known.reason() + ".";
                remedy = known.fix();
            } else {
                log.warn("The listener '%s' is listed as unmanaged, since it cannot be read".formatted(name), e);
            }
            registry.adoptions()
                    .leaveOut(new Unmanaged(name, found.container().getClass().getName(), reason, remedy));
        }
    }
}
