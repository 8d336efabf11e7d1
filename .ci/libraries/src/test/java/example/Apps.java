package example;

import static org.awaitility.Awaitility.await;

import dev.executors.ManagedPool;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Starts Boot applications, and waits for them. */
final class Apps {
    @EnableAutoConfiguration
    static class Boot {}

    static {
        // Boot would reset the one logging system of the JVM at each start, under the applications that are running.
        System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    }

    private Apps() {}

    static SpringApplicationBuilder of(Class<?>... sources) {
        return new SpringApplicationBuilder(sources)
                .sources(Boot.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .web(WebApplicationType.NONE)
                .properties("spring.batch.job.enabled=false", "spring.artemis.embedded.enabled=false");
    }

    /** The settings win over the file's. */
    static ConfigurableApplicationContext start(Class<?> recipe, String file, Object bean, String... settings) {
        return of(recipe)
                .properties("spring.config.location=classpath:" + file)
                .initializers((GenericApplicationContext context) ->
                        context.registerBean("subject", typeOf(bean), () -> bean))
                .run(Stream.of(settings).map("--"::concat).toArray(String[]::new));
    }

    @SuppressWarnings("unchecked")
    private static Class<Object> typeOf(Object bean) {
        return (Class<Object>) bean.getClass();
    }

    static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30));
    }

    /** Holds one thread of the pool until the latch opens or the pool interrupts it. */
    static CountDownLatch occupy(ManagedPool pool) throws InterruptedException {
        var started = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        pool.submit(() -> {
            started.countDown();
            release.await();
            return null;
        });
        started.await();
        return release;
    }

    static String thread() {
        return Thread.currentThread().getName();
    }
}
