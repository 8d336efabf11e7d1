package dev.executors.boot.autoconfigure;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Contexts with the configuration that a test gives them. */
public final class Configs {
    public static final ApplicationContextRunner RUNNER =
            new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(ExecutorsAutoConfiguration.class));

    private Configs() {}

    /** Adds a file, below those that were added before. */
    public static ApplicationContextInitializer<ConfigurableApplicationContext> yaml(String text) {
        return context -> {
            var sources = context.getEnvironment().getPropertySources();
            var file = new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8), "application.yml");
            try {
                new YamlPropertySourceLoader()
                        .load("file [" + sources.size() + ".yml]", file)
                        .forEach(sources::addLast);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    public static ApplicationContextInitializer<ConfigurableApplicationContext> variables(String... assignments) {
        Map<String, Object> variables = new HashMap<>();
        for (String assignment : assignments) {
            String[] parts = assignment.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        return context -> context.getEnvironment()
                .getPropertySources()
                .replace("systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", variables));
    }

    public static RegisteredPool pool(ApplicationContext context, String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }
}
