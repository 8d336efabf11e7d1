package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.actuate.RunningApp.Answer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Requests that give one key more than once. */
class RepeatedKeysTest {

    @ParameterizedTest
    @CsvSource({"servlet, false", "servlet, true", "reactive, false", "reactive, true"})
    void differentValuesAreRefusedAndEqualOnesAreOne(String stack, boolean ownPort) {
        try (var app = start(stack, ownPort)) {
            Object revision = app.get("/orders").at("revision");
            assertAmbiguous(
                    app.post("orders?dryRun=true", "{'maxSize': 9, 'dryRun': false}"), "dryRun", "true", "false");
            assertAmbiguous(
                    app.post("orders?dryRun=false", "{'maxSize': 9, 'dryRun': true}"), "dryRun", "true", "false");
            assertAmbiguous(
                    app.post("orders?dry-run=true", "{'maxSize': 9, 'dryRun': false}"), "dryRun", "true", "false");
            assertAmbiguous(app.post("orders?dryRun", "{'maxSize': 9, 'dryRun': false}"), "dryRun", "empty", "false");
            assertAmbiguous(app.post("orders?maxSize=8", "{'coreSize': 7, 'maxSize': 9}"), "maxSize", "8", "9");
            assertAmbiguous(app.post("orders?maxSize=8", "{'maxSize': null}"), "maxSize", "8", "empty");
            assertAmbiguous(app.post("orders?maxSize=9&maxSize=8", "{'maxSize': 9}"), "maxSize", "8", "9");
            assertAmbiguous(app.post("orders?reason=a&reason=b", "{'maxSize': 9}"), "reason", "a", "b");
            assertAmbiguous(
                    app.post("orders", "{'dryRun': true, 'maxSize': 9, 'dryRun': false}"), "dryRun", "true", "false");
            assertAmbiguous(app.delete("orders?dryRun=true&dryRun=false"), "dryRun", "true", "false");
            assertThat(app.post("orders?dryRun=true", "{'dryRun': false, 'colour': 'red'}")
                            .at("errors[*].key"))
                    .isEqualTo(List.of("colour", "dryRun"));
            assertThat(app.post("orders?reason=" + "x".repeat(501), "{'reason': 'a'}")
                            .body())
                    .contains("at most")
                    .hasSizeLessThan(200);

            assertThat(app.post("orders?dryRun=true&dry-run=true&dryRun=true", "{'maxSize': 9, 'dryRun': true}")
                            .at("settings.maxSize"))
                    .isEqualTo(9);
            assertThat(app.get("/orders").at("revision")).isEqualTo(revision);
            assertThat(app.post("orders?coreSize=5", "{'maxSize': 9}").at("overrides"))
                    .isEqualTo(Map.of("coreSize", 5, "maxSize", 9));
        }
    }

    @ParameterizedTest
    @CsvSource({"servlet, false", "servlet, true", "reactive, false", "reactive, true"})
    void aBodyIsReadWholeOrNotAtAll(String stack, boolean ownPort) {
        try (var app = start(stack, ownPort)) {
            Object revision = app.get("/orders").at("revision");
            for (String rest : List.of(
                    " {'coreSize': 3}",
                    "&{'coreSize': 3}",
                    ", {'coreSize': 3}",
                    "}",
                    "]",
                    " ".repeat(65_536),
                    "x".repeat(70_000))) {
                Answer answer = app.post("orders", "{'maxSize': 9}" + rest);
                assertThat(answer.status()).as(rest.trim()).isEqualTo(400);
                assertThat(answer.at("errors[*].key")).isEqualTo(List.of("body"));
            }
            assertThat(app.get("/orders").at("revision")).isEqualTo(revision);
            assertThat(app.post("orders", "\uFEFF{'maxSize': 9}\r\n").at("settings.maxSize"))
                    .isEqualTo(9);
            assertThat(app.post("orders", " {'maxSize': 8}\r\n").at("settings.maxSize"))
                    .isEqualTo(8);
        }
    }

    @ParameterizedTest
    @CsvSource({"servlet", "reactive"})
    void noFieldTurnsAChangeToAnotherPool(String stack) {
        try (var app = start(stack, false)) {
            app.post("mail", "{'maxSize': 5}");

            assertAmbiguous(app.post("orders", "{'maxSize': 9, 'poolInPath': 'mail'}"), "poolInPath", "orders", "mail");
            app.post("orders?poolInPath=mail", "{'maxSize': 9}");
            app.delete("orders?poolInPath=mail");

            assertThat(app.get("/mail").at("settings.maxSize")).isEqualTo(5);
        }
    }

    @ParameterizedTest
    @CsvSource({"servlet", "reactive"})
    void theApplicationsOwnRequestsAreLeftAlone(String stack) {
        try (var app = start(stack, false)) {
            assertThat(app.send("POST", "echo?a=1", "{\"a\": \"2\"}").body()).isEqualTo("{a=1} {a=2}");
        }
    }

    private static void assertAmbiguous(Answer answer, String key, String one, String other) {
        assertThat(answer.status()).as(answer.body()).isEqualTo(400);
        assertThat(answer.at("errors[*].key")).isEqualTo(List.of(key));
        assertThat(answer.at("errors[0].message"))
                .asString()
                .startsWith(key + " is ambiguous")
                .containsAnyOf("as " + one + " and as " + other + ".", "as " + other + " and as " + one + ".")
                .endsWith("Send it once, in the body or in the query.");
    }

    private static RunningApp start(String stack, boolean ownPort) {
        return new RunningApp(
                Echo.class,
                "executors.pools.orders.core-size=2",
                "executors.pools.orders.max-size=4",
                "executors.pools.mail.core-size=2",
                RunningApp.WRITABLE,
                "spring.main.web-application-type=" + stack,
                ownPort ? "management.server.port=0" : "unused=",
                ownPort ? "management.server.address=127.0.0.1" : "unused=");
    }

    @RestController
    static class Echo {
        @PostMapping("/actuator/echo")
        String echo(@RequestParam Map<String, String> query, @RequestBody Map<String, String> body) {
            return new TreeMap<>(query) + " " + new TreeMap<>(body);
        }
    }
}
