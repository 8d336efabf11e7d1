package dev.executors.boot.adapters.listeners;

import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_INSTANCE_ID_CONFIG;

import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.ContainerProperties.AssignmentCommitOption;
import org.springframework.kafka.listener.DelegatingMessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.listener.adapter.AsyncRepliesAware;
import org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter;

/**
 * The Kafka listeners whose consumers can be replaced: an idle consumer commits all that it has handed out, and the next
 * one begins just there.
 */
final class KafkaRules {
    private static final Set<AckMode> COMMITTED_BY_CONTAINER =
            Set.of(AckMode.BATCH, AckMode.RECORD, AckMode.TIME, AckMode.COUNT, AckMode.COUNT_TIME);

    private KafkaRules() {}

    /** @throws UnsafeResize for any other listener */
    static void requireRestartable(MessageListenerContainer container) {
        if (container.getClass() != ConcurrentMessageListenerContainer.class) {
            throw UnsafeResize.unknown("container", container, "Use ConcurrentMessageListenerContainer itself");
        }
        ContainerProperties properties = container.getContainerProperties();
        Map<Object, Object> consumer = consumerSettings(container);
        requireCommits(properties, consumer);
        requireSamePositions(properties, consumer);
        if (consumer.get(GROUP_INSTANCE_ID_CONFIG) != null) {
            throw UnsafeResize.unless(
                    "Remove group.instance.id",
                    "a consumer with a group.instance.id keeps its partitions after it has ended, and nobody reads them");
        }
    }

    /** The listener inside those that filter, convert or retry. */
    static @Nullable Object innermost(ContainerProperties properties) {
        Object listener = properties.getMessageListener();
        while (listener instanceof DelegatingMessageListener<?> delegating) {
            listener = delegating.getDelegate();
        }
        return listener;
    }

    private static void requireCommits(ContainerProperties properties, Map<Object, Object> consumer) {
        if (properties.isAsyncAcks()
                || (innermost(properties) instanceof AsyncRepliesAware listener && listener.isAsyncReplies())) {
            throw UnsafeResize.unless(
                    "Finish each record before the listener returns",
                    "it is asynchronous, and a restart would deliver the records that are under way again");
        }
        if (!COMMITTED_BY_CONTAINER.contains(properties.getAckMode())) {
            throw UnsafeResize.unless(
                    "Use the ack-mode batch or record",
                    "it acknowledges records itself, and a restart would deliver those that it has not again");
        }
        if (!is(consumer.getOrDefault(ENABLE_AUTO_COMMIT_CONFIG, false), "false")) {
            throw UnsafeResize.unless(
                    "Set enable.auto.commit to false", "with enable.auto.commit a restart can skip or repeat records");
        }
        if (!properties.isSyncCommits()) {
            throw UnsafeResize.unless(
                    "Set syncCommits to true", "nobody waits for its commits, so a restart can repeat records");
        }
    }

    private static void requireSamePositions(ContainerProperties properties, Map<Object, Object> consumer) {
        // Such consumers seek when they start, and commit no offset for a partition until it has had a record.
        if (properties.getTopicPartitions() != null) {
            throw UnsafeResize.unless(
                    "Subscribe to topics", "it names its partitions itself, so a restart can skip or repeat records");
        }
        Object reset = consumer.getOrDefault(AUTO_OFFSET_RESET_CONFIG, "latest");
        boolean commitsFirstOffset =
                reset.equals("latest") && properties.getAssignmentCommitOption() != AssignmentCommitOption.NEVER;
        if (!commitsFirstOffset && !is(reset, "earliest")) {
            throw UnsafeResize.unless(
                    "Set auto.offset.reset to earliest, or to latest with the default assignmentCommitOption",
                    "a restart can skip records of a partition that has no committed offset");
        }
        if (maySeek(innermost(properties))) {
            throw UnsafeResize.unless(
                    "Do without ConsumerSeekAware",
                    "it may seek when it gets partitions, and so skip or repeat records");
        }
        Object onRebalance = properties.getConsumerRebalanceListener();
        // The container's own one only logs.
        if (onRebalance != null && onRebalance.getClass().getNestHost() != AbstractMessageListenerContainer.class) {
            throw UnsafeResize.unless(
                    "Do without that listener", "its rebalance listener may seek, and so skip or repeat records");
        }
    }

    /** The adapter of an annotated method always is aware of seeks, and passes the calls on if its bean is. */
    private static boolean maySeek(@Nullable Object listener) {
        Object target = listener == null ? null : AopProxyUtils.getSingletonTarget(listener);
        if (target != null) {
            return maySeek(target);
        }
        Object code = listener instanceof MessagingMessageListenerAdapter<?, ?>
                ? Internals.optional(Object.class, listener, "bean").orElse(null)
                : listener;
        return code instanceof ConsumerSeekAware;
    }

    /** The factory's settings, beneath the container's. */
    private static Map<Object, Object> consumerSettings(MessageListenerContainer container) {
        ConsumerFactory<?, ?> factory = Internals.get(ConsumerFactory.class, container, "consumerFactory");
        Map<Object, Object> settings = new HashMap<>(factory.getConfigurationProperties());
        Properties own = container.getContainerProperties().getKafkaConsumerProperties();
        own.stringPropertyNames().forEach(name -> settings.put(name, own.getProperty(name)));
        own.forEach(settings::put);
        return settings;
    }

    private static boolean is(Object value, String expected) {
        return value.toString().strip().equalsIgnoreCase(expected);
    }
}
