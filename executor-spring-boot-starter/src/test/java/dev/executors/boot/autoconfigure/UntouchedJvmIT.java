package dev.executors.boot.autoconfigure;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.PoolAdvisors;
import dev.executors.boot.actuate.ExecutorsMonitoringAutoConfiguration;
import dev.executors.boot.adapters.ExistingPoolsAutoConfiguration;
import dev.executors.boot.adapters.listeners.ListenerPoolsAutoConfiguration;
import dev.executors.boot.metrics.ExecutorMetricsAutoConfiguration;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import javax.management.MBeanServerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A JVM with Java SE alone. The starter works in it, and settles nothing that is the application's to settle. */
class UntouchedJvmIT {

    @Test
    void theStarterLooksAndChangesNothing(@TempDir Path folder) throws Exception {
        try (var app = new AppProcess(
                folder,
                List.of("--limit-modules=java.se"),
                Service.class,
                "--spring.main.web-application-type=none",
                "--spring.cloud.config.enabled=false",
                "--executors.pools.orders.core-size=1")) {
            assertThat(app.process.waitFor(3, MINUTES)).isTrue();
            assertThat(app.log())
                    .contains("parallelism 20", "MBean servers 0", "contention false")
                    .contains("orders completed 1.0", "legacy completed 1.0", "advised true")
                    .doesNotContain("NoClassDefFoundError");
            assertThat(app.process.exitValue()).isZero();
        }
    }

    @ImportAutoConfiguration({
        ExecutorsAutoConfiguration.class,
        ExistingPoolsAutoConfiguration.class,
        ListenerPoolsAutoConfiguration.class,
        ExecutorsMonitoringAutoConfiguration.class,
        ExecutorMetricsAutoConfiguration.class
    })
    static class Service {
        @Bean
        static ThreadPoolTaskExecutor legacy() {
            return new ThreadPoolTaskExecutor();
        }

        private static void run(String name, ApplicationContext context, SimpleMeterRegistry meters)
                throws InterruptedException {
            context.getBean(name, Executor.class).execute(new FutureTask<>(() -> name));
            var completed = meters.get("executor.completed").tag("name", name).functionCounter();
            while (completed.count() < 1) {
                Thread.sleep(10);
            }
            System.out.printf("%s completed %s%n", name, completed.count());
        }

        public static void main(String[] arguments) throws InterruptedException {
            try (var context = SpringApplication.run(Service.class, arguments)) {
                SimpleMeterRegistry meters = new SimpleMeterRegistry();
                context.getBean("executorsRegistryMetrics", MeterBinder.class).bindTo(meters);
                run("orders", context, meters);
                // Later than a bean or a runner would set it. An idle worker of the JDK's pool settles it by itself.
                System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "20");
                run("legacy", context, meters);
                System.out.println("advised "
                        + context.getBean(PoolAdvisors.class).advice("legacy").isPresent());
                System.out.println("parallelism " + ForkJoinPool.getCommonPoolParallelism());
                System.out.println("MBean servers "
                        + MBeanServerFactory.findMBeanServer(null).size());
                System.out.println(
                        "contention " + ManagementFactory.getThreadMXBean().isThreadContentionMonitoringEnabled());
            }
        }
    }
}
