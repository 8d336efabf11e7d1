package dev.executors.boot.adapters.listeners;

import dev.executors.boot.internal.Fields;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/** What one Kafka consumer knows already. Nothing here asks the broker, or waits for the consumer. */
record KafkaChild(KafkaMessageListenerContainer<?, ?> container) {
    private static final String CONSUMER = "listenerConsumer";
    private static final String LAST_POLL = "lastPoll";
    private static final String POLL_INTERVAL = "maxPollInterval";
    private static final String PAUSED = "pauseRequestedPartitions";

    /** @throws UnsafeResize if a field that a restart reads is not there */
    static void requireFields() {
        Class<?> consumer = Internals.typeOf(Runnable.class, KafkaMessageListenerContainer.class, CONSUMER);
        Internals.typeOf(long.class, consumer, LAST_POLL);
        Internals.typeOf(long.class, consumer, POLL_INTERVAL);
        Internals.typeOf(Collection.class, KafkaMessageListenerContainer.class, PAUSED);
    }

    /** Takes the parent's lock. */
    static List<KafkaChild> allOf(ConcurrentMessageListenerContainer<?, ?> parent) {
        return parent.getContainers().stream().map(KafkaChild::new).toList();
    }

    Optional<Thread> thread() {
        return Fields.find(Thread.class, container, CONSUMER, "consumerThread");
    }

    Collection<TopicPartition> assigned() {
        return Objects.requireNonNullElse(container.getAssignedPartitions(), List.of());
    }

    List<TopicPartition> pausedPartitions() {
        return Internals.list(TopicPartition.class, container, PAUSED);
    }

    /** For each partition that it has fetched from, the records that it had not polled yet at its last poll. */
    Collection<Double> lags() {
        // Kafka 4 lists a topic that has dots twice, once with underscores in their place.
        Map<String, Double> byPartition = new HashMap<>();
        metrics("records-lag").forEach(lag -> {
            Map<String, String> tags = lag.getKey().tags();
            byPartition.put((tags.get("topic") + "/" + tags.get("partition")).replace('.', '_'), lag.getValue());
        });
        return byPartition.values();
    }

    private Stream<Map.Entry<MetricName, Double>> metrics(String name) {
        return container.metrics().values().stream()
                .<Metric>flatMap(metrics -> metrics.values().stream())
                .filter(metric -> metric.metricName().name().equals(name))
                .flatMap(metric -> metric.metricValue() instanceof Double value && !value.isNaN()
                        ? Stream.of(Map.entry(metric.metricName(), value))
                        : Stream.empty());
    }

    /** All the partitions of its topics, whoever holds them. It is empty if the consumer is behind a proxy. */
    Map<String, Integer> partitionsByTopic() {
        Map<String, Integer> counts = new HashMap<>();
        Fields.find(Metadata.class, container, CONSUMER, "consumer", "delegate", "metadata")
                .map(Metadata::fetch)
                .ifPresent(cluster -> assigned().stream()
                        .map(TopicPartition::topic)
                        .filter(cluster.topics()::contains)
                        .forEach(topic -> counts.put(topic, cluster.partitionCountForTopic(topic))));
        return counts;
    }

    /** Whether it waits for records, or did so within the last second. */
    boolean isPolling() {
        return Fields.find(Long.class, container, CONSUMER, LAST_POLL)
                        .filter(lastPoll -> System.currentTimeMillis() - lastPoll < 1000)
                        .isPresent()
                || Fields.find(AtomicBoolean.class, container, CONSUMER, "polling")
                        .filter(AtomicBoolean::get)
                        .isPresent();
    }

    /** Whether it was asked to pause, and has no more records to hand to the listener. */
    boolean isDrained() {
        return !container.isRunning()
                || container.isContainerPaused()
                || assigned().isEmpty();
    }

    /** Whether it runs, and has yet to complete its first join of the group. */
    boolean isJoining() {
        return container.isRunning() && metrics("rebalance-total").noneMatch(total -> total.getValue() > 0);
    }

    /** Whether it has not polled for so long that it has left the group. Kafka decides that by the wall clock too. */
    boolean isOverdue() {
        return System.currentTimeMillis() - positive(LAST_POLL) > positive(POLL_INTERVAL);
    }

    private long positive(String field) {
        Object consumer = Internals.get(Object.class, container, CONSUMER);
        long value = Internals.get(Long.class, consumer, field);
        if (value <= 0) {
            throw Internals.unexpected(consumer.getClass(), field);
        }
        return value;
    }
}
