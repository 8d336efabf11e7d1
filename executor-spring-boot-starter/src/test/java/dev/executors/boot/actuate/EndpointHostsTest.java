package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.actuate.RunningApp.Plain;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The endpoint in each place that Actuator can serve it from, and its absence elsewhere. */
class EndpointHostsTest {
    private static final String ORDERS = "executors.pools.orders.core-size=2";

    @ParameterizedTest
    @CsvSource({"reactive, false", "reactive, true", "servlet, true"})
    void works(String stack, boolean managementPort) {
        try (var app = new RunningApp(
                Plain.class,
                ORDERS,
                RunningApp.WRITABLE,
                "spring.main.web-application-type=" + stack,
                managementPort ? "management.server.port=0" : "unused=",
                managementPort ? "management.server.address=127.0.0.1" : "unused=")) {
            assertThat(app.post("orders", "{'coreSize': 3}").at("settings.maxSize"))
                    .isEqualTo(3);
            assertThat(app.get("").at("pools.orders.overrides.coreSize")).isEqualTo(3);
            assertThat(app.get("/orders/history").at("history[0].source")).isEqualTo("operator");
            assertThat(app.post("orders", "{'coreSzie': 3}").status()).isEqualTo(400);
            assertThat(app.post("orders", "{'coreSize': [3]}").at("errors[0].key"))
                    .isEqualTo("body");
            assertThat(app.post("orders", "{'revision': 0}").status()).isEqualTo(409);
            assertThat(app.get("/nobody").status()).isEqualTo(404);
            assertThat(app.send("DELETE", "executors/orders", "{\"dryRun\": true}"))
                    .satisfies(answer -> {
                        assertThat(answer.status()).isEqualTo(400);
                        assertThat(answer.body()).contains("?dryRun=true");
                    });
            assertThat(app.send("DELETE", "another", "{}").status()).isEqualTo(404);
            assertThat(app.get("/orders").at("settings.coreSize")).isEqualTo(3);
            assertThat(app.delete("orders").at("settings.coreSize")).isEqualTo(2);
        }
    }

    @Test
    void isReadOnlyByDefault() {
        try (var app = new RunningApp(Plain.class, ORDERS)) {
            assertThat(app.post("orders", "{'coreSize': 3}").status()).isEqualTo(405);
            assertThat(app.delete("orders").status()).isEqualTo(405);
            assertThat(app.get("/orders").at("settings.coreSize")).isEqualTo(2);
        }
    }

    @Test
    void isAbsentUnlessExposedAndWithoutActuator() {
        var runner = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ExecutorsAutoConfiguration.class, ExecutorsMonitoringAutoConfiguration.class))
                .withPropertyValues(ORDERS);
        var exposed = runner.withPropertyValues("management.endpoints.web.exposure.include=executors");

        runner.run(context -> assertThat(context).hasBean("orders").doesNotHaveBean(ExecutorsEndpoint.class));
        exposed.run(context -> assertThat(context).hasSingleBean(ExecutorsEndpoint.class));
        exposed.withClassLoader(new FilteredClassLoader("org.springframework.boot.actuate"))
                .run(context -> assertThat(context).hasBean("orders").doesNotHaveBean("executorsEndpoint"));
    }
}
