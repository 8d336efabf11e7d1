package example;

import static example.Apps.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.DropReason;
import dev.executors.ManagedPool;
import dev.executors.PoolSettings;
import dev.executors.RejectReason;
import dev.executors.RejectionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.TaskRejectedException;

@Timeout(60)
class BatchTest {
    private static final int ITEMS = 100;
    private static final boolean BATCH_5 = BatchRecipe.VERSION == 5;

    /** Batch 5 submits chunks up to its throttle limit. Batch 6 submits the items of one chunk. */
    private static final int TASKS_AT_ONCE = BATCH_5 ? 4 : 10;

    private final Numbers numbers = new Numbers();
    private final CompletableFuture<String> outcome = new CompletableFuture<>();
    private ConfigurableApplicationContext app;
    private ManagedPool imports;
    private ManagedPool jobs;
    private volatile Thread jobThread;

    /** Processes nothing until its gate opens. */
    static class Numbers implements BatchRecipe.Items {
        final CountDownLatch gate = new CountDownLatch(1);
        final AtomicInteger next = new AtomicInteger();
        final AtomicInteger entered = new AtomicInteger();
        final Set<String> readers = ConcurrentHashMap.newKeySet();
        final Set<String> processors = ConcurrentHashMap.newKeySet();
        final Set<String> writers = ConcurrentHashMap.newKeySet();
        final Queue<Integer> written = new ConcurrentLinkedQueue<>();

        @Override
        public Integer read() {
            readers.add(Apps.thread());
            int number = next.getAndIncrement();
            return number < ITEMS ? number : null;
        }

        @Override
        public Integer process(Integer number) throws InterruptedException {
            processors.add(Apps.thread());
            entered.incrementAndGet();
            gate.await();
            return number;
        }

        @Override
        public void written(List<? extends Integer> items) {
            writers.add(Apps.thread());
            written.addAll(items);
        }
    }

    @BeforeEach
    void start() {
        app = Apps.start(BatchRecipe.class, "batch.yml", numbers);
        imports = app.getBean("imports", ManagedPool.class);
        jobs = app.getBean("jobs", ManagedPool.class);
    }

    @AfterEach
    void stop() {
        numbers.gate.countDown();
        soon().until(outcome::isDone);
        app.close();
    }

    @Test
    void theStepRunsOnThePoolAndUsesNoMoreThreadsThanItHasTasks() throws Exception {
        // A thread may not be back from one chunk when the next comes, so only a thread for each item is always enough.
        imports.reconfigure(settings -> settings.coreSize(16).maxSize(ITEMS));
        launchOn(jobs);
        soon().during(Duration.ofMillis(200)).until(() -> numbers.entered.get() == TASKS_AT_ONCE);
        assertCompletes();
        assertThat(numbers.processors).allMatch(name -> name.startsWith("imports-"));
        assertThat(numbers.readers).allMatch(name -> name.startsWith(BATCH_5 ? "imports-" : "jobs-"));
        assertThat(numbers.writers).allMatch(name -> name.startsWith(BATCH_5 ? "imports-" : "jobs-"));
    }

    @Test
    void underTheRecipeAFullPoolMakesTheJobsThreadHelp() throws Exception {
        imports.reconfigure(settings -> settings.coreSize(2).maxSize(2));
        launchOn(jobs);
        soon().until(() -> numbers.processors.contains("jobs-1"));
        assertCompletes();
    }

    @Test
    void underBlockAFullPoolMakesTheJobWait() throws Exception {
        imports.reconfigure(settings -> oneThread(settings, 1).rejectionPolicy(RejectionPolicy.BLOCK));
        launchOn(jobs);
        soon().until(() -> jobWaitsIn("dev.executors.Engine"));
        assertCompletes();
        assertThat(numbers.processors).containsExactly("imports-1");
    }

