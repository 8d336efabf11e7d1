package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.listener.ContainerProperties.AssignmentCommitOption;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import reactor.core.publisher.Mono;

class KafkaArrangementsTest extends Arrangements<ConcurrentMessageListenerContainer<?, ?>> {
    private static final int PARTITIONS = 3;

    private final Broker broker = Broker.shared();
    private final Map<String, Object> client = Map.of("bootstrap.servers", broker.address);
    private final KafkaProducer<String, String> producer =
            new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
    private final DefaultKafkaProducerFactory<String, String> transactional =
            new DefaultKafkaProducerFactory<>(client, new StringSerializer(), new StringSerializer());

    @Import({Seeker.class, Handlers.class})
    static class Listeners {
        private final Set<String> failed = ConcurrentHashMap.newKeySet();

        @Autowired
        Handled handled;

        @KafkaListener(id = "ordinary", topics = "ordinary")
        @KafkaListener(id = "pattern", topicPattern = "patter.")
        @KafkaListener(id = "filtered", topics = "filtered", filter = "keepAll")
        void record(String message) {
            handled.add(message);
        }

        @KafkaListener(id = "batch", topics = "batch", batch = "true")
        void batch(List<String> messages) {
            messages.forEach(handled::add);
        }

        @RetryableTopic(attempts = "2")
        @KafkaListener(id = "retrying", topics = "retrying")
        void retrying(String message) {
            if (message.endsWith("0") && failed.add(message)) {
                throw new IllegalStateException("not the first time");
            }
            handled.add(message);
        }

        @KafkaListener(id = "future", topics = "idle")
        @KafkaListener(id = "filtered-future", topics = "idle", filter = "keepAll", autoStartup = "false")
        CompletableFuture<Void> future(String message) {
            return new CompletableFuture<>();
        }

        @KafkaListener(id = "mono", topics = "idle")
        Mono<Void> mono(String message) {
            return Mono.never();
        }

        @Bean
        static RecordFilterStrategy<Integer, Integer> keepAll() {
            return record -> false;
        }
    }

    static class Seeker implements ConsumerSeekAware {
        @KafkaListener(id = "seeker", topics = "idle", autoStartup = "false")
        void record(String message) {}

        @Override
        public void onPartitionsAssigned(Map<TopicPartition, Long> partitions, ConsumerSeekCallback seeks) {
            seeks.seekToBeginning(partitions.keySet());
        }
    }

    @KafkaListener(id = "handlers", topics = "idle", autoStartup = "false")
    static class Handlers {
        @KafkaHandler
        void text(String message) {}

        @KafkaHandler
        CompletableFuture<Void> number(Integer message) {
            return new CompletableFuture<>();
        }
    }

    static class None {}

    KafkaArrangementsTest() {
        super("kafka");
    }

