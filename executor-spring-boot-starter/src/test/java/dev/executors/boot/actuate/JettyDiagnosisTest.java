package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.autoconfigure.StarterContexts;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JettyDiagnosisTest {
    private final QueuedThreadPool jetty = new QueuedThreadPool(8, 8);
    private final Semaphore gate = new Semaphore(0);

    @BeforeEach
    void start() throws Exception {
        jetty.start();
    }

    @AfterEach
    void stop() throws Exception {
        gate.release(20);
        jetty.stop();
    }

    @Test
    void withNoCompletionsABacklogGetsATimedChangeAndNoTrial() {
        StarterContexts.runner()
                .withPropertyValues("management.endpoints.web.exposure.include=executors")
                .withBean("jetty", QueuedThreadPool.class, () -> jetty)
                .run(context -> {
                    for (int i = 0; i < 20; i++) {
                        jetty.execute(this::pollTheGate);
                    }
                    ExecutorsEndpoint endpoint = context.getBean(ExecutorsEndpoint.class);
                    await().atMost(Duration.ofMinutes(1))
                            .untilAsserted(() -> assertThat(JsonPath.<Object>read(
                                            endpoint.view("jetty", "incidents"),
                                            "incidents[*].diagnosis.changes[*].request"))
                                    .asInstanceOf(LIST)
                                    .containsExactly(Map.of("maxSize", 12, "revertAfter", "10m")));

                    RegisteredPool pool =
                            context.getBean(PoolRegistry.class).find("jetty").orElseThrow();
                    pool.change(Map.of("maxSize", 12, "revertAfter", "10m"), null);
                    assertThat(jetty.getThreads()).isEqualTo(12);
                });
    }

    /** Keeps moving, as a thread that serves one request after another does. */
    private void pollTheGate() {
        while (!gate.tryAcquire()) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }
}
