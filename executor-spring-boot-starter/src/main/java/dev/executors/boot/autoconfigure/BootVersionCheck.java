package dev.executors.boot.autoconfigure;

import dev.executors.boot.internal.ExecutorWiringException;
import dev.executors.boot.internal.config.Switch;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Stops the start on a Spring Boot that is too old. It is an initializer because merely reading the auto-configurations
 * fails there, with a missing class.
 */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    private static final String TOO_OLD = "([0-2]|3\\.[0-3])\\b.*";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        if (!Switch.STARTER.isOff(context.getEnvironment())) {
            check(SpringBootVersion.getVersion());
        }
    }

    /** A version that cannot be read passes, and so does one that is newer than this jar. */
    static void check(@Nullable String version) {
        if (version != null && version.matches(TOO_OLD)) {
            throw new ExecutorWiringException(
                    "executor-spring-boot-starter does not work on Spring Boot " + version + ".",
                    "Use Spring Boot 3.4, 3.5, 4.0, 4.1 or 4.2. Or depend on executor-core alone, which needs no Spring.");
        }
    }
}
