package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.BootLine;
import dev.executors.boot.actuate.RunningApp.Plain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cloud.config.server.EnableConfigServer;

/** Two instances that take their pools from a real Spring Cloud Config Server. */
@Tag("spring-cloud")
class ConfigServerIT {
    @TempDir
    Path repository;

    @EnableConfigServer
    static class Server {}

    private RunningApp server() {
        return new RunningApp(
                Server.class,
                "spring.profiles.active=native",
                "spring.cloud.config.enabled=false",
                "spring.cloud.config.server.native.search-locations=" + repository.toUri());
    }

    /** Its argument outranks whatever the server says of Tomcat's core size. */
    private static RunningApp instanceOf(RunningApp server) {
        return new RunningApp(
                Plain.class,
                "executors.adopted.tomcat.core-size=5",
                RunningApp.WRITABLE,
                "spring.application.name=shop",
                "management.endpoint.env.show-values=always",
                "spring.cloud.config.enabled=true",
                "spring.config.import=configserver:http://127.0.0.1:" + server.port());
    }

    private void publish(String orders, RunningApp... instances) throws IOException {
        Files.writeString(repository.resolve("shop.yml"), "executors:\n  pools:\n    orders: {" + orders + "}\n");
        for (RunningApp instance : instances) {
            assertThat(instance.send("POST", "refresh", "").status()).isEqualTo(200);
        }
    }

    private static Object sizes(RunningApp instance) {
        return instance.get("/orders").at("settings['coreSize','maxSize']").toString();
    }

    @Test
    void aRefreshResizesAnAdoptedPool() throws IOException {
        Path file = repository.resolve("shop.yml");
        Files.writeString(file, "executors.adopted.tomcat: {core-size: 7, max-size: 30}");
        try (var server = server();
                var app = instanceOf(server)) {
            assertThat(app.get("/tomcat").at("settings.maxSize")).isEqualTo(30);
            assertThat(app.get("").at("reload.shadowed[*].inForce")).isEqualTo(List.of("5"));

            Files.writeString(file, "executors.adopted.tomcat.max-size: 40");
            app.send("POST", "refresh", "");
            assertThat(app.get("/tomcat").at("settings.maxSize")).isEqualTo(40);
            assertThat(app.get("").at("reload.shadowed[*]")).isEqualTo(List.of());
        }
    }

    @Test
    void aRefreshReachesEveryInstance() throws IOException {
        publish("core-size: 2, max-size: 4, keep-alive: 5s");
        try (var server = server();
                var first = instanceOf(server);
                var second = instanceOf(server)) {
            second.post("orders", "{'maxSize': 20}");

            publish("core-size: 3, max-size: 6, daemon: true", first, second);
            assertThat(sizes(first)).isEqualTo("{coreSize=3, maxSize=6}");
            assertThat(sizes(second)).isEqualTo("{coreSize=3, maxSize=20}");
            assertThat(second.get("").at("reload.shadowed[*].value")).isEqualTo(List.of("6"));
            assertThat(first.get("/orders").at("settings.keepAlive")).isEqualTo("1m");
            assertThat(first.get("").at("reload.pendingRestart")).isEqualTo(List.of("executors.pools.orders.daemon"));

            publish("core-size: 5, max-size: lots", first, second);
            assertThat(sizes(first)).isEqualTo("{coreSize=3, maxSize=6}");
            assertThat(second.get("").at("reload.errors[0].message")).asString().contains("max-size lots", "shop.yml");

            Files.writeString(repository.resolve("shop.yml"), "executors:\n  pools:\n    orders: {core-size: 1, ma");
            assertThat(first.send("POST", "refresh", "").body()).matches(BootLine.FAILED_REFRESH);
            assertThat(sizes(first)).isEqualTo("{coreSize=3, maxSize=6}");

            publish("core-size: 5, max-size: 20", first, second);
            assertThat(sizes(first)).isEqualTo(sizes(second)).isEqualTo("{coreSize=5, maxSize=20}");
            assertThat(second.get("").at("overridesYaml")).isEqualTo("");
            assertThat(second.get("").at("reload['failed','failureCount']"))
                    .hasToString("{failed=false, failureCount=1}");
        }
    }
}
