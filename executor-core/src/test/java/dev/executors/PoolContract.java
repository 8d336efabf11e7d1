package dev.executors;

import static dev.executors.Eventually.eventually;
import static dev.executors.Eventually.until;
import static dev.executors.Eventually.untilParked;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for the JDK's pool and for ours alike. Both run on the real clock, and no test has an upper time limit. */
abstract class PoolContract extends PoolFixture {
    record Counts(int threads, int largest, int queued, long accepted, long completed) {}

    /** Builds the pool under test. The factory may be null. */
    abstract ExecutorService create(PoolSettings settings, ThreadFactory factory);

    abstract Counts counts(ExecutorService pool);

    abstract void resize(ExecutorService pool, int size);

    abstract boolean remove(ExecutorService pool, Runnable task);

    abstract void purge(ExecutorService pool);

    private ExecutorService with(Consumer<PoolSettings.Builder> settings) {
        return checked.track(create(settings(settings), null));
    }

    private ExecutorService fixed(int size) {
        return checked.track(create(PoolSettings.fixed(size), null));
    }

    private Callable<Object> failing() {
        return Executors.callable(this::throwFailure);
    }

    @Test
    void admitsToCoreThenQueueThenMaxThenRejects() {
        ExecutorService pool = with(s -> s.coreSize(2).maxSize(3).queueCapacity(2));
        assertThat(counts(pool).threads()).isZero();
        Gate gate = gate().occupy(pool, 2);
        pool.execute(task("a"));
        pool.execute(task("b"));
        assertThat(counts(pool)).isEqualTo(new Counts(2, 2, 2, 4, 0));

        gate.occupy(pool, 1);
        assertRejected(() -> pool.execute(task("c")));
        assertThat(counts(pool)).isEqualTo(new Counts(3, 3, 2, 5, 0));

        gate.open();
        eventually(() -> assertThat(counts(pool)).isEqualTo(new Counts(3, 3, 0, 5, 5)));
        assertThat(ran).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void startsACoreThreadEvenThoughAnotherIsIdle() throws Exception {
        ExecutorService pool = fixed(2);
        for (int i = 0; i < 3; i++) {
            pool.submit(NOTHING).get();
        }
        assertThat(counts(pool).threads()).isEqualTo(2);
    }

    @Test
    void runsQueuedTasksWithNoCoreThreads() throws Exception {
        ExecutorService pool = with(s -> s.coreSize(0).maxSize(4));
        assertThat(pool.submit(() -> 42).get()).isEqualTo(42);
        assertThat(counts(pool).largest()).isOne();
    }

    @Test
    void oneThreadRunsTasksInOrder() {
        ExecutorService pool = fixed(1);
        Gate gate = gate().occupy(pool, 1);
        IntStream.range(0, 1000).forEach(i -> pool.execute(task(i)));
        gate.open();
        IntStream.range(1000, 2000).forEach(i -> pool.execute(task(i)));
        awaitRan(IntStream.range(0, 2000).boxed().toArray());
    }

    @Test
    void aDirectHandOffNeverQueues() {
        ExecutorService pool = with(s -> s.coreSize(0).maxSize(2).queueType(QueueType.SYNCHRONOUS));
        gate().occupy(pool, 2);
        assertRejected(() -> pool.execute(NOTHING));
        assertThat(counts(pool).queued()).isZero();
    }

    @Test
    void aCachedPoolGrowsAndThenReusesItsThreads() throws Exception {
        ExecutorService pool = checked.track(create(PoolSettings.cached(), null));
        Gate gate = gate().occupy(pool, 5);
        gate.open();
        until(() -> counts(pool).completed() == 5);
        gate.threads().forEach(Eventually::untilParked);
        assertThat(pool.submit(Thread::currentThread).get()).isIn(gate.threads());
    }

    @Test
    void callerRunsWhenFullAndGetsTheFailure() throws Exception {
        ExecutorService pool = with(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.CALLER_RUNS));
        gate().occupy(pool, 1);
        assertThat(pool.submit(Thread::currentThread).get()).isSameAs(Thread.currentThread());
        assertThatThrownBy(() -> pool.execute(this::throwFailure)).isSameAs(failure);
        assertThat(causeOf(pool.submit(failing()))).isSameAs(failure);
    }

