package dev.executors.boot.adapters.listeners;

import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.BlockingQueueConsumer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** RabbitMQ's simple container, in which each consumer has a thread. */
final class SimpleRabbitAdapter extends RabbitAdapter {
    private static final String MAX = "maxConcurrentConsumers";
    private static final String CONSUMERS = "consumers";

    private final SimpleMessageListenerContainer container;
    private final boolean hadMax;

    SimpleRabbitAdapter(String name, SimpleMessageListenerContainer container, ApplicationContext context) {
        super(name, container, context);
        this.container = container;
        hadMax = max().isPresent();
    }

    @Override
    public String kind() {
        return "rabbit-simple";
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
    }

    @Override
    Size actualSize() {
        int core = Internals.get(Integer.class, container, "concurrentConsumers");
        return new Size(core, max().orElse(core));
    }

    private Optional<Integer> max() {
        return Internals.optional(Integer.class, container, MAX);
    }

    @Override
    public PoolStats stats() {
        return PoolStats.builder()
                .threadLimit(size().max())
                .poolSize(container.getActiveConsumerCount())
                .build();
    }

    @Override
    public Collection<Thread> threads() {
        return Internals.list(Thread.class, container, "processorThreadsToInterrupt");
    }

    @Override
    boolean isConnected() {
        return container.isRunning() && !threads().isEmpty(); // a thread is listed once it has subscribed
    }

    @Override
    boolean isReady() {
        return true;
    }

    @Override
    Object executor() {
        return Internals.get(Object.class, container, "taskExecutor");
    }

    @Override
    void requireLiveResize() {
        super.requireLiveResize();
        Internals.typeOf(Set.class, container.getClass(), CONSUMERS);
        if (container.getAcknowledgeMode() != AcknowledgeMode.AUTO) {
            throw UnsafeResize.unless(
                    "Use the acknowledge-mode auto",
                    "with acknowledge-mode none it can lose messages that are on their way to a cancelled consumer");
        }
        if (Internals.get(Integer.class, container, "batchSize") > 1 && !container.isConsumerBatchEnabled()) {
            throw UnsafeResize.unless(
                    "Set batch-size to 1",
                    "it acknowledges in batches, and those of a cancelled consumer's last batch would be delivered again");
        }
        // Spring AMQP has this since 4.1.
        if (ClassUtils.hasMethod(container.getClass(), "setImmediateScaleDown", boolean.class)
                && Internals.get(Boolean.class, container, "immediateScaleDown")) {
            throw UnsafeResize.unless(
                    "Set immediateScaleDown to false", "a resize is not known to be safe with immediateScaleDown");
        }
    }

    @Override
    List<String> notes(Size from, Size to) {
        List<String> notes = super.notes(from, to);
        if (to.max() > to.core()) {
            notes.add("The container adds and removes consumers above the core size one at a time: by default, one"
                    + " more every 10 seconds under load, and one fewer every minute when idle.");
        }
        return notes;
    }

    @Override
    void resizeNow(Size to) {
        if (Internals.optional(Set.class, container, CONSUMERS).isPresent()) {
            List<BlockingQueueConsumer> ordered =
                    Internals.list(BlockingQueueConsumer.class, container, CONSUMERS).stream()
                            .sorted(activeLast(BlockingQueueConsumer::getConsumerTags))
                            .toList();
            Internals.set(container, CONSUMERS, new LinkedHashSet<>(ordered));
        }
        // The container cancels by the difference between two limits, so it needs one before it gets the new one.
        Size from = actualSize();
        container.setMaxConcurrentConsumers(Math.max(from.max(), to.max()));
        // It grows by itself only as messages are handled, so a higher limit starts one consumer above the core size.
        if (to.max() > from.max() && to.max() > to.core()) {
            container.setConcurrentConsumers(Math.max(from.core(), to.core()) + 1);
        }
        container.setConcurrentConsumers(to.core());
        container.setMaxConcurrentConsumers(to.max());
        // A limit that the application never set would refuse its own setConcurrentConsumers. No setter removes one.
        if (!hadMax && to.max() == to.core()) {
            Internals.set(container, MAX, null);
        }
    }
}
