package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.awaitBlocked;
import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.ManagedPool;
import dev.executors.PoolActivity;
import dev.executors.Setting;
import dev.executors.ThreadType;
import dev.executors.diagnosis.DiagnosisFixture.Work;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Workers that wait for other tasks. */
class DeadlockVerdictsTest {
    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    enum Way {
        FUTURE,
        COMPLETABLE_FUTURE,
        LATCH,
        INVOKE_ALL,
        COMPLETION_SERVICE;

        void runAndWait(ManagedPool pool, Work work) throws Exception {
            Runnable task = () -> DiagnosisFixture.quietly(work);
            Callable<Boolean> call = () -> {
                task.run();
                return true;
            };
            switch (this) {
                case FUTURE -> pool.submit(task).get();
                case COMPLETABLE_FUTURE ->
                    CompletableFuture.runAsync(task, pool).get();
                case LATCH -> {
                    CountDownLatch done = new CountDownLatch(1);
                    pool.execute(() -> {
                        task.run();
                        done.countDown();
                    });
                    done.await();
                }
                case INVOKE_ALL -> pool.invokeAll(List.of(call));
                case COMPLETION_SERVICE -> {
                    var service = new ExecutorCompletionService<Boolean>(pool);
                    service.submit(call);
                    service.take();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void workersThatWaitForTheirOwnQueueAreDeadlocked(Way way) throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        onEveryWorker(pool, () -> way.runAndWait(pool, () -> {}));
        awaitQueued(pool, 2);

        Diagnosis diagnosis = fixture.expect(Verdict.DEADLOCKED, pool);

        assertThat(diagnosis.summary())
                .isEqualTo("Deadlock: 2 workers wait for tasks that are queued behind them in this pool.");
        assertThat(diagnosis.toString()).contains("$Way.runAndWait(");
        assertThat(diagnosis.toString().contains("presumed")).isEqualTo(way != Way.FUTURE && way != Way.INVOKE_ALL);
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "COMPLETABLE_FUTURE"})
    void soAreTwoPoolsThatCallEachOther(Way way) throws Exception {
        ManagedPool orders = fixture.pool("orders", 2);
        ManagedPool stock = fixture.pool("stock", 2);
        onEveryWorker(orders, () -> way.runAndWait(stock, () -> way.runAndWait(orders, () -> {})));
        awaitQueued(orders, 2);

        assertThat(fixture.expect(Verdict.DEADLOCKED, orders).summary())
                .startsWith(
                        "Deadlock through 'orders' and 'stock': 2 workers wait, in the end, for tasks queued in 'orders'");
        Diagnosis ofStock = fixture.expect(Verdict.DEADLOCKED, stock);
        assertThat(ofStock.actions().get(0)).contains("max-size of 'orders' to two");
        assertThat(ofStock.cause().pool()).isEqualTo("orders");
        Diagnosis.Change change = ofStock.changes().get(0);
        assertThat(change.pool()).isEqualTo("orders");

        orders.reconfigure(settings -> settings.coreSize((int) change.settings().get(Setting.CORE_SIZE)));
        DiagnosisFixture.await(() -> orders.stats().completedTaskCount() == 4);
    }

    @Test
    void theAdvisedSizeEndsADeadlockWhoseQueueIsFullOfTasksThatWillWaitToo() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(2).paused(true));
        submit(pool, 10, () -> Way.FUTURE.runAndWait(pool, () -> {}));
        pool.resume();
        awaitQueued(pool, 10);

        assertThat(fixture.expect(Verdict.DEADLOCKED, pool).actions().get(0)).contains("of 'orders' to 24: ");

        pool.reconfigure(settings -> settings.coreSize(24));
        DiagnosisFixture.await(() -> pool.stats().completedTaskCount() == 20);
    }

    @Test
    void soAreTwoPoolsThatEachWaitForTheOthersQueue() throws Exception {
        ManagedPool orders = fixture.pool("orders", 1);
        ManagedPool stock = fixture.pool("stock", 1);
        CountDownLatch both = new CountDownLatch(2);
        submit(orders, 1, () -> meet(both, () -> Way.FUTURE.runAndWait(stock, () -> {})));
        submit(stock, 1, () -> meet(both, () -> Way.LATCH.runAndWait(orders, () -> {})));
        awaitQueued(orders, 1);
        awaitQueued(stock, 1);

        Diagnosis diagnosis = fixture.expect(Verdict.DEADLOCKED, orders);

        assertThat(diagnosis.summary()).contains("queued in 'orders' and 'stock'");
        assertThat(diagnosis.cause())
                .as("the pools do not blame each other")
                .isNotNull()
                .isEqualTo(fixture.expect(Verdict.DEADLOCKED, stock).cause());
    }

