package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.boot.DocPage;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which settings open the endpoint's writes. */
class WriteAccessTest {

    @ParameterizedTest
    @CsvSource({
        "servlet,  false, management.endpoints.enabled-by-default=true",
        "servlet,  false, management.endpoint.executors.enabled=true",
        "servlet,  false, management.endpoints.access.default=unrestricted",
        "servlet,  true,  management.endpoints.access.default=unrestricted",
        "reactive, false, management.endpoints.enabled-by-default=true",
        "reactive, true,  management.endpoint.executors.enabled=true"
    })
    void otherSettingsLeaveItReadOnlyAndOtherEndpointsOpen(String stack, boolean ownPort, String setting)
            throws JMException {
        try (var app = start(stack, ownPort, setting)) {
            assertReadOnly(app);
            assertThat(app.send("POST", "loggers/unused", "{\"configuredLevel\": \"WARN\"}")
                            .status())
                    .isEqualTo(204);
            assertThat(jmxOperations("Loggers")).contains("configureLogLevel");
        }
    }

    @ParameterizedTest
    @CsvSource({"servlet, false, none", "reactive, true, read-only"})
    void theManualsSettingOpensIt(String stack, boolean ownPort, String otherEndpoints) throws JMException {
        String setting = DocPage.named("security.md")
                .block("properties", ".access")
                .lines()
                .filter(line -> line.contains(".access"))
                .findFirst()
                .orElseThrow();
        try (var app = start(
                stack,
                ownPort,
                setting,
                "management.endpoints.access.default=" + otherEndpoints,
                "management.endpoint.executorconsole.access=read-only")) {
            assertThat(app.post("orders", "{'paused': true}").at("settings.paused"))
                    .isEqualTo(true);
            assertThat(app.delete("orders").at("settings.paused")).isEqualTo(false);
            assertThat(jmxOperations("Executors")).contains("change", "reset");
            assertThat(app.send("GET", "executorconsole", "").body()).contains("data-writable=\"true\"");
        }
    }

    @Test
    void maxPermittedOutranksItsOwnSetting() throws JMException {
        try (var app =
                start("servlet", false, RunningApp.WRITABLE, "management.endpoints.access.max-permitted=read-only")) {
            assertReadOnly(app);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"management.endpoint.executors.access=none", "management.endpoints.access.default=none"})
    void noneTakesReadsAwayToo(String setting) {
        try (var app = start("servlet", false, setting)) {
            assertThat(app.get("/orders").status()).isEqualTo(404);
            assertThat(app.post("orders", "{'paused': true}").status()).isEqualTo(404);
        }
    }

    private static void assertReadOnly(RunningApp app) throws JMException {
        assertThat(app.post("orders", "{'paused': true}").status()).isEqualTo(405);
        assertThat(app.delete("orders").status()).isEqualTo(405);
        assertThat(app.context.getBean("orders", ManagedPool.class).settings().paused())
                .isFalse();
        assertThat(app.get("/orders").at("name")).isEqualTo("orders");
        assertThat(jmxOperations("Executors")).containsExactlyInAnyOrder("pools", "pool", "view");
        assertThat(app.send("GET", "executorconsole", "").body()).contains("data-writable=\"false\"");
    }

    private static List<String> jmxOperations(String endpoint) throws JMException {
        ObjectName name = new ObjectName("write-access:type=Endpoint,name=" + endpoint);
        return Arrays.stream(ManagementFactory.getPlatformMBeanServer()
                        .getMBeanInfo(name)
                        .getOperations())
                .map(MBeanOperationInfo::getName)
                .toList();
    }

    private static RunningApp start(String stack, boolean ownPort, String... settings) {
        Stream<String> common = Stream.of(
                "executors.pools.orders.core-size=2",
                "spring.main.web-application-type=" + stack,
                "spring.jmx.enabled=true",
                "management.endpoints.jmx.domain=write-access",
                "management.endpoints.jmx.exposure.include=executors,loggers");
        Stream<String> port =
                ownPort ? Stream.of("management.server.port=0", "management.server.address=127.0.0.1") : Stream.empty();
        return new RunningApp(
                RunningApp.Plain.class,
                Stream.concat(Stream.concat(common, port), Stream.of(settings)).toArray(String[]::new));
    }
}
