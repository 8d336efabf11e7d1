package dev.executors.boot.adapters.listeners;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/**
 * The start that ends a restart. It changes two properties of the container until it is closed, and needs its lock.
 *
 * <p>The check for missing topics is off. It fails while the brokers are down, and would leave the container stopped.
 *
 * <p>The container forgets a consumer that its executor rejects, and only a consumer's own task closes it. So that task
 * gets a thread here, and is stopped before it can poll.
 */
final class KafkaStart implements AutoCloseable {
    private final ConcurrentMessageListenerContainer<?, ?> parent;
    private final ContainerProperties properties;
    private final boolean checksTopics;
    private final @Nullable AsyncTaskExecutor executor;

    /** By the index of the consumer. */
    private final Map<Integer, RuntimeException> rejections = new LinkedHashMap<>();

    KafkaStart(ConcurrentMessageListenerContainer<?, ?> parent) {
        this.parent = parent;
        properties = parent.getContainerProperties();
        checksTopics = properties.isMissingTopicsFatal();
        executor = properties.getListenerTaskExecutor();
        properties.setMissingTopicsFatal(false);
        if (executor != null) {
            properties.setListenerTaskExecutor(new Guard(executor));
        }
    }

    /** The application's executor, also during a start. */
    static @Nullable AsyncTaskExecutor executorOf(ContainerProperties properties) {
        AsyncTaskExecutor executor = properties.getListenerTaskExecutor();
        return executor instanceof Guard guard ? guard.target : executor;
    }

    /** Throws the first rejection, if there is one. */
    void run() {
        try {
            parent.start();
        } finally {
            rejections
                    .keySet()
                    .forEach(index -> parent.getContainers().get(index).stop(() -> {}));
        }
        if (!rejections.isEmpty()) {
            throw rejections.values().iterator().next();
        }
    }

    @Override
    public void close() {
        properties.setMissingTopicsFatal(checksTopics);
        if (executor != null) {
            properties.setListenerTaskExecutor(executor);
        }
    }

    private final class Guard implements AsyncTaskExecutor {
        private final AsyncTaskExecutor target;
        private final Thread starter = Thread.currentThread();

        Guard(AsyncTaskExecutor target) {
            this.target = target;
        }

        @Override
        public void execute(Runnable task) {
            target.execute(task);
        }

        @Override
        public CompletableFuture<Void> submitCompletable(Runnable consumer) {
            try {
                return target.submitCompletable(consumer);
            } catch (RuntimeException rejected) {
                // The consumers keep this executor, and the application may start one of them again.
                if (!Thread.currentThread().equals(starter)) {
                    throw rejected;
                }
                CompletableFuture<Void> closed =
                        new SimpleAsyncTaskExecutor(starter.getName() + "-close-").submitCompletable(consumer);
                rejections.put(parent.getContainers().size(), rejected);
                return closed;
            }
        }
    }
}
