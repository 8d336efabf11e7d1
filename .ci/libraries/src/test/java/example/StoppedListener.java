package example;

import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.adapters.listeners.ListenerPoolsAutoConfiguration;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.Map;
import java.util.function.Function;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/** Resizes a broker's container, which never connects, and tells what came of it. Another class loader runs this. */
public final class StoppedListener implements Function<String, String> {

    @Override
    public String apply(String broker) {
        try (var context = new AnnotationConfigApplicationContext()) {
            context.setClassLoader(getClass().getClassLoader());
            context.getBeanFactory().registerSingleton(broker, container(broker));
            context.register(ExecutorsAutoConfiguration.class, ListenerPoolsAutoConfiguration.class);
            context.refresh();
            var registry = context.getBean(DefaultPoolRegistry.class);
            return registry.find(broker)
                    .map(pool -> {
                        pool.change(Map.of("coreSize", 2), null);
                        return pool.settings().coreSize() + " consumers";
                    })
                    .orElseGet(() -> registry.adoptions().unmanaged().toString());
        } catch (RefusedSettingsException e) {
            return e.getMessage();
        }
    }

    private static Object container(String broker) {
        if (broker.equals("kafka")) {
            var kafka = new ConcurrentMessageListenerContainer<>(
                    new DefaultKafkaConsumerFactory<>(Map.of()), new ContainerProperties("orders"));
            kafka.setAutoStartup(false);
            return kafka;
        } else if (broker.equals("rabbit")) {
            var rabbit = new SimpleMessageListenerContainer(new CachingConnectionFactory("127.0.0.1"));
            rabbit.setAutoStartup(false);
            return rabbit;
        }
        var jms = new DefaultMessageListenerContainer();
        jms.setConnectionFactory(new ActiveMQConnectionFactory("vm://unused"));
        jms.setDestinationName("orders");
        jms.setAutoStartup(false);
        return jms;
    }
}
