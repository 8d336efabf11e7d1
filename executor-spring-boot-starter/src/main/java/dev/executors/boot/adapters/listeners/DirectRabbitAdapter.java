package dev.executors.boot.adapters.listeners;

import com.rabbitmq.client.DefaultConsumer;
import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.context.ApplicationContext;
import org.springframework.util.MultiValueMap;

/** RabbitMQ's direct container. Its size is for each queue, and its consumers borrow the connection's threads. */
final class DirectRabbitAdapter extends RabbitAdapter {
    /** For each thread of a connection, the mark of the container whose message it took last. */
    private static final Map<Thread, Object> BORROWERS = Collections.synchronizedMap(new WeakHashMap<>());

    private final DirectMessageListenerContainer container;
    private final MultiValueMap<?, ?> byQueue;
    private final Object mark = new Object();

    DirectRabbitAdapter(String name, DirectMessageListenerContainer container, ApplicationContext context) {
        super(name, container, context);
        this.container = container;
        byQueue = Internals.get(MultiValueMap.class, container, "consumersByQueue");
        onEachMessage(message -> BORROWERS.put(Thread.currentThread(), mark));
    }

    @Override
    public String kind() {
        return "rabbit-direct";
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE);
    }

    @Override
    Size actualSize() {
        int size = Internals.get(Integer.class, container, "consumersPerQueue");
        return new Size(size, size);
    }

    @Override
    public PoolStats stats() {
        return PoolStats.builder()
                .threadLimit(size().max() * Math.max(1, container.getQueueNames().length))
                .poolSize(consumers())
                .build();
    }

    private int consumers() {
        return Internals.get(List.class, container, "consumers").size();
    }

    private boolean lacksConsumers() {
        long queues = Arrays.stream(container.getQueueNames()).distinct().count();
        return container.isRunning() && consumers() < queues * actualSize().core();
    }

    @Override
    boolean isConnected() {
        return container.isRunning() && !lacksConsumers();
    }

    /** It uses its executor only to start. */
    @Override
    @Nullable
    Object executor() {
        return null;
    }

    @Override
    public Collection<Thread> threads() {
        List<Thread> threads = new ArrayList<>();
        BORROWERS.forEach((thread, borrower) -> {
            if (borrower.equals(mark) && thread.isAlive()) {
                threads.add(thread);
            }
        });
        return threads;
    }

    @Override
    List<String> notes(Size from, Size to) {
        List<String> notes = super.notes(from, to);
        if (lacksConsumers()) {
            notes.add("Some consumers are not connected, as the broker or a queue is away. This acts once they are.");
        }
        int queues = container.getQueueNames().length;
        if (queues > 1) {
            notes.add("The size is for each of %d queues, which makes %d consumers."
                    .formatted(queues, queues * to.core()));
        }
        if (to.core() > from.core()) {
            notes.add(("No more consumers run at once than the connection has threads. That is %d here, one for each"
                            + " processor, unless its factory was given an executor.")
                    .formatted(Runtime.getRuntime().availableProcessors()));
        }
        return notes;
    }

    /**
     * Without the broker, the container would refuse the size, and Spring AMQP 3 would also forget to reconnect the
     * consumers that it had. Without a queue, that version would try again and again with no pause.
     */
    @Override
    boolean isReady() {
        return !lacksConsumers();
    }

    @Override
    void resizeNow(Size to) {
        for (List<?> consumers : byQueue.values()) {
            consumers.sort(
                    activeLast((Object each) -> Collections.singleton(((DefaultConsumer) each).getConsumerTag())));
        }
        container.setConsumersPerQueue(to.core());
    }
}
