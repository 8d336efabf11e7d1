package dev.executors;

import static dev.executors.Eventually.until;
import static dev.executors.Eventually.untilCollected;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pool's future does as the JDK's does. Both are run by the test, as a rejection handler might run them. */
@ParameterizedClass
@ValueSource(strings = {"ours", "jdk"})
class FutureParityTest extends PoolFixture {
    private final ManagedPool paused = pool(settings -> settings.paused(true));

    @Parameter
    String maker;

    @ParameterizedTest
    @ValueSource(strings = {"success", "failure", "cancellation"})
    void everyWaiterIsReleasedBy(String ending) {
        RunnableFuture<String> future = future(() -> {
            if (ending.equals("failure")) {
                throw failure;
            }
            return "value";
        });
        List<Caller<String>> waiters = IntStream.range(0, 6)
                .mapToObj(i -> call(() -> i % 2 == 0 ? future.get() : future.get(1, DAYS)))
                .toList();
        waiters.forEach(waiter -> until(() -> LockSupport.getBlocker(waiter.thread()) == future));

        if (ending.equals("cancellation")) {
            future.cancel(false);
        } else {
            future.run();
        }

        assertThat(waiters).allSatisfy(waiter -> {
            switch (ending) {
                case "success" -> assertThat(waiter.result().get()).isEqualTo("value");
                case "failure" ->
                    assertThat(causeOf(waiter.result()))
                            .isInstanceOf(ExecutionException.class)
                            .hasCause(failure);
                default -> assertThat(causeOf(waiter.result())).isInstanceOf(CancellationException.class);
            }
        });
    }

    @Test
    void aWaiterThatGivesUpIsForgottenAndTheOthersAreNot() throws Exception {
        RunnableFuture<String> future = future(() -> "value");
        Caller<String> patient = call(future::get).whenBlocked();

        untilCollected(List.of(threadThatGaveUp(future, true), threadThatGaveUp(future, false)));
        future.run();

        assertThat(patient.result().get()).isEqualTo("value");
    }

    private static WeakReference<Thread> threadThatGaveUp(RunnableFuture<String> future, boolean interrupted) {
        Caller<String> waiter = call(() -> future.get(interrupted ? DAYS.toNanos(1) : 1_000_000, NANOSECONDS));
        if (interrupted) {
            waiter.whenBlocked().thread().interrupt();
        }
        assertThat(causeOf(waiter.result()))
                .isInstanceOf(interrupted ? InterruptedException.class : TimeoutException.class);
        return new WeakReference<>(waiter.thread());
    }

    @Test
    void anInterruptComesBeforeATimeoutAndAfterAResult() throws Exception {
        RunnableFuture<String> future = future(() -> "value");
        assertThatThrownBy(() -> future.get(Long.MIN_VALUE, NANOSECONDS)).isInstanceOf(TimeoutException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> future.get(0, DAYS)).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isFalse();

        future.run();

        Thread.currentThread().interrupt();
        String value = future.get();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(value).isEqualTo("value");
    }

    @Test
    void theTaskRunsOnceHoweverOftenItsFutureIsRun() throws Exception {
        Gate gate = gate();
        RunnableFuture<Object> future = future(Executors.callable(gate));
        Caller<Object> first = start(future);
        gate.awaitEntered(1);

        future.run();
        assertThat(future).isNotDone();
        gate.open();
        first.result().get();
        future.run();

        assertThat(gate.entered()).isOne();
        assertThat(future.cancel(true)).isFalse();
        assertThat(future).isDone().isNotCancelled();
    }

    @Test
    void aTaskThatRunsItsOwnFutureRunsOnce() {
        AtomicReference<Runnable> self = new AtomicReference<>();
        self.set(future(() -> {
            ran.add("entered");
            if (ran.size() == 1) {
                self.get().run();
            }
            return null;
        }));

        self.get().run();

        assertThat(ran).containsExactly("entered");
    }

    @Test
    void anyValueIsAResult() throws Exception {
        for (Object value : new Object[] {null, failure, Thread.currentThread()}) {
            RunnableFuture<Object> future = future(() -> value);
            future.run();
            assertThat(future.get()).isSameAs(value);
        }
    }

    @Test
    void aRunDoesNotEndBeforeTheInterruptOfItsCancellationLands() throws Exception {
        Gate task = gate();
        Gate interrupting = gate();
        RunnableFuture<Object> future = future(Executors.callable(task));
        Runnable runAndLook = () -> {
            future.run();
            ran.add(Thread.interrupted() ? "interrupted" : "not yet interrupted");
        };
        Thread runner = new Thread(runAndLook) {
            @Override
            public void interrupt() {
                interrupting.run();
                super.interrupt();
            }
        };
        runner.start();
        task.awaitEntered(1);
        Caller<Boolean> canceller = call(() -> future.cancel(true));
        interrupting.awaitEntered(1);
        assertThat(future).isCancelled();
        assertThat(future.cancel(true)).isFalse();

        task.open();
        until(() -> hasLeftTask(runner));
        interrupting.open();

        awaitRan("interrupted");
        assertThat(canceller.result().get()).isTrue();
    }

    private static boolean hasLeftTask(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .noneMatch(frame -> frame.getMethodName().equals("call"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFutureThatIsKeptLetsGoOfItsTask(boolean cancelled) {
        Callable<Object> task = Executors.callable(task("kept"));
        RunnableFuture<Object> future = future(task);
        WeakReference<Object> remains = new WeakReference<>(task);
        task = null;

        if (cancelled) {
            future.cancel(false);
        } else {
            future.run();
        }
        paused.resume();

        untilCollected(List.of(remains));
        assertThat(future).isDone();
    }

    private <T> RunnableFuture<T> future(Callable<T> task) {
        return maker.equals("ours") ? (RunnableFuture<T>) paused.submit(task) : new FutureTask<>(task);
    }
}
