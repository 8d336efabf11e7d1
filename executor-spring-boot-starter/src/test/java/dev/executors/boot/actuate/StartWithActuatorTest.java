package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutorService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.test.annotation.DirtiesContext;

/** A real web server changes the order in which beans are made, so each kind of application is started. */
@SpringBootTest(
        classes = {RunningApp.Plain.class, StartWithActuatorTest.Checkout.class},
        properties = StartWithActuatorTest.ORDERS)
@DirtiesContext
class StartWithActuatorTest {
    static final String ORDERS = "executors.pools.orders.core-size=1";

    record Checkout(ExecutorService orders) {}

    @Test
    void aPlainSpringBootTestStarts(@Autowired ApplicationContext context) {
        assertWired(context);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "servlet", "reactive"})
    void anApplicationStarts(String type) {
        try (var app = new RunningApp(Checkout.class, ORDERS, "spring.main.web-application-type=" + type)) {
            assertWired(app.context);
        }
    }

    private static void assertWired(ApplicationContext context) {
        assertThat(context.getBean(Checkout.class).orders()).isSameAs(context.getBean("orders"));
        assertThat(context.getBeansOfType(HealthIndicator.class)
                        .get("executorsHealthIndicator")
                        .health()
                        .getDetails())
                .containsKey("orders");
    }
}
