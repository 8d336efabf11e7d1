package dev.executors.boot.adapters.listeners;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/** What one Kafka consumer knows already. Nothing here asks the broker, or waits for the consumer. */
record KafkaChild(KafkaMessageListenerContainer<?, ?> container) {
    private static final String CONSUMER = "listenerConsumer";

    /** Takes the parent's lock. */
    static List<KafkaChild> allOf(ConcurrentMessageListenerContainer<?, ?> parent) {
        return parent.getContainers().stream().map(KafkaChild::new).toList();
    }

    Optional<Thread> thread() {
        return Internals.find(Thread.class, container, CONSUMER, "consumerThread");
    }

    Collection<TopicPartition> assigned() {
        return Objects.requireNonNullElse(container.getAssignedPartitions(), List.of());
    }

    /** For each partition that it has fetched from, the records that it had not polled yet at its last poll. */
    Collection<Double> lags() {
        // Kafka 4 lists a topic that has dots twice, once with underscores in their place.
        Map<String, Double> byPartition = new HashMap<>();
        container
                .metrics()
                .values()
                .forEach(metrics -> metrics.forEach((name, metric) -> {
                    if (name.name().equals("records-lag")
                            && metric.metricValue() instanceof Double lag
                            && !lag.isNaN()) {
                        String partition =
                                name.tags().get("topic") + "/" + name.tags().get("partition");
                        byPartition.put(partition.replace('.', '_'), lag);
                    }
                }));
        return byPartition.values();
    }

    /** All the partitions of its topics, whoever holds them. It is empty if the consumer is behind a proxy. */
    Map<String, Integer> partitionsByTopic() {
        Map<String, Integer> counts = new HashMap<>();
        Internals.find(Metadata.class, container, CONSUMER, "consumer", "delegate", "metadata")
                .map(Metadata::fetch)
                .ifPresent(cluster -> assigned().stream()
                        .map(TopicPartition::topic)
                        .filter(cluster.topics()::contains)
                        .forEach(topic -> counts.put(topic, cluster.partitionCountForTopic(topic))));
        return counts;
    }

    /** Whether it waits for records, or did so within the last second. */
    boolean isPolling() {
        return millisSincePoll() < 1000
                || Internals.find(AtomicBoolean.class, container, CONSUMER, "polling")
                        .filter(AtomicBoolean::get)
                        .isPresent();
    }

    /** Whether it was asked to pause, and has no more records to hand to the listener. */
    boolean isDrained() {
        return !container.isRunning()
                || container.isContainerPaused()
                || assigned().isEmpty();
    }

    /** Whether it has not polled for so long that the group has gone on without it. */
    boolean isOverdue() {
        return millisSincePoll()
                > Internals.find(Long.class, container, CONSUMER, "maxPollInterval")
                        .orElse(0L);
    }

    private long millisSincePoll() {
        return System.currentTimeMillis()
                - Internals.find(Long.class, container, CONSUMER, "lastPoll").orElse(0L);
    }
}
