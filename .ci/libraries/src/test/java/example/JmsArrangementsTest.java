package example;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQQueue;
import org.apache.activemq.artemis.jms.client.ActiveMQTopic;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.jms.config.SimpleJmsListenerEndpoint;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.DelegatingConnectionFactory;
import org.springframework.jms.connection.JmsTransactionManager;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.connection.TransactionAwareConnectionFactoryProxy;
import org.springframework.jms.connection.UserCredentialsConnectionFactoryAdapter;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.support.JmsUtils;
import org.springframework.jms.support.destination.JndiDestinationResolver;

class JmsArrangementsTest extends Arrangements<DefaultMessageListenerContainer> {

    static class Listeners {
        @Autowired
        Handled handled;

        @JmsListener(id = "ordinary", destination = "ordinary")
        void message(String message) {
            handled.add(message);
        }
    }

    static class None {}

    JmsArrangementsTest() {
        super("jms");
    }

    @Override
    List<Case<DefaultMessageListenerContainer>> cases() {
        var limited = new SimpleAsyncTaskExecutor();
        limited.setConcurrencyLimit(3);
        var jndi = new JndiDestinationResolver();
        jndi.setFallbackToDynamicDestination(true);
        return List.of(
                accepted("ordinary", null),
                accepted("auto", acknowledge(Session.AUTO_ACKNOWLEDGE)),
                accepted("client", acknowledge(Session.CLIENT_ACKNOWLEDGE)),
                accepted("jndi", container -> container.setDestinationResolver(jndi)),
                accepted("queue", container -> container.setDestination(new ActiveMQQueue("queue"))),
                accepted("shared-topic", container -> container.setSubscriptionShared(true)),
                accepted("durable-shared-topic", container -> {
                    container.setSubscriptionShared(true);
                    container.setSubscriptionDurable(true);
                }),
                accepted(
                        "transactional",
                        each -> each.setTransactionManager(new JmsTransactionManager(each.getConnectionFactory()))),
                accepted("database", container -> container.setTransactionManager(database())),
                accepted("pooled", container -> container.setTaskExecutor(threads(3, 10))),
                accepted("unqueued", container -> container.setTaskExecutor(threads(6, 0))),
                accepted("jdk-pool", container -> container.setTaskExecutor(Executors.newCachedThreadPool())),
                accepted("pooled-connections", behind(target -> {
                    var pool = new JmsPoolConnectionFactory();
                    pool.setConnectionFactory(target);
                    return pool;
                })),
                accepted("single", behind(target -> delegating(new SingleConnectionFactory(target)))),
                accepted("uncached", behind(target -> {
                    var caching = new CachingConnectionFactory(target);
                    caching.setCacheConsumers(false);
                    return new TransactionAwareConnectionFactoryProxy(withCredentials(caching));
                })),
                refused("limited", "concurrency limit", container -> container.setTaskExecutor(limited)),
                refused("fixed", "than the 3", each -> each.setTaskExecutor(Executors.newFixedThreadPool(3))),
                refused("tight", "to 10 threads", container -> container.setTaskExecutor(threads(5, 0))),
                refused("wrapped", "executor is a", each -> each.setTaskExecutor(task -> new Thread(task).start())),
                refused("resolved", "DestinationResolver", JmsArrangementsTest::resolveToTopic),
                refused("given", "of its own", container -> container.setDestination(new ActiveMQTopic("given"))),
                refused("dups-ok", "acknowledge-mode", acknowledge(Session.DUPS_OK_ACKNOWLEDGE)),
                refused(
                        "transaction-aware",
                        "cacheConsumers",
                        behind(each -> new TransactionAwareConnectionFactoryProxy(new CachingConnectionFactory(each)))),
                refused(
                        "twice-wrapped",
                        "cacheConsumers",
                        behind(target -> delegating(withCredentials(new CachingConnectionFactory(target))))),
                refused("proxied", "connection factory is a", behind(target ->
                        (ConnectionFactory) new ProxyFactory(new CachingConnectionFactory(target)).getProxy())),
                refused(
                        "own-wrapper",
                        "connection factory is a",
                        behind(target -> new CachingConnectionFactory(target) {
                            {
                                setCacheConsumers(false);
                            }
                        })));
    }

    private static void resolveToTopic(DefaultMessageListenerContainer container) {
        container.setDestinationResolver((session, name, topic) -> session.createTopic(name));
    }

    private static Consumer<DefaultMessageListenerContainer> acknowledge(int mode) {
        return container -> {
            container.setSessionTransacted(false);
            container.setSessionAcknowledgeMode(mode);
        };
    }

    private static Consumer<DefaultMessageListenerContainer> behind(UnaryOperator<ConnectionFactory> wrapper) {
        return container -> container.setConnectionFactory(wrapper.apply(container.getConnectionFactory()));
    }

    private static ConnectionFactory delegating(ConnectionFactory target) {
        var wrapper = new DelegatingConnectionFactory();
        wrapper.setTargetConnectionFactory(target);
        return wrapper;
    }

    private static ConnectionFactory withCredentials(ConnectionFactory target) {
        var wrapper = new UserCredentialsConnectionFactoryAdapter();
        wrapper.setTargetConnectionFactory(target);
        return wrapper;
    }

    @BeforeAll
    void startAll() {
        app = start(Listeners.class, cases());
    }

    private ConfigurableApplicationContext start(
            Class<?> listeners, List<Case<DefaultMessageListenerContainer>> cases, String... settings) {
        var common = Stream.of(
                "spring.artemis.mode=embedded",
                "spring.artemis.embedded.enabled=true",
                "spring.jms.listener.receive-timeout=200ms");
        return start(
                listeners,
                cases,
                DefaultMessageListenerContainer.class,
                (context, id) -> {
                    var endpoint = new SimpleJmsListenerEndpoint();
                    endpoint.setDestination(id);
                    endpoint.setSubscription(id);
                    endpoint.setMessageListener(message -> {
                        try {
                            handled.add(((TextMessage) message).getText());
                        } catch (JMSException e) {
                            throw JmsUtils.convertJmsAccessException(e);
                        }
                    });
                    return context.getBean(DefaultJmsListenerContainerFactory.class)
                            .createListenerContainer(endpoint);
                },
                Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
    }

    @Override
    void publish(String id, int number, String message) {
        var destination = id.endsWith("topic") ? new ActiveMQTopic(id) : new ActiveMQQueue(id);
        new JmsTemplate(app.getBean(ConnectionFactory.class)).convertAndSend(destination, message);
    }

    @Override
    boolean isSubscribed(String id) {
        return !id.endsWith("topic")
                || app.getBean(id, DefaultMessageListenerContainer.class).isRegisteredWithDestination();
    }

    @Test
    void aConfiguredSizeThatIsNotSafeFromTheStartStopsIt() {
        var cases = List.of(
                accepted("resolved", JmsArrangementsTest::resolveToTopic),
                accepted("fixed", container -> container.setTaskExecutor(threads(3, 10))));
        assertThatThrownBy(() -> start(
                        None.class,
                        cases,
                        "executors.adopted.jms-resolved.core-size=3",
                        "executors.adopted.jms-fixed.core-size=5"))
                .hasStackTraceContaining("executors.adopted.jms-resolved.core-size 3 is refused")
                .hasStackTraceContaining("executors.adopted.jms-fixed.core-size 5 is refused");
    }
}
