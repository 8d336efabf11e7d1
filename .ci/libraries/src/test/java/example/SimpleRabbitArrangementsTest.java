package example;

import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.springframework.amqp.core.BatchMessageListener;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.util.ClassUtils;

@EnabledIfEnvironmentVariable(named = RabbitContract.URL, matches = ".+")
class SimpleRabbitArrangementsTest extends RabbitArrangements<SimpleMessageListenerContainer> {

    SimpleRabbitArrangementsTest() {
        super("simple", SimpleMessageListenerContainer.class);
    }

    @Override
    List<Case<SimpleMessageListenerContainer>> ownCases() {
        var limited = new SimpleAsyncTaskExecutor();
        limited.setConcurrencyLimit(3);
        List<Case<SimpleMessageListenerContainer>> cases = new ArrayList<>(List.of(
                accepted("pooled", container -> container.setTaskExecutor(threads(3, 0))),
                accepted("batch", container -> {
                    container.setConsumerBatchEnabled(true);
                    container.setBatchSize(7);
                    container.setReceiveTimeout(100);
                    container.setMessageListener((BatchMessageListener)
                            messages -> messages.forEach(each -> handled.add(new String(each.getBody()))));
                }),
                refused("batched-acks", "in batches", container -> container.setBatchSize(7)),
                refused("limited", "concurrency limit", container -> container.setTaskExecutor(limited)),
                refused("wrapped", "executor is a", each -> each.setTaskExecutor(task -> new Thread(task).start()))));
        if (ClassUtils.hasMethod(SimpleMessageListenerContainer.class, "setImmediateScaleDown", boolean.class)) {
            cases.add(refused(
                    "immediate", "immediateScaleDown", each -> invokeMethod(each, "setImmediateScaleDown", true)));
        }
        return cases;
    }

    @Override
    void afterResizes(String id) {
        if (id.equals("ordinary")) {
            assertOnBootsThreads(id);
        }
    }
}
