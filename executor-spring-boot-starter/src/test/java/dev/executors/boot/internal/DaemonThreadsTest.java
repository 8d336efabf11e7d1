package dev.executors.boot.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class DaemonThreadsTest {
    @Test
    void anErrorThatEndsAThreadIsLogged(CapturedOutput output) throws InterruptedException {
        Thread thread = DaemonThreads.start("executors-test", () -> {
            throw new StackOverflowError("too deep");
        });
        thread.join();

        assertThat(thread.isDaemon()).isTrue();
        assertThat(output).contains("The thread executors-test has ended", "StackOverflowError: too deep");
    }
}
