package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.executors.boot.RegisteredPool;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Mono;

/** For both of RabbitMQ's containers. Unless a case says so, somebody else has declared its queue. */
abstract class RabbitArrangements<C extends AbstractMessageListenerContainer> extends Arrangements<C> {
    private final String prefix = UUID.randomUUID() + "-";
    private final String kind;
    private final Class<C> type;
    private final CachingConnectionFactory connections =
            new CachingConnectionFactory(URI.create(System.getenv(RabbitContract.URL)));
    private final RabbitTemplate template = new RabbitTemplate(connections);

    @Import(Queues.class)
    static class Listeners {
        @Autowired
        Handled handled;

        @RabbitListener(id = "ordinary", queues = "${prefix}ordinary")
        void message(String message) {
            handled.add(message);
        }

        @RabbitListener(id = "future", queues = "${prefix}future", ackMode = "MANUAL")
        CompletableFuture<Void> future(String message) {
            return new CompletableFuture<>();
        }

        @RabbitListener(id = "mono", queues = "${prefix}mono")
        Mono<Void> mono(String message) {
            return Mono.never();
        }

        @RabbitListener(id = "manual", queues = "${prefix}manual", ackMode = "MANUAL")
        void manual(String message, Channel channel) {}
    }

    static class Queues {
        @Bean
        Declarables own(@Value("${prefix}") String prefix) {
            var mistaken = new Queue(prefix + "mistaken-stream");
            mistaken.setIgnoreDeclarationExceptions(true);
            return new Declarables(
                    queue(prefix + "own-stream"),
                    queue(prefix + "own-quorum"),
                    queue(prefix + "own-single-active"),
                    mistaken);
        }
    }

    RabbitArrangements(String kind, Class<C> type) {
        super("rabbit");
        this.kind = kind;
        this.type = type;
    }

    abstract List<Case<C>> ownCases();

    @Override
    List<Case<C>> cases() {
        List<Case<C>> cases = new ArrayList<>(List.of(
                accepted("ordinary", null),
                accepted("own-quorum", container -> {}),
                accepted("quorum", container -> {}),
                accepted("single-active", container -> {}),
                accepted("quorum-single-active", container -> {}),
                accepted("force-stop", container -> container.setForceStop(true)),
                accepted("priority", container -> container.setConsumerArguments(Map.of("x-priority", 5))),
                accepted("transacted", container -> container.setChannelTransacted(true)),
                accepted("transactional", container -> {
                    container.setChannelTransacted(true);
                    container.setTransactionManager(new RabbitTransactionManager(container.getConnectionFactory()));
                }),
                accepted("database", container -> {
                    container.setChannelTransacted(true);
                    container.setTransactionManager(database());
                }),
                refused("future", "asynchronously", null),
                refused("mono", "asynchronously", null),
                refused("manual", "acknowledges messages itself", null),
                refused("own-single-active", "single active consumer", container -> {}),
                refused("own-stream", "is a stream", container -> {}),
                refused("stream", "marks a stream", container -> {}),
                refused("mistaken-stream", "marks a stream", container -> {}),
                refused(
                        "offset-stream",
                        "x-stream-offset",
                        container -> container.setConsumerArguments(Map.of("x-stream-offset", "first"))),
                refused("argument", "x-other", container -> container.setConsumerArguments(Map.of("x-other", 1)))));
        cases.addAll(ownCases());
        return cases;
    }

    private static Queue queue(String name) {
        QueueBuilder queue = QueueBuilder.durable(name);
        if (name.endsWith("stream")) {
            queue.stream();
        } else if (name.contains("quorum")) {
            queue.quorum();
        }
        if (name.endsWith("single-active")) {
            queue.singleActiveConsumer();
        }
        return queue.build();
    }

    @BeforeAll
    void startAll() {
        app = start(cases(), Listeners.class);
    }

