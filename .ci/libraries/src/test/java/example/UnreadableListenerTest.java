package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.adapters.listeners.ListenerPoolsAutoConfiguration;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

class UnreadableListenerTest {

    @Test
    void whatAContainerThrowsIsShownByItsClassAlone() {
        var container =
                new ConcurrentMessageListenerContainer<Object, Object>(
                        new DefaultKafkaConsumerFactory<>(Map.of()), new ContainerProperties("orders")) {
                    @Override
                    public int getConcurrency() {
                        throw new IllegalStateException("password=swordfish");
                    }
                };
        container.setAutoStartup(false);
        try (var context = new AnnotationConfigApplicationContext()) {
            context.getBeanFactory().registerSingleton("orders", container);
            context.register(ExecutorsAutoConfiguration.class, ListenerPoolsAutoConfiguration.class);
            context.refresh();

            assertThat(context.getBean(DefaultPoolRegistry.class).adoptions().unmanaged())
                    .singleElement()
                    .asString()
                    .contains("kafka-orders", "java.lang.IllegalStateException")
                    .doesNotContain("swordfish");
        }
    }
}
