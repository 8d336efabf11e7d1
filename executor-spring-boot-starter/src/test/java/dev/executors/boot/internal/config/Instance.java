package dev.executors.boot.internal.config;

import static dev.executors.boot.autoconfigure.Configs.variables;

import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.adapters.ExistingPoolsAutoConfiguration;
import dev.executors.boot.autoconfigure.ExecutorsAutoConfiguration;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import dev.executors.boot.internal.registry.ReloadStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** An application that watches a file, and polls it only when a test says so. */
record Instance(ConfigurableApplicationContext context, Path file) implements AutoCloseable {

    @ImportAutoConfiguration({ExecutorsAutoConfiguration.class, ExistingPoolsAutoConfiguration.class})
    static class Starter {}

    /** A setting that begins with two dashes is an argument, and any other an environment variable. */
    static Instance start(Path file, Class<?> beans, String... settings) {
        String[] arguments =
                Arrays.stream(settings).filter(each -> each.startsWith("--")).toArray(String[]::new);
        String[] variables =
                Arrays.stream(settings).filter(each -> !each.startsWith("--")).toArray(String[]::new);
        return new Instance(
                new SpringApplicationBuilder(Starter.class, beans)
                        .web(WebApplicationType.NONE)
                        .bannerMode(Banner.Mode.OFF)
                        .registerShutdownHook(false)
                        .properties(
                                "executors.watch.file=" + file,
                                "executors.watch.interval=1h",
                                "spring.cloud.config.enabled=false")
                        .initializers(variables(variables))
                        .run(arguments),
                file);
    }

    RegisteredPool pool(String name) {
        return context.getBean(PoolRegistry.class).find(name).orElseThrow();
    }

    ReloadStatus status() {
        return context.getBean(DefaultPoolRegistry.class).reloadStatus();
    }

    ReloadStatus reload(String text) throws IOException {
        Files.writeString(file, text + "\n");
        context.getBean(ConfigurationReloader.class).poll();
        context.getBean(ConfigurationReloader.class).poll();
        return status();
    }

    @Override
    public void close() {
        context.close();
    }
}
