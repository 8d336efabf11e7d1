package dev.executors.boot.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.CapturedLog;
import dev.executors.internal.Log;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.MDC;
import org.springframework.boot.test.system.CapturedOutput;

@ExtendWith(CapturedLog.class)
class LogsTest {
    /** At a SIGTERM the JDK's log loses its handlers, also before the pools have begun to stop and after they have stopped. */
    @Test
    void theLinesOfTheCoreDoNotNeedTheLogOfTheJdk(CapturedOutput output) {
        Log core = Log.named("dev.executors");
        Logs.of(LogsTest.class);
        Logger jdk = Logger.getLogger("dev.executors");
        jdk.setFilter(line -> false);
        try {
            core.warn("A line of a pool");

            assertThat(output).containsOnlyOnce("A line of a pool");
        } finally {
            jdk.setFilter(null);
        }
    }

    /** The writer's thread also runs listeners and adapters, which may leave values behind. */
    @Test
    void aLineWithNoContextGetsNobodyElses() {
        Logs.of(LogsTest.class);
        List<String> users = new CopyOnWriteArrayList<>();
        Logger output = Logger.getLogger("logs-test");
        output.setFilter(line -> {
            users.add(String.valueOf(MDC.get("user")));
            MDC.put("user", "left behind");
            return false;
        });

        for (int i = 0; i < 20; i++) {
            new Log(System.getLogger("logs-test")).log(Level.ERROR, "a line", null);
        }
        Log.flush(Duration.ofSeconds(20));

        assertThat(users).hasSize(20).containsOnly("null");
        output.setFilter(null);
    }
}
