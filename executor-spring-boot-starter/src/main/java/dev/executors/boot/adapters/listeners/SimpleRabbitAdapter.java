package dev.executors.boot.adapters.listeners;

import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;

/** RabbitMQ's simple container, in which each consumer has a thread. */
final class SimpleRabbitAdapter extends RabbitAdapter {
    private static final String MAX = "maxConcurrentConsumers";

    private final SimpleMessageListenerContainer container;
    private final boolean hadMax;

    SimpleRabbitAdapter(String name, SimpleMessageListenerContainer container) {
        super(name, container);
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
        return Internals.find(Integer.class, container, MAX);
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
    void check(Size from, Size to) {
        super.check(from, to);
        // Growth is refused too, as it could not be undone.
        if (container.getAcknowledgeMode().isAutoAck() && container.isRunning()) {
            throw refusal(
                    to,
                    "can lose messages: with acknowledge-mode none, those on their way to a cancelled consumer are gone",
                    "Use another acknowledge-mode, or change the concurrency in the configuration and restart.");
        }
        requireThreads(Internals.get(Object.class, container, "taskExecutor"), from, to);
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
    void resize(Size to) {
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
            Internals.clear(container, MAX);
        }
    }
}
