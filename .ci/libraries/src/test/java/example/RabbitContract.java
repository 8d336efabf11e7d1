package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** What holds for both of RabbitMQ's containers. The script with-rabbitmq gives the broker. */
abstract class RabbitContract extends ListenerContract {
    static final String URL = "TEST_RABBITMQ_URL";

    @RabbitListener(queues = "#{spare.name}", exclusive = true)
    static class InvoiceListener {
        @RabbitHandler
        void receive(String message) {}
    }

    @Import(InvoiceListener.class)
    static class Shop {
        @Autowired
        Work work;

        @RabbitListener(id = "orders", queues = "#{orders.name}")
        void order(String message) throws InterruptedException {
            work.handle(message);
        }

        @RabbitListener(queues = "#{refunds.name}", ackMode = "NONE")
        void refund(String message) {}

        @Bean
        static Queue orders() {
            return new Queue("orders-" + UUID.randomUUID());
        }

        @Bean
        static Queue refunds() {
            return new AnonymousQueue();
        }

        @Bean
        static Queue spare() {
            return new AnonymousQueue();
        }

        /** A direct container would otherwise have only a thread for each processor. */
        @Bean
        static BeanPostProcessor connectionThreads() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessBeforeInitialization(Object bean, String name) {
                    if (bean instanceof AbstractConnectionFactory factory) {
                        factory.setExecutor(Executors.newCachedThreadPool());
                    }
                    return bean;
                }
            };
        }
    }

    RabbitContract() {
        super("rabbit-orders");
    }

    void startWith(String type) {
        start(Shop.class, "spring.rabbitmq.addresses=" + System.getenv(URL), "spring.rabbitmq.listener.type=" + type);
        assertThat(get("/" + pool).<String>at("$.kind")).isEqualTo("rabbit-" + type);
    }

    @Override
    void publish(int number, String message) {
        app.getBean(RabbitTemplate.class)
                .convertAndSend(app.getBean("orders", Queue.class).getName(), message);
    }

    @Override
    Lifecycle container() {
        return app.getBean(RabbitListenerEndpointRegistry.class).getListenerContainer("orders");
    }

    @Test
    void namesDoNotDependOnQueuesWithRandomNames() {
        assertThat(names()).contains("rabbit-shop-refund", "rabbit-invoice-listener");
    }

    @Test
    void anExclusiveListenerKeepsItsOneConsumer() {
        assertRefused("rabbit-invoice-listener", "{\"coreSize\": 2}", "exclusive");
    }
}
