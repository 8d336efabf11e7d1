package dev.executors.boot.adapters.listeners;

import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.internal.Fields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.MessageListenerContainer;
import org.springframework.util.ReflectionUtils;

/** The default JMS listener container, which adds and ends consumers while it runs. */
final class JmsAdapter extends ListenerAdapter {
    private static final String ADD_CONSUMER = "scheduleNewInvoker";

    private final DefaultMessageListenerContainer container;
    private final Lock lock;
    private final Supplier<List<Object>> consumers;

    private JmsAdapter(String name, DefaultMessageListenerContainer container) {
        super(name, container);
        this.container = container;
        lock = Internals.get(Lock.class, container, "lifecycleLock");
        consumers = Internals.withoutWaiting(lock, () -> Internals.list(Object.class, container, "scheduledInvokers"));
    }

    static List<FoundContainer> find(ListableBeanFactory beans) {
        List<FoundContainer> found = new ArrayList<>();
        beans.getBeansOfType(MessageListenerContainer.class, false, false)
                .forEach((id, container) -> found.add(found(id, container)));
        for (var registry : beans.getBeansOfType(JmsListenerEndpointRegistry.class, false, false)
                .values()) {
            for (String id : registry.getListenerContainerIds()) {
                found.add(found(id, Objects.requireNonNull(registry.getListenerContainer(id))));
            }
        }
        return found;
    }

    private static FoundContainer found(String id, MessageListenerContainer container) {
        Object handler = Fields.find(Object.class, container, "messageListener", "handlerMethod")
                .orElse(null);
        return new FoundContainer("jms", id, container, handler, name -> {
            if (container instanceof DefaultMessageListenerContainer polling) {
                return new JmsAdapter(name, polling);
            }
            throw FoundContainer.unknownKind();
        });
    }

    @Override
    public String kind() {
        return "jms";
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
    }

    @Override
    Size actualSize() {
        return new Size(
                Internals.get(Integer.class, container, "concurrentConsumers"),
                Internals.get(Integer.class, container, "maxConcurrentConsumers"));
    }

    @Override
    public PoolStats stats() {
        return PoolStats.builder()
                .threadLimit(size().max())
                .poolSize(container.isRunning() ? consumers.get().size() : 0)
                .build();
    }

    @Override
    public Collection<Thread> threads() {
        return consumers.get().stream()
                .flatMap(consumer -> Fields.find(Thread.class, consumer, "currentReceiveThread").stream())
                .toList();
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return isIn(stack, "org.springframework.jms.listener.", "doExecuteListener");
    }

    @Override
    void requireAnySize() {
        JmsRules.requireSharedMessages(container);
        Internals.method(container, ADD_CONSUMER);
    }

    @Override
    void requireLiveResize() {
        JmsRules.requireCleanEnd(container);
    }

    @Override
    @Nullable
    Object executor() {
        return Internals.optional(Object.class, container, "taskExecutor").orElse(null);
    }

    /** A consumer submits its next task from its present one, so without a queue it needs a second thread. */
    @Override
    long threadsFor(int consumers, ConsumerThreads pool) {
        return pool.queues() ? consumers : 2L * consumers;
    }

    @Override
    List<String> notes(Size from, Size to) {
        if (to.max() > from.max()) {
            return List.of(PREFETCHED);
        } else if (to.max() < from.max() && from.max() > from.core()) {
            return List.of("Consumers that the container added under load may go on until they find no more messages.");
        }
        return to.max() < from.max() ? List.of("A consumer that ends first finishes its present message.") : List.of();
    }

    @Override
    void resize(Size to) {
        lock.lock();
        try {
            int present = container.getScheduledConsumerCount();
            // By itself it adds one only when a consumer takes a message, which a stuck one never does.
            boolean mayGrow =
                    container.isRunning() && to.max() > Math.max(present, container.getMaxConcurrentConsumers());
            int target = Math.max(to.core(), mayGrow ? present + 1 : 0);
            container.setConcurrentConsumers(to.core());
            container.setMaxConcurrentConsumers(to.max());
            for (int n = present; n < target && container.isActive(); n++) {
                ReflectionUtils.invokeMethod(Internals.method(container, ADD_CONSUMER), container);
            }
        } finally {
            lock.unlock();
        }
    }
}
