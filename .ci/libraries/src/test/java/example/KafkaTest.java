package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedPool;
import dev.executors.boot.PoolRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListenerContainer;

@Timeout(60)
@Execution(ExecutionMode.CONCURRENT)
class KafkaTest {
    private static final int PARTITIONS = 6;

    private static Broker broker;
    private static Admin admin;
    private static KafkaProducer<String, String> producer;

    private final String topic = UUID.randomUUID().toString();
    private final Listener listener = new Listener();
    private int sent;

    static class Recipe {
        // The page shows from here
        @Bean
        ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> onThePool(
                AsyncTaskExecutor consumers) {
            return container -> container.getContainerProperties().setListenerTaskExecutor(consumers);
        }
        // to here.
    }

    static class Listener {
        final Queue<Integer> received = new ConcurrentLinkedQueue<>();
        final Set<String> threads = ConcurrentHashMap.newKeySet();
        final CountDownLatch entered = new CountDownLatch(1);
        volatile CountDownLatch gate = new CountDownLatch(0);

        @KafkaListener(id = "listener", topics = "${topic}", groupId = "${topic}")
        void receive(String message) throws InterruptedException {
            entered.countDown();
            gate.await();
            threads.add(Apps.thread());
            received.add(Integer.valueOf(message));
        }
    }

    @BeforeAll
    static void connect() {
        broker = Broker.shared();
        Map<String, Object> client = Map.of("bootstrap.servers", broker.address);
        admin = Admin.create(client);
        producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
    }

    @AfterAll
    static void disconnect() {
        producer.close();
        admin.close();
    }

    @BeforeEach
    void createTopic() throws Exception {
        broker.createTopics(PARTITIONS, topic);
    }

    @Test
    void everyMessageIsConsumedOnThePoolThroughResizesAndAStop() throws Exception {
        ManagedPool pool;
        try (var app = start()) {
            pool = pool(app);
            var container = container(app);
            consumeOn(container, 2);

            pool.reconfigure(settings -> settings.coreSize(1).maxSize(1));
            consumeOn(container, 2);

            pool.reconfigure(settings -> settings.coreSize(6).maxSize(12));
            consumeOn(container, 2);

            container.stop();
            container.setConcurrency(6);
            container.start();
            consumeOn(container, 6);
            assertThat(pool.stats().activeCount()).isEqualTo(6);
        }
        assertThat(listener.received).containsExactlyInAnyOrderElementsOf(everythingSent());
        assertThat(committed()).isEqualTo(sent);
        assertThat(pool.isTerminated()).isTrue();
        assertThat(pool.stats().completedTaskCount()).isEqualTo(2 + 6);
        assertThat(pool.stats().failedTaskCount()).isZero();
    }

    @Test
    void theListenerIsResizedWithinThePoolsThreads() {
        try (var app = start()) {
            var resizable =
                    app.getBean(PoolRegistry.class).find("kafka-listener").orElseThrow();
            consumeOn(container(app), 2);
            Arrangements.assertRefused(resizable, 6, "more threads than the 4");
            pool(app).reconfigure(settings -> settings.maxSize(6).paused(true));
            Arrangements.assertRefused(resizable, 6, "paused");
            pool(app).reconfigure(settings -> settings.paused(false));

            resizable.change(Map.of("coreSize", 6), null);

            consumeOn(container(app), 6);
        }
        assertThat(listener.received).containsExactlyInAnyOrderElementsOf(everythingSent());
    }

    @Test
    void tooFewThreadsStopTheStart() {
        assertThatThrownBy(() ->
                        start("spring.kafka.listener.concurrency=5", "executors.pools.consumers.shutdown-timeout=1s"))
                .hasStackTraceContaining(TaskRejectedException.class.getName());
    }

    @Test
    void withAQueueAConsumerWaitsUntilThePoolGrows() {
        try (var app = start(
                "executors.pools.consumers.core-size=1",
                "executors.pools.consumers.queue-capacity=10",
                "spring.kafka.listener.auto-startup=false")) {
            var container = container(app);
            container.getContainerProperties().setConsumerStartTimeout(Duration.ofMillis(200));
            container.start();
            consumeOn(container, 1);
            assertThat(container.getContainers()).hasSize(2).allMatch(child -> child.isRunning());
            assertThat(pool(app).stats().queueSize()).isEqualTo(1);

            pool(app).reconfigure(settings -> settings.coreSize(2));
            consumeOn(container, 2);
        }
    }