    @ParameterizedTest
    @CsvSource({"DISCARD, a, b", "DISCARD_OLDEST, b, c"})
    void discardsTheNewestOrTheOldest(RejectionPolicy policy, String first, String second) throws Exception {
        ExecutorService pool = with(s -> s.coreSize(1).queueCapacity(2).rejectionPolicy(policy));
        Gate gate = gate().occupy(pool, 1);
        Stream.of("a", "b", "c").forEach(label -> pool.execute(task(label)));
        gate.open();
        pool.shutdown();
        assertThat(pool.awaitTermination(1, MINUTES)).isTrue();
        assertThat(ran).containsExactly(first, second);
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 0"})
    void idleThreadsTimeOut(boolean coreToo, int remaining) throws Exception {
        ExecutorService pool = with(s ->
                s.coreSize(1).maxSize(3).queueCapacity(0).keepAlive(ofMillis(1)).allowCoreThreadTimeout(coreToo));
        gate().occupy(pool, 3).open();
        eventually(() -> assertThat(counts(pool).threads()).isEqualTo(remaining));
        assertThat(pool.submit(() -> 42).get()).isEqualTo(42);
        assertThat(counts(pool).largest()).isEqualTo(3);
    }

    @Test
    void prestartsCoreThreads() {
        assertThat(counts(with(s -> s.coreSize(3).maxSize(5).prestart(true))).threads())
                .isEqualTo(3);
    }

    @Test
    void growingStartsThreadsForWaitingTasks() {
        ExecutorService pool = fixed(1);
        Gate gate = gate().occupy(pool, 1);
        IntStream.range(0, 5).forEach(i -> pool.execute(gate));
        resize(pool, 3);
        gate.awaitEntered(3);
        assertThat(counts(pool).queued()).isEqualTo(3);
    }

    @Test
    void usesTheThreadFactoryAndItsHandlerOfFailures() {
        ExecutorService pool = checked.track(create(PoolSettings.single(), worker -> {
            Thread thread = new Thread(worker, "custom");
            thread.setUncaughtExceptionHandler((failed, thrown) -> ran.add(List.of(failed.getName(), thrown)));
            return thread;
        }));
        pool.execute(this::throwFailure);
        awaitRan(List.of("custom", failure));
        assertThat(pool.submit(() -> 42)).succeedsWithin(ofMinutes(1)).isEqualTo(42);
    }

    @Test
    void aTimedInvokeAllWithANullSendsNothing() {
        ExecutorService pool = fixed(1);
        List<Callable<Object>> tasks = new ArrayList<>(Collections.nCopies(10_000, Executors.callable(task("sent"))));
        tasks.add(null);
        assertThatThrownBy(() -> pool.invokeAll(tasks, 1, HOURS)).isInstanceOf(NullPointerException.class);
        pool.execute(task("later"));
        awaitRan("later");
    }

    @Test
    void refusesNulls() {
        ExecutorService pool = fixed(1);
        List<Callable<Object>> withNull = Collections.singletonList(null);
        assertThat(List.<Executable>of(
                        () -> pool.execute(null),
                        () -> pool.submit((Runnable) null),
                        () -> pool.submit((Callable<?>) null),
                        () -> pool.submit(null, "result"),
                        () -> pool.invokeAll(null),
                        () -> pool.invokeAll(withNull),
                        () -> pool.invokeAll(List.of(), 1, null),
                        () -> pool.invokeAny(null),
                        () -> pool.invokeAny(withNull)))
                .allSatisfy(call -> assertThatThrownBy(call::execute).isInstanceOf(NullPointerException.class));
        assertThat(counts(pool).accepted()).isZero();
    }

    @Test
    void futuresHoldResultsAndCauses() throws Exception {
        ExecutorService pool = fixed(1);
        Throwable checkedCause = new IOException();
        Error error = new StackOverflowError();
        assertThat(pool.submit(() -> 42).get()).isEqualTo(42);
        assertThat(pool.submit(NOTHING).get()).isNull();
        assertThat(pool.submit(NOTHING, "given").get()).isEqualTo("given");
        assertThat(causeOf(pool.submit(() -> {
                    throw (IOException) checkedCause;
                })))
                .isSameAs(checkedCause);
        assertThat(causeOf(pool.submit(() -> {
                    throw error;
                })))
                .isSameAs(error);
    }

    @Test
    void aWaitThatTimesOutOrIsInterruptedLeavesTheTaskAlone() throws Exception {
        Gate gate = gate();
        Future<String> future = fixed(1).submit(gate, "done");
        assertThatThrownBy(() -> future.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(future::get).isInstanceOf(InterruptedException.class);
        gate.open();
        assertThat(future.get()).isEqualTo("done");
        assertThat(future.cancel(true)).isFalse();
        assertThat(gate.interrupts()).isZero();
    }

    @Test
    void aTaskCancelledInTheQueueNeverRuns() {
        ExecutorService pool = fixed(1);
        Gate gate = gate().occupy(pool, 1);
        Future<?> future = pool.submit(task("cancelled"));
        pool.execute(task("next"));
        assertThat(future.cancel(false)).isTrue();
        assertThat(future.cancel(false)).isFalse();
        assertThatThrownBy(future::get).isInstanceOf(CancellationException.class);
        gate.open();
        awaitRan("next");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancellingInterruptsOnlyIfAskedAndOnlyThatTask(boolean interrupt) throws Exception {
        ExecutorService pool = fixed(1);
        Gate gate = deafGate();
        Future<?> future = pool.submit(gate);
        Future<Boolean> next = pool.submit(Thread::interrupted);
        gate.awaitEntered(1);
        assertThat(future.cancel(interrupt)).isTrue();
        assertThat(future).isCancelled();
        gate.awaitInterrupts(interrupt ? 1 : 0);
        gate.open();
        assertThat(next.get()).isFalse();
        assertThat(gate.interrupts()).isEqualTo(interrupt ? 1 : 0);
    }

    @Test
    void anIdleWorkerSurvivesAnInterrupt() throws Exception {
        ExecutorService pool = fixed(1);
        Thread worker = pool.submit(Thread::currentThread).get();
        untilParked(worker);
        worker.interrupt();
        until(() -> !worker.isInterrupted());
        assertThat(pool.submit(Thread::currentThread).get()).isSameAs(worker);
    }

    @Test
    void invokeAllWaitsForAllAndKeepsTheirOrder() throws Exception {
        ExecutorService pool = fixed(3);
        List<Future<Object>> futures = pool.invokeAll(List.of(() -> "a", failing(), () -> "c"));
        assertThat(futures).hasSize(3).allMatch(Future::isDone);
        assertThat(futures.get(0).get()).isEqualTo("a");
        assertThat(causeOf(futures.get(1))).isSameAs(failure);
        assertThat(futures.get(2).get()).isEqualTo("c");
        assertThat(pool.invokeAll(List.of())).isEmpty();
    }

    @Test
    void invokeAllCancelsWhatMissesItsTime() throws Exception {
        Callable<Object> stuck = Executors.callable(gate());
        assertThat(fixed(1).invokeAll(List.of(stuck, stuck), 5, MILLISECONDS))
                .hasSize(2)
                .allMatch(Future::isCancelled);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptedBulkCallCancelsItsTasks(boolean all) {
        ExecutorService pool = fixed(2);
        Gate gate = gate();
        List<Callable<Object>> tasks = Collections.nCopies(2, Executors.callable(gate));
        Caller<Object> caller = call(() -> all ? pool.invokeAll(tasks) : pool.invokeAny(tasks));
        gate.awaitEntered(2);
        caller.thread().interrupt();
        assertThat(causeOf(caller.result())).isInstanceOf(InterruptedException.class);
        gate.awaitInterrupts(2);
    }

    @Test
    void aRejectedInvokeAllCancelsWhatItHadSubmitted() {
        ExecutorService pool = with(s -> s.coreSize(1).queueCapacity(1));
        Gate gate = gate().occupy(pool, 1);
        List<Callable<Object>> tasks = Collections.nCopies(2, Executors.callable(task("part")));
        assertThatThrownBy(() -> pool.invokeAll(tasks)).isInstanceOf(RejectedExecutionException.class);
        gate.open();
        until(() -> counts(pool).queued() == 0);
        pool.execute(task("later"));
        awaitRan("later");
    }

    @Test
    void invokeAnyGivesTheFirstSuccessAndCancelsTheRest() throws Exception {
        Gate slow = gate();
        Callable<Object> winner = () -> {
            slow.awaitEntered(1);
            return "won";
        };
        assertThat(fixed(3).invokeAny(List.of(failing(), Executors.callable(slow), winner)))
                .isEqualTo("won");
        slow.awaitInterrupts(1);
    }

    @Test
    void invokeAnyFailsWithNoSuccess() {
        ExecutorService pool = fixed(2);
        assertThatThrownBy(() -> pool.invokeAny(List.of(failing(), failing())))
                .isInstanceOf(ExecutionException.class)
                .hasCause(failure);
        assertThatThrownBy(() -> pool.invokeAny(List.of())).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> pool.invokeAny(List.of(Executors.callable(gate())), 5, MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
    }

    @Test
    void aCompletionServiceGivesResultsAsTheyCome() throws Exception {
        ExecutorCompletionService<String> service = new ExecutorCompletionService<>(fixed(2));
        Gate gate = gate();
        service.submit(gate, "slow");
        service.submit(() -> "fast");
        assertThat(service.take().get()).isEqualTo("fast");
        gate.open();
        assertThat(service.take().get()).isEqualTo("slow");
    }

    @Test
    void removesOneOccurrenceOfAWaitingTask() {
        ExecutorService pool = fixed(1);
        Gate gate = gate().occupy(pool, 1);
        Runnable twice = task("twice");
        Stream.of(twice, task("between"), twice).forEach(pool::execute);
        assertThat(remove(pool, twice)).isTrue();
        assertThat(remove(pool, gate)).isFalse();
        gate.open();
        awaitRan("between", "twice");
    }

    @Test
    void purgesCancelledFuturesMadeElsewhere() {
        ExecutorService pool = fixed(1);
        gate().occupy(pool, 1);
        FutureTask<Integer> cancelled = new FutureTask<>(() -> 1);
        pool.execute(cancelled);
        pool.execute(new FutureTask<>(() -> 2));
        cancelled.cancel(false);
        assertThat(counts(pool).queued()).isEqualTo(2);
        purge(pool);
        assertThat(counts(pool).queued()).isOne();
    }

    @Test
    void shutdownFinishesAcceptedWorkAndTakesNoMore() throws Exception {
        ExecutorService pool = fixed(1);
        Gate gate = gate().occupy(pool, 1);
        pool.execute(task("queued"));
        assertThat(pool.isShutdown()).isFalse();
        pool.shutdown();
        pool.shutdown();
        assertThat(pool.isShutdown()).isTrue();
        assertRejected(() -> pool.execute(task("late")));
        assertRejected(() -> pool.submit(task("late")));
        assertThat(pool.awaitTermination(1, MILLISECONDS)).isFalse();
        assertThat(pool.isTerminated()).isFalse();

        gate.open();
        assertThat(pool.awaitTermination(Long.MAX_VALUE, DAYS)).isTrue();
        assertThat(pool.isTerminated()).isTrue();
        assertThat(ran).containsExactly("queued");
        assertThat(gate.interrupts()).isZero();
    }

    @Test
    void shutdownNowInterruptsAndReturnsTheQueueInOrder() throws Exception {
        ExecutorService pool = fixed(2);
        Gate gate = gate().occupy(pool, 2);
        Runnable executed = task("a");
        pool.execute(executed);
        Runnable submitted = (Runnable) pool.submit(task("b"));
        pool.shutdown();
        assertThat(pool.shutdownNow()).containsExactly(executed, submitted);
        assertThat(pool.awaitTermination(1, MINUTES)).isTrue();
        assertThat(pool.shutdownNow()).isEmpty();
        assertThat(gate.interrupts()).isEqualTo(2);
        assertThat(ran).isEmpty();
    }

    @Test
    void anUnusedPoolTerminatesAtOnce() {
        ExecutorService pool = fixed(1);
        pool.shutdown();
        assertThat(pool.isTerminated()).isTrue();
    }

    @Test
    void awaitTerminationCanBeInterrupted() {
        ExecutorService pool = fixed(1);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> pool.awaitTermination(1, HOURS)).isInstanceOf(InterruptedException.class);
    }
}
