package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Executors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

@EnabledIfEnvironmentVariable(named = RabbitContract.URL, matches = ".+")
class SimpleRabbitListenerTest extends RabbitContract {

    @BeforeAll
    void startAll() {
        startWith("simple");
    }

    @Test
    void aRangeIsSetAndTakenBackAndTheApplicationCanStillResize() {
        assertThat(post("{\"coreSize\": 3, \"maxSize\": 6}").notes()).contains("one at a time");
        awaitConsumers(4);
        call("DELETE", "/" + pool, "");
        awaitConsumers(1);

        ((SimpleMessageListenerContainer) container()).setConcurrentConsumers(2);

        assertThat(get("/" + pool).<Integer>at("$.settings.coreSize")).isEqualTo(2);
    }

    @Test
    void aHigherLimitActsWhileTheOnlyConsumerIsStuck() {
        stick();
        post("{\"maxSize\": 2}");
        awaitConsumers(2);
    }

    @Test
    void aSizeThatAJdkPoolHasNoThreadsForIsRefused() {
        var container = (SimpleMessageListenerContainer) container();
        container.setTaskExecutor(Executors.newFixedThreadPool(2));
        try {
            assertRefused(pool, "{\"coreSize\": 3}", "more threads than the 2");
        } finally {
            container.setTaskExecutor(new SimpleAsyncTaskExecutor());
        }
    }

    @Test
    void aListenerThatAcknowledgesNothingIsNotResized() {
        assertRefused("rabbit-shop-refund", "{\"coreSize\": 2}", "can lose messages");
    }
}
