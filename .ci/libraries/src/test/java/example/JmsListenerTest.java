package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.MessageListener;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SimpleMessageListenerContainer;

/** On Boot's embedded Artemis, which opens no port. */
class JmsListenerTest extends ListenerContract {

    static class Shop {
        @Autowired
        Work work;

        @JmsListener(id = "orders", destination = "orders")
        void order(String message) throws InterruptedException {
            work.handle(message);
        }

        @JmsListener(destination = "refunds", concurrency = "2-6")
        @JmsListener(destination = "returns")
        void refund(String message) {}

        @Bean
        DefaultMessageListenerContainer mailContainer(ConnectionFactory connections) {
            var container = new DefaultMessageListenerContainer();
            container.setConnectionFactory(connections);
            container.setPubSubDomain(true);
            container.setDestinationName("mail");
            container.setMessageListener((MessageListener) message -> {});
            return container;
        }

        @Bean
        DefaultMessageListenerContainer cached(ConnectionFactory connections) {
            var container = new DefaultMessageListenerContainer();
            container.setConnectionFactory(new CachingConnectionFactory(
                    ((CachingConnectionFactory) connections).getTargetConnectionFactory()));
            container.setDestinationName("cached");
            container.setMessageListener((MessageListener) message -> {});
            return container;
        }

        @Bean
        DefaultMessageListenerContainer subclass(ConnectionFactory connections) {
            var container = new DefaultMessageListenerContainer() {};
            container.setConnectionFactory(connections);
            container.setDestinationName("subclass");
            container.setMessageListener((MessageListener) message -> {});
            return container;
        }

        @Bean
        SimpleMessageListenerContainer pushed(ConnectionFactory connections) {
            var container = new SimpleMessageListenerContainer();
            container.setConnectionFactory(connections);
            container.setDestinationName("pushed");
            container.setMessageListener((MessageListener) message -> {});
            return container;
        }
    }

    JmsListenerTest() {
        super("jms-orders");
    }

    @BeforeAll
    void startAll() {
        start(Shop.class, "spring.artemis.mode=embedded", "spring.artemis.embedded.enabled=true");
    }

    /** The messages are large, so that a backlog does not fit in one consumer's window. */
    @Override
    void publish(int number, String message) {
        app.getBean(JmsTemplate.class).convertAndSend("orders", message + " ".repeat(4000));
    }

    @Override
    Lifecycle container() {
        return app.getBean(JmsListenerEndpointRegistry.class).getListenerContainer("orders");
    }

    @Test
    void twoListenersOnOneMethodAreNumberedInTheirOrder() {
        assertThat(get("/jms-shop-refund").<Integer>at("$.settings.maxSize")).isEqualTo(6);
        assertThat(get("/jms-shop-refund-2").<Integer>at("$.settings.maxSize")).isEqualTo(1);
    }

    @Test
    void aRangeIsChangedAndRestored() {
        call("POST", "/jms-shop-refund", "{\"coreSize\": 8, \"maxSize\": 8}");
        soon().until(() -> get("/jms-shop-refund").<Integer>at("$.stats.poolSize") == 8);

        assertThat(call("DELETE", "/jms-shop-refund", "").<Integer>at("$.settings.coreSize"))
                .isEqualTo(2);
        soon().until(() -> get("/jms-shop-refund").<Integer>at("$.stats.poolSize") <= 6);
    }

    @Test
    void aHigherLimitActsWhileTheOnlyConsumerIsStuck() {
        stick();
        post("{\"maxSize\": 2}");
        soon().until(() -> {
            send(1);
            return work.inside.get() == 2;
        });
    }

    @Test
    void aContainerOfAnotherKindIsListedAsUnmanaged() {
        assertThat(get("").<List<String>>at("$.unmanaged[*].name")).contains("jms-pushed");
    }

    @Test
    void consumersThatAFactoryKeepsOpenAreNotResized() {
        assertRefused("jms-cached", "{\"coreSize\": 2}", "cacheConsumers");
    }

    @Test
    void aSubclassOfTheContainerIsNotResized() {
        assertRefused("jms-subclass", "{\"coreSize\": 2}", "Use DefaultMessageListenerContainer itself");
    }

    @Test
    void aTopicGetsNoSecondSubscription() {
        assertRefused("jms-mail-container", "{\"coreSize\": 2}", "a subscription of its own");
    }
}
