package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.event.ConsumerStartedEvent;
import org.springframework.kafka.event.ConsumerStoppingEvent;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.test.util.ReflectionTestUtils;

class KafkaListenerTest extends ListenerContract {
    private static final String TOPIC = "shop.orders";
    private static final int PARTITIONS = 4;

    private final Broker broker = Broker.shared();

    static class Shop {
        @Autowired
        Work work;

        @KafkaListener(id = "orders", topics = TOPIC)
        void order(String message) throws InterruptedException {
            work.handle(message);
        }

        @KafkaListener(topics = "other", groupId = "refunds", autoStartup = "false")
        void refund(String message) {}

        @KafkaListener(
                id = "Fixed/Partitions",
                autoStartup = "false",
                topicPartitions =
                        @org.springframework.kafka.annotation.TopicPartition(topic = "other", partitions = "0-1"))
        void fixed(String message) {}

        @Bean
        KafkaMessageListenerContainer<?, ?> audit(ConsumerFactory<?, ?> consumers) {
            var properties = new ContainerProperties("other");
            properties.setMessageListener((MessageListener<?, ?>) record -> {});
            var container = new KafkaMessageListenerContainer<>(consumers, properties);
            container.setAutoStartup(false);
            return container;
        }
    }

    static class Configured {
        @KafkaListener(id = "orders", groupId = "configured", topics = "other")
        void order(String message) {}
    }

    KafkaListenerTest() {
        super("kafka-orders");
    }

    @BeforeAll
    void startAll() throws Exception {
        broker.createTopics(PARTITIONS, TOPIC, "other");
        start(Shop.class, settings());
    }

