package dev.executors.boot.adapters.listeners;

import com.rabbitmq.client.Channel;
import dev.executors.internal.BackgroundThreads;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.connection.Connection;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * Tells a container's queues from streams, of which each consumer gets every message.
 *
 * <p>AMQP does not tell the type, and the application's declaration may have failed or never been sent. But the broker
 * counts no consumer of a stream, so a queue for which it counts one is no stream.
 */
final class RabbitQueues {
    private static final long ANSWER_SECONDS = 2;

    private final String name;
    private final AbstractMessageListenerContainer container;
    private final List<Queue> declared;
    private final BooleanSupplier connected;
    private final Set<String> shared = ConcurrentHashMap.newKeySet();

    // Guarded by this. It gives the queues for which the broker counts no consumer.
    private CompletableFuture<Set<String>> question = CompletableFuture.completedFuture(Set.of());

    /** @param connected whether the container consumes from its queues just now */
    RabbitQueues(
            String name,
            AbstractMessageListenerContainer container,
            ListableBeanFactory beans,
            BooleanSupplier connected) {
        this.name = name;
        this.container = container;
        this.declared = declaredIn(beans).toList();
        this.connected = connected;
    }

    /**
     * Whether none is a stream. It is false while that cannot be told: the container is stopped, or the broker is away.
     *
     * @throws UnsafeResize if one is a stream
     */
    boolean areShared() {
        if (!unknown().isEmpty() && connected.getAsBoolean()) {
            Set<String> uncounted = askBroker();
            if (!uncounted.isEmpty() && connected.getAsBoolean()) {
                throw new UnsafeResize(
                        "the broker counts no consumer of " + uncounted + ", which marks a stream",
                        "Each consumer of a stream gets every message. If it is none, try again once the listener"
                                + " has subscribed anew.");
            }
        }
        return unknown().isEmpty();
    }

    static UnsafeResize stream(String evidence) {
        return new UnsafeResize(
                evidence + ", and each consumer of a stream gets every message",
                "Use a classic or quorum queue, or a super stream.");
    }

    /**
     * The queues whose type is not known yet.
     *
     * @throws UnsafeResize if the application declares one whose consumers would not share its messages
     */
    List<String> unknown() {
        Set<String> names = new HashSet<>(List.of(container.getQueueNames()));
        for (Queue queue : declared.stream()
                .filter(each -> names.contains(each.getActualName()))
                .toList()) {
            Map<String, ?> arguments = Objects.requireNonNullElse(queue.getArguments(), Map.of());
            if ("stream".equals(String.valueOf(arguments.get("x-queue-type")))) {
                throw stream("its queue '" + queue.getActualName() + "' is a stream");
            } else if (Boolean.parseBoolean(String.valueOf(arguments.get("x-single-active-consumer")))) {
                throw new UnsafeResize(
                        "its queue '" + queue.getActualName() + "' serves a single active consumer",
                        "Spread the messages over more queues.");
            }
        }
        return names.stream().filter(queue -> !shared.contains(queue)).toList();
    }

    private static Stream<Queue> declaredIn(ListableBeanFactory beans) {
        return Stream.concat(
                beans.getBeansOfType(Queue.class, false, false).values().stream(),
                beans.getBeansOfType(Declarables.class, false, false).values().stream()
                        .flatMap(all -> all.getDeclarablesByType(Queue.class).stream()));
    }

    /** A broker that hangs holds one thread, and holds up no request for long. */
    private Set<String> askBroker() {
        CompletableFuture<Set<String>> answer;
        synchronized (this) {
            if (question.isDone()) {
                List<String> queues = unknown();
                question = CompletableFuture.supplyAsync(
                        () -> uncounted(queues),
                        task -> BackgroundThreads.once("executors-queues-" + name, task)
                                .withCallersClassLoader()
                                .runNowOrHere());
            }
            answer = question.copy();
        }
        return answer.completeOnTimeout(Set.of(), ANSWER_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private Set<String> uncounted(List<String> queues) {
        Set<String> uncounted = new HashSet<>();
        try (Connection connection = container.getConnectionFactory().createConnection();
                Channel channel = connection.createChannel(false)) {
            for (String queue : queues) {
                (channel.consumerCount(queue) > 0 ? shared : uncounted).add(queue);
            }
        } catch (IOException | TimeoutException | RuntimeException e) {
            ListenerAdapter.log.debug("The broker did not tell the consumers of " + queues, e);
        }
        return uncounted;
    }
}