    @Test
    void aPoolThatOnlyWaitsForADeadlockIsNeitherBlamedNorResized() throws Exception {
        ManagedPool web = fixture.pool("web", 3);
        ManagedPool orders = fixture.pool("orders", 2);
        ManagedPool stock = fixture.pool("stock", 2);
        onEveryWorker(stock, () -> Way.FUTURE.runAndWait(stock, () -> {}));
        onEveryWorker(web, () -> Way.FUTURE.runAndWait(orders, () -> Way.FUTURE.runAndWait(stock, () -> {})));
        awaitQueued(stock, 4);
        awaitQueued(orders, 1);

        Diagnosis diagnosis = fixture.expect(Verdict.DEADLOCKED, web);

        assertThat(diagnosis.cause().pool()).isEqualTo("stock");
        assertThat(diagnosis.changes()).extracting(Diagnosis.Change::pool).containsExactly("stock");
    }

    @Test
    void soIsARecursionThatRunsOutOfWorkers() throws Exception {
        ManagedPool pool = fixture.pool("orders", 3);
        submit(pool, 1, () -> recurse(pool));
        awaitQueued(pool, 1);

        assertThat(fixture.expect(Verdict.DEADLOCKED, pool).summary()).contains("3 workers wait");
    }

    private static void recurse(ManagedPool pool) throws Exception {
        Way.FUTURE.runAndWait(pool, () -> recurse(pool));
    }

    @ParameterizedTest
    @EnumSource(names = {"FUTURE", "LATCH"})
    void aSubtaskBehindMoreTasksThanAreListedIsNotOverlooked(Way way) throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        CountDownLatch queueIsLong = new CountDownLatch(3);
        onEveryWorker(pool, () -> meet(queueIsLong, () -> way.runAndWait(pool, () -> {})));
        submit(pool, PoolActivity.MAX_WAITING, () -> {});
        queueIsLong.countDown();
        awaitQueued(pool, PoolActivity.MAX_WAITING + 2);

        Diagnosis diagnosis = fixture.expect(Verdict.DEADLOCKED, pool);

        assertThat(diagnosis.toString()).contains("presumed");
        assertThat(diagnosis.changes()).as("20,000 threads, on a guess").isEmpty();
    }

    @Test
    void soIsATaskThatWaitsForItsOwnKey() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        submit(pool.forKey(1), 1, () -> pool.forKey(1).submit(() -> {}).get());
        awaitQueued(pool, 1);

        assertThat(fixture.expect(Verdict.DEADLOCKED, pool).actions())
                .singleElement()
                .asString()
                .contains("its own key");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void soAreVirtualThreads() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(2).threads(ThreadType.VIRTUAL));
        onEveryWorker(pool, () -> Way.COMPLETABLE_FUTURE.runAndWait(pool, () -> {}));
        awaitQueued(pool, 2);

        fixture.expect(Verdict.DEADLOCKED, pool);
    }

    @Test
    void waitingForAPoolThatIsHeldUpElsewhereIsNoDeadlock() throws Exception {
        ManagedPool orders = fixture.pool("orders", 2);
        ManagedPool stock = fixture.pool("stock", 1);
        submit(stock, 1, fixture.end::await);
        submit(orders, 5, () -> Way.FUTURE.runAndWait(stock, () -> {}));
        awaitQueued(stock, 2);

        assertThat(fixture.expect(Verdict.BLOCKED, orders).cause().pool()).isEqualTo("stock");
    }

    @Test
    void norIsWaitingForARemoteReplyWhileAnotherPoolWaitsForThisOne() throws Exception {
        ManagedPool orders = fixture.pool("orders", 2);
        ManagedPool stock = fixture.pool("stock", 2);
        onEveryWorker(orders, () -> new CompletableFuture<>().get());
        onEveryWorker(stock, () -> Way.COMPLETABLE_FUTURE.runAndWait(orders, () -> {}));
        awaitQueued(orders, 2);

        fixture.expect(Verdict.BLOCKED, orders);
    }

    @Test
    void norIsWaitingForSomethingElseAfterSubmittingATask() throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        onEveryWorker(pool, () -> {
            pool.submit(() -> {});
            new ArrayBlockingQueue<>(1).take();
        });
        ManagedPool other = fixture.pool("stock", 2);
        onEveryWorker(other, () -> {
            other.submit(() -> {});
            new FutureTask<>(() -> 1).get();
        });
        awaitQueued(pool, 2);
        awaitQueued(other, 2);

        fixture.expect(Verdict.BLOCKED, pool);
        fixture.expect(Verdict.BLOCKED, other);
    }

    private static void onEveryWorker(ManagedPool pool, Work work) throws InterruptedException {
        int size = pool.settings().coreSize();
        CountDownLatch all = new CountDownLatch(size);
        submit(pool, size, () -> meet(all, work));
        all.await();
    }

    private static void meet(CountDownLatch all, Work then) throws Exception {
        all.countDown();
        all.await();
        then.run();
    }

    private static void awaitQueued(ManagedPool pool, int tasks) throws InterruptedException {
        DiagnosisFixture.await(() -> pool.stats().queueSize() >= tasks);
        awaitBlocked(pool, pool.stats().activeCount());
    }
}