    private ConfigurableApplicationContext start(List<Case<C>> cases, Class<?> listeners, String... settings) {
        var admin = new RabbitAdmin(connections);
        cases.forEach(each -> admin.declareQueue(queue(prefix + each.id())));
        String listener = "spring.rabbitmq.listener.";
        var common = Stream.of(
                "prefix=" + prefix,
                "spring.rabbitmq.addresses=" + System.getenv(RabbitContract.URL),
                listener + "type=" + kind,
                listener + kind + ".prefetch=10",
                listener + kind + ".retry.enabled=" + (listeners == Listeners.class),
                listener + kind + ".observation-enabled=true");
        return start(
                listeners,
                cases,
                type,
                (context, id) -> {
                    var endpoint = new SimpleRabbitListenerEndpoint();
                    endpoint.setId(id);
                    endpoint.setQueueNames(prefix + id);
                    endpoint.setMessageListener(message -> handled.add(new String(message.getBody())));
                    AbstractRabbitListenerContainerFactory<?> factory =
                            context.getBean(AbstractRabbitListenerContainerFactory.class);
                    return type.cast(factory.createListenerContainer(endpoint));
                },
                Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
    }

    @AfterAll
    @Override
    void stop() {
        super.stop();
        connections.destroy();
    }

    @Override
    void publish(String id, int number, String message) {
        template.convertAndSend(prefix + id, message);
    }

    @Override
    boolean isSubscribed(String id) {
        return pool(app, id).stats().poolSize() == 1;
    }

    /** If another took over, it would overtake the messages that the first has prefetched, or crash the queue. */
    @Test
    void aShrinkKeepsTheSingleActiveConsumer() {
        String id = "kept-single-active";
        Set<String> tags = ConcurrentHashMap.newKeySet();
        List<Case<C>> cases = List.of(accepted(
                id,
                container -> container.setMessageListener(message -> {
                    tags.add(message.getMessageProperties().getConsumerTag());
                    handled.add(new String(message.getBody()));
                })));
        try (var other = start(cases, Queues.class)) {
            var sent = new AtomicInteger();
            RegisteredPool pool = pool(other, id);
            // This thread sends on one channel, so that the messages arrive in order.
            template.invoke(oneChannel -> {
            for (int size : new int[] {8, 3, 8, 1, 8, 1}) {
                int before = sent.get();
                send(id, sent, 40);
                soon().until(() -> handled.of(id).size() > before);
                pool.change(Map.of("coreSize", size), null);
                soon().pollInSameThread().pollInterval(Duration.ofMillis(50)).until(() -> {
                    send(id, sent, 1);
                    return pool.stats().poolSize() == size;
                });
            }
return null;
});
            soon().until(() -> handled.of(id).size() >= sent.get() || tags.size() > 1);
            assertThat(tags).hasSize(1);
            assertThat(handled.of(id))
                    .containsExactlyElementsOf(
                            IntStream.range(0, sent.get()).boxed().toList());
        }
    }

    @Test
    void aConfiguredSizeForAStreamThatTheApplicationDeclaresStopsTheStart() {
        List<Case<C>> cases = List.of(accepted("own-stream", container -> {}));
        assertThatThrownBy(() -> start(cases, Queues.class, "executors.adopted.rabbit-own-stream.core-size=3"))
                .hasStackTraceContaining("executors.adopted.rabbit-own-stream.core-size 3 is refused")
                .hasStackTraceContaining("is a stream");
    }

    @Test
    void aConfiguredSizeForAnotherQueueActsOnlyIfTheBrokerShowsThatItIsNoStream() {
        List<Case<C>> cases = List.of(
                accepted("late-stream", container -> {}),
                accepted("late-manual", container -> container.setAcknowledgeMode(AcknowledgeMode.MANUAL)));
        try (var other = start(
                cases,
                Queues.class,
                "executors.adopted.rabbit-late-stream.core-size=3",
                "executors.adopted.rabbit-late-manual.core-size=3")) {
            soon().until(() -> pool(other, "late-manual").stats().poolSize() == 3);
            soon().until(() -> pool(other, "late-stream").settings().coreSize() == 1);
            assertThat(pool(other, "late-stream").stats().poolSize()).isOne();
        }
    }
}