    private String[] settings(String... more) {
        return Stream.concat(
                        Stream.of(
                                "spring.kafka.bootstrap-servers=" + broker.address,
                                "spring.kafka.consumer.max-poll-records=5",
                                "spring.kafka.consumer.heartbeat-interval=200ms",
                                "spring.kafka.consumer.fetch-max-wait=100ms",
                                "spring.kafka.listener.poll-timeout=200ms"),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    /** The group starts at the latest offset, as by default, so nothing is sent before it has its partitions. */
    @Override
    void awaitFirstConsumer() {
        soon().until(() -> container().getAssignedPartitions().size() == PARTITIONS);
        try (var admin = Admin.create(Map.of("bootstrap.servers", broker.address))) {
            soon().until(() -> admin.listConsumerGroupOffsets("orders")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .size()
                    == PARTITIONS);
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    void publish(int number, String message) {
        app.getBean(KafkaTemplate.class).send(TOPIC, number % PARTITIONS, null, message);
    }

    @Override
    ConcurrentMessageListenerContainer<?, ?> container() {
        return container("orders");
    }

    private ConcurrentMessageListenerContainer<?, ?> container(String id) {
        return (ConcurrentMessageListenerContainer<?, ?>)
                app.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id);
    }

    @Test
    void namesComeFromTheIdTheMethodOrTheBean() {
        assertThat(names()).contains("kafka-orders", "kafka-shop-refund", "kafka-fixed-partitions", "kafka-audit");
        assertRefused("kafka-audit", "{\"coreSize\": 2}", "It can only be read");
    }

    @Test
    void aConfiguredSizeNeedsNoRestart() {
        try (var second = Apps.of(Configured.class)
                .properties(settings(example("```yaml\n(.*)")))
                .run()) {
            var container = second.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer("orders");
            assertThat(container.metrics().keySet()).hasSize(2);
        }
    }

    @Test
    void aDryRunTellsOfTheRestartAndOfThePartitions() {
        assertThat(post("{\"coreSize\": 4, \"dryRun\": true}").notes())
                .contains("restarts", "rebalances the group 'orders'")
                .doesNotContain("exceed");
        assertThat(post("{\"coreSize\": 7, \"dryRun\": true}").notes())
                .contains("7 consumers exceed the partitions of topic 'shop.orders', which has 4, so at least 3");
    }

    @Test
    void theLagIsTheQueue() {
        container().stop();
        assertThat(stats()).doesNotContainKey("queueSize");
        work.gate = new CountDownLatch(1);
        send(25 * PARTITIONS);
        app.getBean(KafkaTemplate.class).flush();
        container().start();

        // It has polled five records of one partition, and knows nothing of the others yet.
        soon().untilAsserted(() -> assertThat(stats()).containsEntry("queueSize", 20));
        work.gate.countDown();
        soon().untilAsserted(() -> assertThat(stats()).containsEntry("queueSize", 0));
    }

    @Test
    void aPausedContainerStaysPaused() {
        container().pause();
        soon().until(container()::isContainerPaused);
        int done = work.done.size();
        send(8);

        assertThat(post("{\"coreSize\": 2}").notes()).contains("stays paused");

        awaitConsumers(2);
        soon().until(container()::isContainerPaused);
        assertThat(work.done).hasSize(done);
        container().resume();
    }

    @Test
    void aPausedPartitionStaysPaused() {
        var first = new TopicPartition(TOPIC, 0);
        container().pausePartition(first);
        soon().until(() -> container().isPartitionPaused(first));
        int done = work.done.size();
        send(PARTITIONS);

        post("{\"coreSize\": 2}");

        awaitConsumers(2);
        send(PARTITIONS);
        soon().until(() -> container().isPartitionPaused(first) && work.done.size() >= done + 6);
        assertThat(work.done).hasSize(done + 6);
        container().resumePartition(first);
    }

    @Test
    void aStopDuringTheResizeIsNotUndone() throws Exception {
        stick();
        post("{\"coreSize\": 2}");
        soon().until(() -> container().getContainers().get(0).isPauseRequested());

        var stopped = new CountDownLatch(1);
        container().stop(stopped::countDown);
        work.gate.countDown();

        stopped.await();
        awaitResize();
        assertThat(container().isRunning()).isFalse();
        container().start();
        awaitConsumers(2);
    }

    @Test
    void aStopWhileTheOldConsumersCloseCallsBack() throws Exception {
        var closing = new CountDownLatch(1);
        var mayClose = new CompletableFuture<Void>();
        ApplicationListener<ApplicationEvent> slowClose = event -> {
            if (event instanceof ConsumerStoppingEvent) {
                closing.countDown();
                mayClose.join();
            }
        };
        app.addApplicationListener(slowClose);
        var stopped = new CountDownLatch(1);
        try {
            post("{\"coreSize\": 2}");
            closing.await();
            container().stop(stopped::countDown);
        } finally {
            mayClose.complete(null);
            app.removeApplicationListener(slowClose);
        }

        awaitResize();
        assertThat(stopped.getCount()).isZero();
        assertThat(container().isRunning()).isFalse();
    }

    @Test
    void aConsumerIsNotStoppedDuringItsFirstJoin() {
        var mayJoin = new CompletableFuture<Void>();
        ApplicationListener<ApplicationEvent> slowJoin = event -> {
            if (event instanceof ConsumerStartedEvent) {
                mayJoin.join();
            }
        };
        app.addApplicationListener(slowJoin);
        try {
            post("{\"coreSize\": 2}");
            awaitResize();
            var child = container().getContainers().get(0);

            post("{\"coreSize\": 3}");

            soon().during(Duration.ofMillis(300)).until(() -> child.isPauseRequested() && child.isRunning());
        } finally {
            mayJoin.complete(null);
            app.removeApplicationListener(slowJoin);
        }
        awaitConsumers(3);
    }

    @Test
    void undoingAResizeThatWaitsForAStuckConsumerEndsThePause() {
        stick();
        var child = container().getContainers().get(0);
        post("{\"coreSize\": 2}");
        soon().until(child::isPauseRequested);

        call("DELETE", "/" + pool, "");

        awaitResize();
        assertThat(child.isPauseRequested()).isFalse();
        assertThat(child.isRunning()).isTrue();
        assertThat(container().getConcurrency()).isOne();
    }

    @Test
    void aRestartKeepsTheJvmAliveAndPassesOnNothingOfTheRequest() {
        awaitResize();
        stick();
        post("{\"coreSize\": 2}");

        assertThat(resizers())
                .singleElement()
                .returns(false, Thread::isDaemon)
                .returns(app.getClassLoader(), Thread::getContextClassLoader);
    }

    @Test
    void aRestartInWhichNoConsumerCanBeMadeIsTriedUntilOneCan() {
        var refusals = new AtomicInteger(3);
        ConsumerFactory<Object, Object> consumers = consumerFactory();
        consumers.addPostProcessor(consumer -> {
            if (refusals.getAndDecrement() > 0) {
                consumer.close();
                throw new IllegalStateException("No resolvable bootstrap urls");
            }
            return consumer;
        });

        post("{\"coreSize\": 2}");

        awaitConsumers(2);
        assertThat(refusals).hasValueLessThan(0);
    }

    @SuppressWarnings("unchecked")
    private ConsumerFactory<Object, Object> consumerFactory() {
        return app.getBean(ConsumerFactory.class);
    }

    @Test
    void aCheckOfTheTopicsThatWouldTimeOutDoesNotLeaveTheListenerStopped() {
        container().getContainerProperties().setMissingTopicsFatal(true);
        container().setTopicCheckTimeout(0);
        try {
            post("{\"coreSize\": 2}");

            awaitConsumers(2);
            awaitResize();
            assertThat(container().getContainerProperties().isMissingTopicsFatal())
                    .isTrue();
        } finally {
            container().getContainerProperties().setMissingTopicsFatal(false);
        }
    }

    @Test
    void aConsumerThatIsStuckForGoodIsLeftBehindAndItsRecordIsDeliveredAgain() {
        var properties = container().getContainerProperties();
        container().stop();
        properties.getKafkaConsumerProperties().setProperty("max.poll.interval.ms", "3000");
        container().start();
        properties.getKafkaConsumerProperties().remove("max.poll.interval.ms");
        stick();
        CountDownLatch forGood = work.gate;
        work.gate = new CountDownLatch(0);
        try {
            post("{\"coreSize\": 2}");

            awaitEachOnce();
            awaitConsumers(2);
        } finally {
            int done = work.done.size();
            forGood.countDown();
            soon().until(() -> work.done.size() > done);
            work.done.remove(sent - 1);
        }
    }

    @Test
    void aResizeThatFailsGoesBackToTheOldSizeAndLeavesNoConsumerOpen() {
        var properties = container().getContainerProperties();
        var executor = withThreads(new Semaphore(2));
        properties.setListenerTaskExecutor(executor);
        Set<Consumer<?, ?>> open = ConcurrentHashMap.newKeySet();
        var counter = new ConsumerFactory.Listener<Object, Object>() {
            @Override
            public void consumerAdded(String id, Consumer<Object, Object> consumer) {
                open.add(consumer);
            }

            @Override
            public void consumerRemoved(String id, Consumer<Object, Object> consumer) {
                open.remove(consumer);
            }
        };
        consumerFactory().addListener(counter);
        try {
            post("{\"coreSize\": 3}");

            awaitResize();
            assertThat(get("/" + pool).<Integer>at("$.settings.coreSize")).isEqualTo(1);
            assertThat(consumers()).isEqualTo(1);
            soon().untilAsserted(() -> assertThat(open).hasSize(1));
            assertThat(properties.getListenerTaskExecutor()).isSameAs(executor);
        } finally {
            consumerFactory().removeListener(counter);
            properties.setListenerTaskExecutor(null);
        }
    }

    @Test
    void aTimedRevertThatFailsIsTriedAgain() {
        var threads = new Semaphore(1);
        post("{\"coreSize\": 2}");
        awaitConsumers(2);
        container().getContainerProperties().setListenerTaskExecutor(withThreads(threads));
        try {
            post("{\"coreSize\": 1, \"revertAfter\": \"2s\"}");
            soon().pollInterval(Duration.ofMillis(100))
                    .untilAsserted(() -> assertThat(get("/" + pool).body()).contains("does not have them"));

            threads.release();

            awaitConsumers(2);
        } finally {
            container().getContainerProperties().setListenerTaskExecutor(null);
        }
    }

    /** An executor that seems to have no limit, and yet rejects. */
    private static SimpleAsyncTaskExecutor withThreads(Semaphore threads) {
        var executor = new SimpleAsyncTaskExecutor();
        executor.setTaskDecorator(task -> {
            if (!threads.tryAcquire()) {
                throw new RejectedExecutionException("no thread");
            }
            return () -> {
                task.run();
                threads.release();
            };
        });
        return executor;
    }

    @Test
    void aSizeThatTheExecutorHasNoThreadsForIsRefused() {
        container().getContainerProperties().setListenerTaskExecutor(Arrangements.threads(2, 10));
        try {
            assertRefused(pool, "{\"coreSize\": 3}", "more threads than the 2");
        } finally {
            container().getContainerProperties().setListenerTaskExecutor(null);
        }
    }

    @Test
    void aPrivateFieldWithAnUnexpectedValueRefusesTheResize() {
        Object consumer =
                ReflectionTestUtils.getField(container().getContainers().get(0), "listenerConsumer");
        Object interval = ReflectionTestUtils.getField(consumer, "maxPollInterval");
        ReflectionTestUtils.setField(consumer, "maxPollInterval", 0L);
        try {
            assertRefused(pool, "{\"coreSize\": 2}", "'maxPollInterval' is missing or has an unexpected value");
        } finally {
            ReflectionTestUtils.setField(consumer, "maxPollInterval", interval);
        }
    }

    /** Such a listener could take long, and a stop() in that time would be ignored. */
    @Test
    void noListenerOfEventsRunsWhileTheContainerSeemsStopped() {
        var whileStopped = new ConcurrentLinkedQueue<ApplicationEvent>();
        ApplicationListener<ApplicationEvent> watcher = event -> {
            if (Apps.thread().startsWith("executors-resize") && !container().isRunning()) {
                whileStopped.add(event);
            }
        };
        app.addApplicationListener(watcher);
        try {
            post("{\"coreSize\": 2}");
            awaitConsumers(2);
        } finally {
            app.removeApplicationListener(watcher);
        }
        assertThat(whileStopped).isEmpty();
    }

    @Test
    void aListenerThatNamesItsPartitionsIsNotRestarted() {
        container("Fixed/Partitions").start();
        assertRefused("kafka-fixed-partitions", "{\"coreSize\": 2}", "skip or repeat");
        container("Fixed/Partitions").stop();
    }

    private static void awaitResize() {
        soon().pollInterval(Duration.ofMillis(100)).until(() -> resizers().isEmpty());
    }

    private static List<Thread> resizers() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("executors-resize-kafka-orders"))
                .toList();
    }
}
