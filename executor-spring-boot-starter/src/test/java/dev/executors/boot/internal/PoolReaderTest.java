package dev.executors.boot.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.SparseAdapter;
import dev.executors.boot.internal.registry.DefaultPoolRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;

@ExtendWith(CapturedLog.class)
class PoolReaderTest {
    private final DefaultPoolRegistry registry = new DefaultPoolRegistry(Clock.systemUTC(), change -> {});
    private final RegisteredPool pool = registry.register("legacy", new SparseAdapter());

    @AfterEach
    void close() {
        registry.unregister("legacy");
        registry.close();
    }

    @Test
    void aCallThatHangsHoldsOneThreadAndIsLoggedOnce(CapturedOutput log) {
        PoolReader reader = new PoolReader("the test", Duration.ofMillis(50));
        Semaphore answer = new Semaphore(0);
        AtomicInteger calls = new AtomicInteger();

        for (int i = 0; i < 20; i++) {
            assertThatThrownBy(() -> reader.read(pool, () -> {
                        calls.incrementAndGet();
                        answer.acquireUninterruptibly();
                        return "late";
                    }))
                    .hasMessage("It did not answer within 50ms.");
        }
        answer.release(20);

        await().ignoreExceptions().until(() -> reader.read(pool, () -> "now").equals("now"));
        assertThat(calls).hasValue(1);
        assertThat(log.getAll())
                .containsOnlyOnce("The figures of pool 'legacy' are missing from the test")
                .containsOnlyOnce("Pool 'legacy' is back in the test");
    }

    @Test
    void whatAnAdapterThrowsIsNamedAndOnlyTheLogHasItsMessage(CapturedOutput log) {
        PoolReader reader = new PoolReader("the test", Duration.ofMinutes(1));

        assertThatThrownBy(() -> reader.read(pool, () -> {
                    throw new NoClassDefFoundError("password=1");
                }))
                .hasMessage("Reading it threw java.lang.NoClassDefFoundError.");

        assertThat(log.getAll()).contains("password=1");
    }
}
