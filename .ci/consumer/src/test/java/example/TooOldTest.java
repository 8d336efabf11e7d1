package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class TooOldTest {

    @Test
    void theStartStopsWithTheVersionsThatWork(CapturedOutput output) {
        assertThatIllegalStateException().isThrownBy(() -> SpringApplication.run(Shop.class));
        assertThat(output)
                .contains(
                        "APPLICATION FAILED TO START",
                        "does not work on Spring Boot " + System.getProperty("expected.boot"),
                        "Use Spring Boot 3.4, 3.5")
                .doesNotContain("NoClassDefFoundError");
    }

    @Test
    void switchedOffItStarts() {
        try (var context = SpringApplication.run(Empty.class, "--executors.enabled=false")) {
            assertThat(context.containsBean("orders")).isFalse();
        }
    }

    @EnableAutoConfiguration
    static class Empty {}
}
