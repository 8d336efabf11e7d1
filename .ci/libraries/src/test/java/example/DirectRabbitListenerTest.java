package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;

@EnabledIfEnvironmentVariable(named = RabbitContract.URL, matches = ".+")
class DirectRabbitListenerTest extends RabbitContract {

    @BeforeAll
    void startAll() {
        startWith("direct");
    }

    @Test
    void aResizeWaitsForConsumersThatAreNotConnected() {
        var container = (DirectMessageListenerContainer) container();
        var late = new Queue("late-" + UUID.randomUUID());
        container.addQueueNames(late.getName());
        try {
            assertThat(post("{\"coreSize\": 2}").notes()).contains("This acts once they are");
            assertThat(consumers()).isOne();

            app.getBean(AmqpAdmin.class).declareQueue(late);
            awaitConsumers(4);
        } finally {
            container.removeQueueNames(late.getName());
        }
    }
}