    @Override
    List<Case<ConcurrentMessageListenerContainer<?, ?>>> cases() {
        var limited = new SimpleAsyncTaskExecutor();
        limited.setConcurrencyLimit(8);
        var callerRuns = threads(8, 0);
        callerRuns.getThreadPoolExecutor().setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
        var cases = new ArrayList<>(List.of(
                accepted("ordinary", null),
                accepted("pattern", null),
                accepted("filtered", null),
                accepted("batch", null),
                accepted("retrying", null),
                accepted("ack-record", with(properties -> properties.setAckMode(AckMode.RECORD))),
                accepted("ack-time", with(properties -> properties.setAckMode(AckMode.TIME))),
                accepted("ack-count", with(properties -> {
                    properties.setAckMode(AckMode.COUNT);
                    properties.setAckCount(1000);
                })),
                accepted("ack-count-time", with(properties -> {
                    properties.setAckMode(AckMode.COUNT_TIME);
                    properties.setAckCount(1000);
                })),
                accepted("immediate", with(properties -> {
                    properties.setPauseImmediate(true);
                    properties.setStopImmediate(true);
                })),
                accepted("transactional", with(properties -> {
                    transactional.setTransactionIdPrefix("arrangements-");
                    properties.setKafkaAwareTransactionManager(new KafkaTransactionManager<>(transactional));
                })),
                accepted("pooled", on(threads(3, 10))),
                refused("future", "asynchronous", null),
                refused("filtered-future", "asynchronous", null),
                refused("mono", "asynchronous", null),
                refused("handlers", "asynchronous", null),
                refused("seeker", "ConsumerSeekAware", null),
                refused("async-acks", "asynchronous", stopped(properties -> {
                    properties.setAckMode(AckMode.MANUAL);
                    properties.setAsyncAcks(true);
                })),
                refused("manual", "acknowledges records itself", stopped(each -> each.setAckMode(AckMode.MANUAL))),
                refused("manual-now", "records itself", stopped(each -> each.setAckMode(AckMode.MANUAL_IMMEDIATE))),
                refused("auto-commit", "enable.auto.commit", setting("enable.auto.commit", true)),
                refused("static", "group.instance.id", setting("group.instance.id", "one")),
                refused("by-duration", "no committed offset", setting("auto.offset.reset", "by_duration:PT1S")),
                refused("async-commits", "syncCommits", stopped(properties -> properties.setSyncCommits(false))),
                refused("no-first-offset", "no committed offset", stopped(properties -> {
                    properties.getKafkaConsumerProperties().setProperty("auto.offset.reset", "latest");
                    properties.setAssignmentCommitOption(AssignmentCommitOption.NEVER);
                })),
                refused(
                        "rebalance",
                        "rebalance listener",
                        stopped(each -> each.setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {}))),
                refused("limited", "concurrency limit", stopped(each -> each.setListenerTaskExecutor(limited))),
                refused("caller-runs", "policy abort", stopped(each -> each.setListenerTaskExecutor(callerRuns))),
                refused(
                        "wrapped",
                        "TaskExecutorAdapter",
                        stopped(each -> each.setListenerTaskExecutor(new TaskExecutorAdapter(threads(1, 10)))))));
        // Boot 3's Kafka has this only as a preview, under which transactions hang.
        if (!SpringBootVersion.getVersion().startsWith("3.")) {
            cases.add(accepted("new-protocol", with(properties -> {
                properties.getKafkaConsumerProperties().put("group.protocol", "consumer");
                properties.getKafkaConsumerProperties().remove("heartbeat.interval.ms");
            })));
        }
        return cases;
    }

    private static Consumer<ConcurrentMessageListenerContainer<?, ?>> with(Consumer<ContainerProperties> change) {
        return container -> change.accept(container.getContainerProperties());
    }

    private static Consumer<ConcurrentMessageListenerContainer<?, ?>> on(AsyncTaskExecutor executor) {
        return with(properties -> properties.setListenerTaskExecutor(executor));
    }

    /** It is refused before it starts too, since the change could not be undone once it ran. */
    private static Consumer<ConcurrentMessageListenerContainer<?, ?>> stopped(Consumer<ContainerProperties> change) {
        return with(change).andThen(container -> container.setAutoStartup(false));
    }

    private static Consumer<ConcurrentMessageListenerContainer<?, ?>> setting(String key, Object value) {
        return stopped(properties -> properties.getKafkaConsumerProperties().put(key, value));
    }

    @BeforeAll
    void startAll() throws Exception {
        broker.createTopics(
                PARTITIONS,
                Stream.concat(Stream.of("idle"), acceptedCases().map(Case::id)).toArray(String[]::new));
        app = start(Listeners.class, cases());
    }

    @SuppressWarnings("unchecked")
    private ConfigurableApplicationContext start(
            Class<?> listeners, List<Case<ConcurrentMessageListenerContainer<?, ?>>> cases, String... settings) {
        var common = Stream.of(
                "spring.kafka.bootstrap-servers=" + broker.address,
                "spring.kafka.consumer.auto-offset-reset=earliest",
                "spring.kafka.consumer.max-poll-records=10",
                "spring.kafka.listener.observation-enabled=true");
        return start(
                listeners,
                cases,
                (Class<ConcurrentMessageListenerContainer<?, ?>>) (Class<?>) ConcurrentMessageListenerContainer.class,
                (context, id) -> {
                    var container = context.getBean(ConcurrentKafkaListenerContainerFactory.class)
                            .createContainer(listeners == None.class ? "idle" : id);
                    var made = (ConcurrentMessageListenerContainer<?, ?>) container;
                    made.getContainerProperties().setGroupId(id);
                    made.getContainerProperties().getKafkaConsumerProperties().put("heartbeat.interval.ms", "200");
                    made.setupMessageListener((MessageListener<?, String>) record -> handled.add(record.value()));
                    return made;
                },
                Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
    }

    @AfterAll
    @Override
    void stop() {
        super.stop();
        producer.close();
        transactional.destroy();
    }

    @Override
    void publish(String id, int number, String message) {
        producer.send(new ProducerRecord<>(id, number % PARTITIONS, null, message));
    }

    @Override
    void afterResizes(String id) {
        if (id.equals("ordinary")) {
            assertOnBootsThreads(id);
        }
    }

    @Test
    void anAsynchronousListenerStartsWithAConfiguredSizeAndRefusesAReloadedOne(@TempDir Path directory)
            throws Exception {
        Path file = Files.writeString(directory.resolve("pools.yml"), "executors.adopted.kafka-late.core-size: 2");
        var late = accepted("late", with(properties -> {
            properties.setAckMode(AckMode.MANUAL);
            properties.setAsyncAcks(true);
        }));
        try (var other =
                start(None.class, List.of(late), "executors.watch.file=" + file, "executors.watch.interval=100ms")) {
            var container = other.getBean(ConcurrentMessageListenerContainer.class);
            List<?> consumers = container.getContainers();
            assertThat(consumers).hasSize(2);

            Files.writeString(file, "executors.adopted.kafka-late.core-size: 3");

            soon().untilAsserted(() -> assertThat(other.getBean(DefaultPoolRegistry.class)
                            .reloadStatus()
                            .toString())
                    .contains("executors.adopted.kafka-late.core-size", "asynchronous"));
            assertThat(container.getConcurrency()).isEqualTo(2);
            assertThat(container.getContainers()).isEqualTo(consumers);
        }
    }

    @Test
    void listenersThatShareAPoolLeaveEachOtherTheirThreadsAndTheWayBack() {
        var shared = on(threads(5, 10));
        var cases = List.of(accepted("first", shared), accepted("second", shared));
        try (var other = start(None.class, cases, "executors.adopted.kafka-first.core-size=3")) {
            assertRefused(pool(other, "second"), 3, "more threads than the 2");
            pool(other, "first").change(Map.of("coreSize", 1, "revertAfter", "1h"), null);
            soon().until(() -> pool(other, "first").stats().poolSize() == 1);
            assertRefused(pool(other, "second"), 3, "Grow that executor to 6 threads");
            pool(other, "second").change(Map.of("coreSize", 2), null);

            pool(other, "first").reset(Map.of(), null);

            soon().until(() -> pool(other, "first").stats().poolSize() == 3);
            soon().until(() -> pool(other, "second").stats().poolSize() == 2);
        }
    }
}
