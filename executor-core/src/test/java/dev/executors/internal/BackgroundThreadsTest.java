package dev.executors.internal;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.internal.BackgroundThreads.Job;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class BackgroundThreadsTest {
    private static final long SOON = MILLISECONDS.toNanos(1);

    @Test
    void aRepeatingJobOutlastsErrorsAndInterruptsAndIsLoggedOnce() throws Exception {
        CountDownLatch runs = new CountDownLatch(5);
        try (CaughtLines caught = new CaughtLines()) {
            Job job = BackgroundThreads.every("failing", SOON, () -> {
                if (!Thread.currentThread().isInterrupted()) {
                    runs.countDown();
                }
                Thread.currentThread().interrupt();
                throw new StackOverflowError("too deep");
            });
            runs.await();
            job.stop();

            Log.flush(Duration.ofSeconds(20));
            assertThat(caught.lines)
                    .filteredOn(line -> line.contains("failing"))
                    .containsExactly(
                            "failing: The background job failing has failed. It goes on, and logs no more failures for 10m.");
        }
    }

    @Test
    void aJobThatFailsBeforeItSetsItsNextRunIsTriedAgain() throws Exception {
        CountDownLatch runs = new CountDownLatch(2);
        BackgroundThreads.job("retried", () -> {
                    runs.countDown();
                    if (runs.getCount() > 0) {
                        throw new OutOfMemoryError("expected");
                    }
                })
                .runAfter(0);

        runs.await();
    }

    @Test
    void jobsThatHangHoldUpNoOther() throws Exception {
        Semaphore hang = new Semaphore(0);
        CountDownLatch begun = new CountDownLatch(20);
        try {
            for (int i = 0; i < 20; i++) {
                BackgroundThreads.job("hanging", () -> {
                            begun.countDown();
                            hang.acquireUninterruptibly();
                        })
                        .runAfter(i % 2 * SOON);
            }
            begun.await();
        } finally {
            hang.release(20);
        }
    }

    @Test
    void aJobThatIsAskedForWhileItRunsRunsOnceMoreAfterwards() throws Exception {
        Semaphore begun = new Semaphore(0);
        Semaphore end = new Semaphore(0);
        Job job = BackgroundThreads.job("serial", () -> {
            begun.release();
            end.acquireUninterruptibly();
        });
        job.runAfter(HOURS.toNanos(1));
        job.runAfter(0);
        begun.acquire();

        job.runAfter(0);
        job.runAfter(0);
        awaitLaterJob();
        assertThat(begun.availablePermits()).isZero();

        end.release(3);
        begun.acquire();
        awaitLaterJob();
        assertThat(begun.availablePermits()).isZero();
    }

    @Test
    void aStoppedJobNeverRuns() throws Exception {
        AtomicInteger runs = new AtomicInteger();
        Job job = BackgroundThreads.job("stopped", runs::incrementAndGet);
        job.stop();
        job.runAfter(0);

        awaitLaterJob();
        assertThat(runs).hasValue(0);
    }

    @Test
    void aJobHasItsNameAndOnlyTheClassLoaderThatItAskedFor() throws Exception {
        CompletableFuture<ClassLoader> asked = new CompletableFuture<>();
        CompletableFuture<ClassLoader> unasked = new CompletableFuture<>();
        CompletableFuture<String> name = new CompletableFuture<>();
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader application = new URLClassLoader(new URL[0])) {
            Thread.currentThread().setContextClassLoader(application);
            BackgroundThreads.once(
                            "asked", () -> asked.complete(Thread.currentThread().getContextClassLoader()))
                    .withCallersClassLoader()
                    .runNowOrHere();
            assertThat(asked.get()).isSameAs(application);

            BackgroundThreads.run("unasked", () -> {
                name.complete(Thread.currentThread().getName());
                unasked.complete(Thread.currentThread().getContextClassLoader());
            });
            assertThat(unasked.get()).isNotSameAs(application);
            assertThat(name.get()).isEqualTo("unasked");
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    private static void awaitLaterJob() throws InterruptedException {
        CountDownLatch ran = new CountDownLatch(1);
        BackgroundThreads.job("later", ran::countDown).runAfter(30 * SOON);
        ran.await();
    }
}
