package dev.executors.boot.adapters.listeners;

import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.boot.internal.Fields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/** A Kafka listener container. A concurrent one is resized by a restart; a plain one has one consumer for good. */
final class KafkaAdapter extends ListenerAdapter {
    private final MessageListenerContainer container;
    private final Supplier<List<KafkaChild>> children;

    private KafkaAdapter(String name, MessageListenerContainer container) {
        super(name, container);
        this.container = container;
        if (container instanceof ConcurrentMessageListenerContainer<?, ?> parent) {
            children = Internals.withoutWaiting(
                    Internals.get(Lock.class, parent, "lifecycleLock"), () -> KafkaChild.allOf(parent));
        } else if (container instanceof KafkaMessageListenerContainer<?, ?> only) {
            children = () -> List.of(new KafkaChild(only));
        } else {
            throw FoundContainer.unknownKind();
        }
    }

    static List<FoundContainer> find(ListableBeanFactory beans) {
        List<FoundContainer> found = new ArrayList<>();
        beans.getBeansOfType(MessageListenerContainer.class, false, false)
                .forEach((id, container) -> found.add(found(id, container)));
        for (var registry : beans.getBeansOfType(KafkaListenerEndpointRegistry.class, false, false)
                .values()) {
            registry.getListenerContainers().forEach(each -> found.add(found(each.getListenerId(), each)));
        }
        return found;
    }

    private static FoundContainer found(String id, MessageListenerContainer container) {
        Object listener = container instanceof AbstractMessageListenerContainer<?, ?> known
                ? KafkaRules.innermost(known.getContainerProperties())
                : null;
        Object handler = Fields.find(Object.class, listener, "handlerMethod").orElse(null);
        return new FoundContainer("kafka", id, container, handler, name -> new KafkaAdapter(name, container));
    }

    @Override
    public String kind() {
        return "kafka";
    }

    @Override
    public Set<Setting> changeable() {
        return container instanceof ConcurrentMessageListenerContainer ? Set.of(Setting.CORE_SIZE) : Set.of();
    }

    @Override
    Size actualSize() {
        int size = container instanceof ConcurrentMessageListenerContainer<?, ?> parent ? parent.getConcurrency() : 1;
        return new Size(size, size);
    }

    @Override
    public PoolStats stats() {
        PoolStats.Builder stats = PoolStats.builder().threadLimit(size().max()).poolSize((int)
                running().count());
        // A paused consumer does not fetch, so what it knows is out of date.
        if (!container.isPauseRequested()) {
            running()
                    .flatMap(child -> child.lags().stream())
                    .reduce(Double::sum)
                    // A consumer that is busy does not see what arrives, so its lag is a lower bound, and 0 says
                    // nothing.
                    .filter(lag -> lag > 0 || running().allMatch(KafkaChild::isPolling))
                    .ifPresent(lag -> stats.queueSize(lag.intValue()));
        }
        return stats.build();
    }

    @Override
    public Collection<Thread> threads() {
        return running().flatMap(child -> child.thread().stream()).toList();
    }

    @Override
    public boolean isBusy(List<StackTraceElement> stack) {
        return isIn(stack, "org.springframework.kafka.listener.", "invokeListener");
    }

    private Stream<KafkaChild> running() {
        return children.get().stream().filter(child -> child.container().isRunning());
    }

    @Override
    void requireAnySize() {
        KafkaRestart.requireFields(container);
        KafkaChild.requireFields();
    }

    @Override
    void requireLiveResize() {
        KafkaRules.requireRestartable(container);
        running().forEach(KafkaChild::isOverdue); // throws if the values make no sense
    }

    @Override
    @Nullable
    Object executor() {
        return KafkaStart.executorOf(container.getContainerProperties());
    }

    @Override
    int threadsHeld() {
        return Math.max(size().max(), children.get().size());
    }

    @Override
    List<String> notes(Size from, Size to) {
        List<String> notes = new ArrayList<>();
        notes.add(("This restarts the listener's consumers and rebalances the group '%s', as undoing it does."
                        + " It acts once each consumer has finished the records that it has polled."
                        + " One that is stuck keeps the others paused until its max.poll.interval.ms is over,"
                        + " or this change is undone.")
                .formatted(container.getGroupId()));
        if (container.isPauseRequested()) {
            notes.add("The container is paused, and stays paused.");
        }
        Map<String, Integer> partitions = new TreeMap<>();
        running().forEach(child -> partitions.putAll(child.partitionsByTopic()));
        partitions.values().removeIf(count -> count >= to.core());
        partitions.forEach((topic, count) -> notes.add(
                "%d consumers exceed the partitions of topic '%s', which has %d, so at least %d will get none of it."
                        .formatted(to.core(), topic, count, to.core() - count)));
        int held = running().mapToInt(child -> child.assigned().size()).sum();
        if (partitions.isEmpty() && to.core() > held) {
            notes.add(
                    ("%d consumers exceed the partitions that this instance holds now, which are %d. The rest are idle"
                                    + " unless the group gives them partitions of other instances.")
                            .formatted(to.core(), held));
        }
        return notes;
    }

    @Override
    void resize(Size to) throws InterruptedException {
        if (container instanceof ConcurrentMessageListenerContainer<?, ?> parent) {
            new KafkaRestart(parent, () -> size().core()).run();
        }
    }
}