    @Test
    void aGracefulStopFinishesTheRecordInHand() throws Exception {
        listener.gate = new CountDownLatch(1);
        try (var app = start()) {
            var container = container(app);
            send(1);
            listener.entered.await();
            var stop = CompletableFuture.runAsync(app::close);
            soon().until(() -> !container.isRunning());
            assertThat(stop).isNotDone();
            listener.gate.countDown();
            stop.get();
        }
        assertThat(listener.received).containsExactly(0);
        assertThat(committed()).isEqualTo(1);
    }

    @Test
    void aForcedStopLeavesTheRecordInHandToTheNextStart() throws Exception {
        listener.gate = new CountDownLatch(1);
        ManagedPool pool;
        try (var app = start(
                "spring.lifecycle.timeout-per-shutdown-phase=200ms",
                "executors.pools.consumers.shutdown-timeout=200ms")) {
            pool = pool(app);
            send(1);
            listener.entered.await();
        }
        soon().until(pool::isTerminated);
        assertThat(listener.received).isEmpty();
        assertThat(committed()).isZero();

        listener.gate.countDown();
        try (var app = start()) {
            soon().untilAsserted(() -> assertThat(listener.received).containsExactly(0));
        }
    }

    @Test
    void aRunTimeoutLeavesTheConsumerFailingInALoop() {
        var interruptedPolls = new AtomicInteger();
        try (var app = start(
                "executors.pools.consumers.run-timeout=500ms",
                "spring.kafka.listener.concurrency=1",
                "spring.kafka.listener.auto-startup=false")) {
            var container = container(app);
            container.setCommonErrorHandler(new DefaultErrorHandler() {
                @Override
                public void handleOtherException(
                        Exception thrown, Consumer<?, ?> consumer, MessageListenerContainer source, boolean batch) {
                    if (thrown instanceof InterruptException) {
                        interruptedPolls.incrementAndGet();
                    }
                    super.handleOtherException(thrown, consumer, source, batch);
                }
            });
            container.start();
            soon().until(() -> interruptedPolls.get() > 100);
            assertThat(container.isRunning()).isTrue();
            assertThat(pool(app).stats().activeCount()).isEqualTo(1);
            assertThat(pool(app).stats().failedTaskCount()).isZero();
        }
    }

    private ConfigurableApplicationContext start(String... settings) {
        var client = Stream.of(
                "topic=" + topic,
                "spring.kafka.bootstrap-servers=" + broker.address,
                "spring.kafka.consumer.auto-offset-reset=earliest",
                "spring.kafka.consumer.heartbeat-interval=100ms",
                "spring.kafka.consumer.fetch-max-wait=50ms");
        return Apps.start(
                Recipe.class,
                "kafka.yml",
                listener,
                Stream.concat(client, Stream.of(settings)).toArray(String[]::new));
    }

    /** Waits until so many consumers share the partitions, and then has each of them receive messages. */
    private void consumeOn(ConcurrentMessageListenerContainer<?, ?> container, int consumers) {
        soon().until(() -> container.getContainers().stream()
                        .map(child -> child.getAssignedPartitions())
                        .filter(assigned -> assigned != null && assigned.size() == PARTITIONS / consumers)
                        .count()
                == consumers);
        listener.threads.clear();
        send(60);
        soon().until(() -> listener.received.containsAll(everythingSent()));
        assertThat(listener.threads).hasSize(consumers).allMatch(name -> name.startsWith("consumers-"));
    }

    private void send(int count) {
        for (int i = 0; i < count; i++, sent++) {
            producer.send(new ProducerRecord<>(topic, sent % PARTITIONS, null, String.valueOf(sent)));
        }
        producer.flush();
    }

    private List<Integer> everythingSent() {
        return IntStream.range(0, sent).boxed().toList();
    }

    private long committed() throws Exception {
        return admin.listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata().get().values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    private static ManagedPool pool(ConfigurableApplicationContext app) {
        return app.getBean("consumers", ManagedPool.class);
    }

    private static ConcurrentMessageListenerContainer<?, ?> container(ConfigurableApplicationContext app) {
        return (ConcurrentMessageListenerContainer<?, ?>)
                app.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("listener");
    }
}
