package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.executors.boot.internal.ExecutorWiringException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;

class BootVersionCheckTest {

    @ParameterizedTest
    @ValueSource(strings = {"3.3.13", "3.0.0-M1", "2.7.18", "1.5.22.RELEASE"})
    void anOldVersionIsToldWhichOnesWork(String version) {
        assertThatExceptionOfType(ExecutorWiringException.class)
                .isThrownBy(() -> BootVersionCheck.check(version))
                .withMessageContainingAll("does not work on Spring Boot " + version, "3.5", "4.2");
    }

    @ParameterizedTest
    @NullAndEmptySource
    @ValueSource(strings = {"3.4.0", "3.5.16", "3.10.0", "4.0.0-SNAPSHOT", "5.0.0", "unknown"})
    void anyOtherPasses(String version) {
        assertThatNoException().isThrownBy(() -> BootVersionCheck.check(version));
    }

    @Test
    void everyApplicationIsChecked() {
        assertThat(new SpringApplication().getInitializers()).hasAtLeastOneElementOfType(BootVersionCheck.class);
    }
}
