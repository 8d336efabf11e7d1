package dev.executors.boot.internal.registry;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.SparseAdapter;
import java.lang.reflect.Method;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;

@ExtendWith(CapturedLog.class)
class AdapterCallerTest {
    private final DefaultPoolRegistry registry = new DefaultPoolRegistry(Clock.systemUTC(), change -> {});
    private final RegisteredPool pool = registry.register("legacy", new SparseAdapter());

    @AfterEach
    void close() {
        registry.unregister("legacy");
        registry.close();
    }

    @Test
    void aCallThatHangsHoldsOneThreadAndIsLoggedOnce(CapturedOutput log) {
        Duration patience = Duration.ofMillis(50);
        Semaphore answer = new Semaphore(0);
        AtomicInteger calls = new AtomicInteger();

        for (int i = 0; i < 20; i++) {
            assertThatThrownBy(() -> AdapterCaller.readFor("the test", patience, pool, () -> {
                        calls.incrementAndGet();
                        answer.acquireUninterruptibly();
                        return "late";
                    }))
                    .hasMessage("It did not answer within 50ms.");
        }
        answer.release(20);

        await().ignoreExceptions()
                .until(() -> AdapterCaller.readFor("the test", patience, pool, () -> "now")
                        .equals("now"));
        assertThat(calls).hasValue(1);
        assertThat(log.getAll())
                .containsOnlyOnce("The figures of pool 'legacy' are missing from the test")
                .containsOnlyOnce("Pool 'legacy' is back in the test");
    }

    @Test
    void aPoolThatWasLateOnceGetsTheWholeWaitAgain() {
        Duration patience = Duration.ofMillis(500);
        Semaphore answer = new Semaphore(0);
        assertThatThrownBy(() -> AdapterCaller.readFor("the test", patience, pool, () -> {
                    answer.acquireUninterruptibly();
                    return "late";
                }))
                .hasMessage("It did not answer within 500ms.");
        answer.release();

        await().ignoreExceptions()
                .until(() -> AdapterCaller.readFor(
                        "the test",
                        patience,
                        pool,
                        () -> new CompletableFuture<Boolean>()
                                .completeOnTimeout(true, 100, MILLISECONDS)
                                .join()));
    }

    @Test
    void theRecorderGetsNoDefaultInPlaceOfTheAdaptersAnswer() {
        assertThat(BoundedReads.class.getMethods()).noneMatch(Method::isDefault);
    }

    @Test
    void whatAnAdapterThrowsIsNamedAndOnlyTheLogHasItsMessage(CapturedOutput log) {
        Duration patience = Duration.ofMinutes(1);

        assertThatThrownBy(() -> AdapterCaller.readFor("the test", patience, pool, () -> {
                    throw new NoClassDefFoundError("password=1");
                }))
                .hasMessage("Reading it threw java.lang.NoClassDefFoundError.");

        assertThat(log.getAll()).contains("password=1");
    }
}
