package dev.executors.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ChildJvm;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Filter;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** A program's last lines are written, and a log that is stuck does not keep it from ending. */
class LastLinesIT {
    @Test
    void theJdksLogGetsThemBeforeItClosesItsHandlers() throws Exception {
        assertThat(outputOf("return")).contains("line 1 of 15", "line 15 of 15");
    }

    @Test
    void anExitWaitsForALogThatIsBehind() throws Exception {
        assertThat(outputOf("exit")).contains("line 15 of 15");
    }

    @Test
    void aStuckLogLetsTheProgramEnd() throws Exception {
        assertThat(outputOf("stuck")).doesNotContain("of 15");
    }

    private static String outputOf(String ending) throws Exception {
        return new ChildJvm().within(Duration.ofMinutes(1)).run(Program.class, ending);
    }

    static final class Program {
        private static final Logger OUTPUT = Logger.getLogger("dev.executors");

        public static void main(String[] arguments) {
            String ending = arguments[0];
            Filter slowly = line -> {
                LockSupport.parkNanos(MILLISECONDS.toNanos(100));
                if (ending.equals("exit")) {
                    System.out.println(line.getMessage()); // as a log does that stays open
                }
                return true;
            };
            OUTPUT.setFilter(ending.equals("stuck") ? line -> new CompletableFuture<Boolean>().join() : slowly);
            for (int i = 1; i <= 15; i++) {
                Log.named("dev.executors").warn("line " + i + " of 15");
            }
            if (ending.equals("exit")) {
                System.exit(0);
            }
        }
    }
}
