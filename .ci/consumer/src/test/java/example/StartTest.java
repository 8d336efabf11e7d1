package example;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

@Timeout(120)
class StartTest {
    private static final boolean ACTUATOR = Boolean.getBoolean("expected.actuator");

    @Test
    void theClassPathIsTheOneThatWasAskedFor() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
        assertThat(ClassUtils.isPresent("org.springframework.boot.actuate.endpoint.Access", null))
                .isEqualTo(ACTUATOR);
        assertThat(ClassUtils.isPresent("io.micrometer.core.instrument.MeterRegistry", null))
                .isEqualTo(ACTUATOR);
    }

    @Test
    void withoutAWebServer() throws Exception {
        try (var context = SpringApplication.run(Shop.class, "--spring.main.web-application-type=none")) {
            assertThat(context.getEnvironment().getProperty("local.server.port")).isNull();
            assertThePoolRunsTasks(context);
        }
    }

    @Test
    void withItsWebServer() throws Exception {
        try (var context = SpringApplication.run(Shop.class)) {
            // The server's class is in another package on each line of Boot.
            Object server = context.getClass().getMethod("getWebServer").invoke(context);
            assertThat(server.getClass().getSimpleName()).startsWithIgnoringCase(System.getProperty("expected.server"));
            assertThePoolRunsTasks(context);
            if (ACTUATOR) {
                assertThat(get(context, "executors/orders")).contains("\"coreSize\":1");
                assertThat(get(context, "health/executors")).contains("\"UP\"", "\"orders\"");
            }
        }
    }

    private static void assertThePoolRunsTasks(ApplicationContext context) throws Exception {
        Shop shop = context.getBean(Shop.class);
        assertThat(shop.orders.submit(() -> Thread.currentThread().getName()).get())
                .startsWith("orders-");
    }

    private static String get(ApplicationContext context, String path) throws Exception {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .build();
        return HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body();
    }
}
