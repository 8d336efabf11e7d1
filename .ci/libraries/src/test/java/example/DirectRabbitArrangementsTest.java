package example;

import java.util.List;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;

@EnabledIfEnvironmentVariable(named = RabbitContract.URL, matches = ".+")
class DirectRabbitArrangementsTest extends RabbitArrangements<DirectMessageListenerContainer> {

    DirectRabbitArrangementsTest() {
        super("direct", DirectMessageListenerContainer.class);
    }

    @Override
    List<Case<DirectMessageListenerContainer>> ownCases() {
        return List.of(
                accepted("no-acks", container -> container.setAcknowledgeMode(AcknowledgeMode.NONE)),
                accepted("batched-acks", container -> container.setMessagesPerAck(7)));
    }
}