    @Test
    void waitingTasksOutliveQueueTimeoutAndDiscardOldest() throws Exception {
        Duration timeout = Duration.ofMillis(300);
        imports.reconfigure(
                settings -> oneThread(settings, TASKS_AT_ONCE + 1).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
        CountDownLatch release = Apps.occupy(imports);
        imports.reconfigure(settings -> settings.queueTimeout(timeout));
        launchOn(jobs);
        soon().until(() -> imports.stats().queueSize() == TASKS_AT_ONCE);

        // Younger tasks of another kind show that both settings are at work.
        Future<?> evicted = imports.submit(() -> {});
        Future<?> expired = imports.submit(() -> {});
        assertThat(evicted).isCancelled();
        soon().until(() -> imports.stats().oldestWait().compareTo(timeout.multipliedBy(2)) > 0);
        release.countDown();

        assertCompletes();
        assertThat(expired).failsWithin(Duration.ofSeconds(10));
        assertThat(imports.stats().dropped())
                .containsEntry(DropReason.EVICTED, 1L)
                .containsEntry(DropReason.EXPIRED, 1L);
    }

    @ParameterizedTest
    @EnumSource(names = {"ABORT", "DISCARD", "DISCARD_OLDEST", "BLOCK"})
    void aRejectionFailsTheStep(RejectionPolicy policy) throws Exception {
        imports.reconfigure(
                settings -> oneThread(settings, 1).rejectionPolicy(policy).blockTimeout(Duration.ofMillis(10)));
        launchOn(jobs);
        soon().until(() -> imports.stats().rejected().get(RejectReason.FULL) >= 1);
        numbers.gate.countDown();
        assertThat(outcome.get()).startsWith("FAILED").contains("Pool 'imports' is full");
    }

    @Test
    void aRunTimeoutFailsTheStep() throws Exception {
        imports.reconfigure(settings -> settings.coreSize(16).maxSize(16).runTimeout(Duration.ofMillis(300)));
        launchOn(jobs);
        assertThat(outcome.get()).startsWith("FAILED");
        assertThat(numbers.written).isEmpty();
    }

    @Test
    void aGracefulStopFinishesAJobThatRunsOnADeclaredPool() throws Exception {
        imports.reconfigure(settings -> settings.shutdownTimeout(Duration.ofSeconds(6)));
        launchOn(jobs);
        soon().until(() -> numbers.entered.get() >= 4);
        var stop = CompletableFuture.runAsync(app::close);
        soon().until(this::rejectsOutsiders);
        assertCompletes();
        stop.get();
    }

    @Test
    void aForcedStopEndsAJobThatRunsOnADeclaredPool() throws Exception {
        launchOn(jobs);
        soon().until(() -> numbers.entered.get() >= 4);
        stopByForce();
        assertThat(outcome.get()).doesNotStartWith("COMPLETED");
        assertThat(numbers.written).isEmpty();
        soon().until(() -> jobs.isTerminated() && imports.isTerminated());
    }

    @Test
    void aForcedStopThatCancelsWaitingTasksEndsTheStep() throws Exception {
        imports.reconfigure(settings -> oneThread(settings, 100));
        launchOn(job -> new Thread(job).start());
        soon().until(() -> numbers.entered.get() == 1 && imports.stats().queueSize() == TASKS_AT_ONCE - 1);
        stopByForce();
        assertThat(imports.stats().dropped()).containsEntry(DropReason.STOPPED, TASKS_AT_ONCE - 1L);
        assertThat(outcome.get()).doesNotStartWith("COMPLETED");
    }

    private static PoolSettings.Builder oneThread(PoolSettings.Builder settings, int queueCapacity) {
        return settings.coreSize(1).maxSize(1).queueCapacity(queueCapacity);
    }

    private void launchOn(Executor executor) {
        var launcher = app.getBean(BatchRecipe.Launcher.class);
        executor.execute(() -> {
            jobThread = Thread.currentThread();
            try {
                outcome.complete(launcher.call());
            } catch (Exception e) {
                outcome.complete(e.toString());
            }
        });
    }

    private void stopByForce() {
        for (ManagedPool pool : List.of(imports, jobs)) {
            pool.reconfigure(settings -> settings.shutdownTimeout(Duration.ofMillis(200)));
        }
        app.close();
    }

    private boolean rejectsOutsiders() {
        try {
            imports.execute(() -> {});
            return false;
        } catch (TaskRejectedException e) {
            return true;
        }
    }

    private void assertCompletes() throws Exception {
        numbers.gate.countDown();
        assertThat(outcome.get()).startsWith("COMPLETED");
        assertThat(numbers.written)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, ITEMS).boxed().toList());
    }

    private boolean jobWaitsIn(String type) {
        Thread thread = jobThread;
        return thread != null
                && thread.getState() != Thread.State.RUNNABLE
                && Stream.of(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals(type));
    }
}
