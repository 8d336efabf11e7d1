package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.boot.internal.ExecutorWiringException;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.context.named.NamedContextFactory;

/** The contexts that Spring Cloud makes for each client. */
@Tag("spring-cloud")
class NamedContextIT {

    record ByName(Executor orders) {}

    record Qualified(@Qualifier("orders") Executor executor) {}

    static class Clients extends NamedContextFactory<NamedContextFactory.Specification> {
        Clients(Class<?> configuration) {
            super(configuration, "clients", "client.name");
        }
    }

    private static ApplicationContextRunner withClientsOf(Class<?> configuration) {
        return StarterContexts.runner()
                .withPropertyValues("executors.pools.orders.core-size=1")
                .withBean(Clients.class, () -> new Clients(configuration));
    }

    @Test
    void aNameAloneStopsTheContext() {
        withClientsOf(ByName.class)
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(Clients.class).getInstance("stock", ByName.class))
                        .isInstanceOf(ExecutorWiringException.class)
                        .hasMessageContaining("@Qualifier(\"orders\")"));
    }

    @Test
    void aQualifierGetsThePool() {
        withClientsOf(Qualified.class)
                .run(context -> assertThat(context.getBean(Clients.class).getInstance("stock", Qualified.class))
                        .isEqualTo(new Qualified(context.getBean("orders", Executor.class))));
    }
}
