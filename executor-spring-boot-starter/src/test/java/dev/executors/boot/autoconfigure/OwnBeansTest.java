package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnBeansTest {
    @ParameterizedTest
    @ValueSource(strings = {"executorsLifecycle", "executorsSchedulerSuspension", "executorsAsyncNameCheck"})
    void anApplicationsBeanReplacesOursOfTheSameName(String name) {
        Object own = new Object();
        var runner = StarterContexts.runner().withPropertyValues("executors.pools.orders=");

        runner.run(context -> assertThat(context).hasBean(name));
        runner.withBean(name, Object.class, () -> own)
                .run(context -> assertThat(context).getBean(name).isSameAs(own));
    }
}
