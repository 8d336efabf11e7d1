package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.STUCK_AFTER;
import static dev.executors.diagnosis.DiagnosisFixture.await;
import static dev.executors.diagnosis.DiagnosisFixture.awaitRunning;
import static dev.executors.diagnosis.DiagnosisFixture.quietly;
import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static dev.executors.diagnosis.DiagnosisFixture.warmUp;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.ManagedScheduler;
import dev.executors.PoolSettings;
import dev.executors.QueueType;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.TaskSubmitter;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test stages an incident on a real pool, makes the first change that the diagnosis offers, and checks the cure. */
class OffersTest {
    /** It takes four threads over a minute. */
    private static final int FLOOD = 3000;

    private static final Semaphore RATES_LOADED = new Semaphore(0);

    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final ScheduledExecutorService callers = Executors.newSingleThreadScheduledExecutor();

    @AfterEach
    void stop() {
        callers.shutdownNow();
    }

    @ParameterizedTest
    @EnumSource(names = {"BOUNDED", "UNBOUNDED"})
    void aFloodOfOneNameGetsTheFairQueueAndIsThenHeldBack(QueueType queue) throws Exception {
        ManagedPool pool = fixture.pool(
                "orders",
                settings -> queue == QueueType.BOUNDED
                        ? settings.coreSize(4).queueCapacity(FLOOD + 1)
                        : settings.coreSize(4).queueType(queue));
        submit(pool.named("export"), FLOOD, OffersTest::call);
        Future<?> checkout = checkout(pool);

        Diagnosis diagnosis = fixture.expect(Verdict.OVERLOADED, pool);
        assertThat(diagnosis.summary()).endsWith("export crowds out the other tasks.");
        assertThat(diagnosis.actions()).anyMatch(action -> action.contains("set fair-by"));
        assertThat(send(diagnosis, pool).settings()).containsEntry(Setting.QUEUE_TYPE, QueueType.FAIR);

        assertServedBeforeTheBacklog(checkout, pool);
        assertServedBeforeTheBacklog(checkout(pool), pool);
        assertHeldBack(pool, "The fair queue holds back export.");
    }

    @Test
    void whatATrialHasUndoneIsNotOfferedAgain() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        submit(pool.named("export"), FLOOD, OffersTest::call);
        checkout(pool);
        Diagnoser.recorderOf(pool).noteUndoneTrial(null, Setting.QUEUE_TYPE, "The change did harm.");

        Diagnosis diagnosis = fixture.expect(Verdict.OVERLOADED, pool);

        assertThat(diagnosis.changes()).isNotEmpty().allMatch(Remedies::resizes);
        assertThat(diagnosis.evidence())
                .anyMatch(fact -> fact.matches("'Make the queue fair' is not offered.*did harm."));
    }

    @Test
    void aNameThatWasTurnedAwayLongAgoIsNoVictim() throws Exception {
        ManagedPool pool = fixture.pool(
                "orders", settings -> settings.coreSize(4).queueCapacity(0).paused(true));
        assertThatThrownBy(() -> checkout(pool)).isInstanceOf(RejectedExecutionException.class);
        pool.reconfigure(settings -> settings.queueCapacity(20).paused(false));
        keepFull(pool.named("export"));

        assertThat(fixture.expect(Verdict.OVERLOADED, pool).summary()).doesNotContain("crowds out");
    }

    @Test
    void aPriorityQueueIsKeptAndGetsALimit() throws Exception {
        ManagedPool pool = fixture.pool(
                "orders",
                settings -> settings.coreSize(4).queueType(QueueType.PRIORITY).queueCapacity(FLOOD + 1));
        submit(pool.named("export"), FLOOD, OffersTest::call);
        Future<?> checkout = checkout(pool);

        Change change = send(fixture.expect(Verdict.OVERLOADED, pool), pool);

        assertThat(change.task()).isEqualTo("export");
        assertThat(change.settings()).containsOnlyKeys(Setting.MAX_RUNNING);
        assertServedBeforeTheBacklog(checkout, pool);
        assertHeldBack(
                pool,
                "export is held back by its max-running of " + change.settings().get(Setting.MAX_RUNNING) + ".");
    }

    @Test
    void aSchedulerGetsALimit() throws Exception {
        ManagedScheduler scheduler = scheduler(4);
        submit(scheduler.named("export"), FLOOD, OffersTest::call);
        Future<?> checkout = checkout(scheduler);

        assertThat(send(fixture.expect(Verdict.OVERLOADED, scheduler), scheduler)
                        .settings())
                .containsOnlyKeys(Setting.MAX_RUNNING);

        assertServedBeforeTheBacklog(checkout, scheduler);
    }

    @Test
    void namesThatShareTheLoadGetThreads() throws Exception {
        ManagedPool pool = fixture.pool("orders", 8);
        for (int i = 0; i < FLOOD; i++) {
            submit(pool.named("kind" + i % 4), 1, OffersTest::call);
        }

        assertThat(fixture.expect(Verdict.OVERLOADED, pool).changes())
                .singleElement()
                .matches(Remedies::resizes);
    }

    @Test
    void tasksThatHangOnEveryThreadGetALimitWithATimeout() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        warmUp(pool);
        submit(pool.named("export"), FLOOD, fixture.end::await);
        Future<?> checkout = checkout(pool);
        awaitRunning(pool, 4, STUCK_AFTER);

        Change change = send(fixture.expect(Verdict.BLOCKED, pool), pool);

        assertThat(change.task()).isEqualTo("export");
        assertThat(change.settings()).containsOnlyKeys(Setting.MAX_RUNNING, Setting.RUN_TIMEOUT);
        assertServedBeforeTheBacklog(checkout, pool);
    }

    @Test
    void socketReadsOnEveryThreadGetNewThreadsThatTheyCannotTake() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            pool.named("checkout").submit(() -> quietly(OffersTest::call)).get();
            submit(pool.named("export"), FLOOD, () -> {
                try (Socket socket = new Socket(silent.getInetAddress(), silent.getLocalPort())) {
                    socket.getInputStream().read();
                }
            });
            Future<?> checkout = checkout(pool);
            awaitRunning(pool, 4, STUCK_AFTER);

            Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, pool);
            assertThat(diagnosis.actions()).anyMatch(action -> action.startsWith("An interrupt cannot end this"));
            assertThat(diagnosis.changes()).hasSize(1);
            assertThat(send(diagnosis, pool).settings()).containsEntry(Setting.QUEUE_TYPE, QueueType.FAIR);

            assertServedBeforeTheBacklog(checkout, pool);
            for (int i = 0; i < 5; i++) {
                assertServedBeforeTheBacklog(checkout(pool), pool);
            }
            pool.shutdownNow();
        }
    }

    @Test
    void whereNothingFreesTheThreadsAPriorityQueueGetsTheLimitAndThenNewThreads() throws Exception {
        CompletableFuture<Void> never = new CompletableFuture<>();
        ManagedPool pool = fixture.pool(
                "orders",
                settings -> settings.coreSize(4).queueType(QueueType.PRIORITY).queueCapacity(FLOOD + 1));
        try {
            submit(pool.named("export"), FLOOD, never::join);
            Future<?> checkout = checkout(pool);
            awaitRunning(pool, 4, STUCK_AFTER);

            assertThat(send(fixture.expect(Verdict.BLOCKED, pool), pool).settings())
                    .containsOnlyKeys(Setting.MAX_RUNNING);
            assertThat(send(fixture.expect(Verdict.BLOCKED, pool), pool)).matches(Remedies::resizes);

            assertServedBeforeTheBacklog(checkout, pool);
        } finally {
            never.complete(null);
        }
    }

    @Test
    void aTenantThatFloodsIsNamed() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        submit(pool.named("sync").forGroup("acme"), FLOOD, OffersTest::call);
        Future<?> other = pool.named("sync").forGroup("globex").submit(() -> {});

        Diagnosis diagnosis = fixture.expect(Verdict.OVERLOADED, pool);
        assertThat(diagnosis.summary()).contains("The group 'acme' crowds out the others");
        send(diagnosis, pool);

        assertServedBeforeTheBacklog(other, pool);
    }

    @Test
    void aFloodWithNoGroupsIsToldOfFairBy() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(4).queueCapacity(20));
        keepFull(pool.named("sync"));

        Diagnosis diagnosis = fixture.expect(Verdict.OVERLOADED, pool);

        assertThat(diagnosis.actions()).anyMatch(action -> action.contains("set fair-by"));
        assertThat(diagnosis.changes()).noneMatch(change -> change.settings().containsKey(Setting.QUEUE_TYPE));
    }

    @Test
    void aKeyThatFillsTheQueueGetsTheFairQueue() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(8).queueCapacity(20));
        TaskSubmitter sync = pool.named("sync");
        submit(sync.forKey("acme"), 1, () -> fixture.end.await());
        keepFull(sync.forKey("acme"));

        Diagnosis diagnosis = fixture.diagnoser(pool).diagnose();
        assertThat(send(diagnosis, pool).settings())
                .as("%s", diagnosis)
                .isEqualTo(Map.of(Setting.QUEUE_TYPE, QueueType.FAIR));

        for (int i = 0; i < 5; i++) {
            List<Future<?>> pair = List.of(
                    sync.forKey("globex").submit(() -> {}),
                    sync.forKey("globex").submit(() -> {}));
            pair.get(1).get(30, SECONDS);
        }
    }

    @Test
    void aPausedNameIsOfferedItsResumption() throws Exception {
        ManagedPool pool = fixture.pool("orders", settings -> settings.task("export", Setting.PAUSED, true));
        Future<?> export = pool.named("export").submit(() -> {});

        Diagnosis diagnosis = fixture.expect(Verdict.HELD_BACK, pool);
        assertThat(diagnosis.summary()).isEqualTo("export is held back by its pause. The other tasks are served.");
        send(diagnosis, pool);

        export.get(30, SECONDS);
    }

    @Test
    void aPausedNameDoesNotMakeAPoolThatHangsServeTheOthers() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(2).task("export", Setting.PAUSED, true));
        submit(pool.named("checkout"), 2, fixture.end::await);
        awaitRunning(pool, 2, STUCK_AFTER);

        assertThat(fixture.expect(Verdict.BLOCKED, pool).summary()).endsWith("export is held back by its pause.");
    }

    @Test
    void aLimitDoesNotHideThatOtherTasksWaitToo() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(4).task("export", Setting.MAX_RUNNING, 1));
        submit(pool.named("export"), 400, OffersTest::call);
        submit(pool.named("checkout"), 400, OffersTest::call);

        fixture.expect(Verdict.OVERLOADED, pool);
    }

    @Test
    void aHungJobStaysReportedBesideFreeThreadsAndIsInterruptedAlone() throws Exception {
        ManagedScheduler scheduler = fixture.watchByDefaultRules(ManagedScheduler.builder("jobs")
                .settings(PoolSettings.builder().coreSize(4).build())
                .build());
        warmUp(scheduler);
        Reindex job = new Reindex();
        var unused = scheduler.scheduleAtFixedRate(job, 0, 20, MILLISECONDS);
        awaitRunning(scheduler, 1, Duration.ofMillis(500));

        Diagnosis diagnosis = fixture.expect(Verdict.UNKNOWN, scheduler);
        assertThat(diagnosis.summary()).startsWith("OffersTest.Reindex has never been seen to succeed");
        assertThat(send(diagnosis, scheduler).action()).isEqualTo(TaskAction.INTERRUPT);

        await(() -> job.runs.get() > 2);
    }

    @Test
    void noInterruptIsOfferedWhereItWouldNotEndTheWaitOrWouldHitASoundRun() throws Exception {
        CompletableFuture<Void> never = new CompletableFuture<>();
        ManagedPool deaf = fixture.pool("deaf", 4);
        ManagedPool mixed = fixture.pool("mixed", 4);
        try {
            submit(deaf.named("export"), 1, never::join);
            submit(mixed.named("export"), 1, never::get);
            submit(mixed.named("export").forKey("steady"), 500, OffersTest::call);
            awaitRunning(deaf, 1, STUCK_AFTER);

            Diagnosis joining = fixture.expect(Verdict.STUCK_TASK, deaf);
            assertThat(joining.changes()).isEmpty();
            assertThat(joining.actions()).anyMatch(action -> action.contains("CompletableFuture.join ignores it"));
            assertThat(fixture.expect(Verdict.STUCK_TASK, mixed).changes())
                    .singleElement()
                    .matches(change -> change.settings().containsKey(Setting.RUN_TIMEOUT));
        } finally {
            never.complete(null);
        }
    }

    /** Two threads can serve 50 calls a second, and 30 come. After a blip, the retries keep the queue full. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueueWhoseCallersHaveLeftGetsTheTimeoutThatEmptiesIt(boolean throughTheJdk) throws Exception {
        ManagedPool pool = fixture.pool("quotes", 2);
        Runnable work = () -> quietly(() -> Thread.sleep(40));
        Supplier<CompletableFuture<?>> attempt =
                () -> (throughTheJdk ? CompletableFuture.runAsync(work, pool) : pool.runAsync(work))
                        .orTimeout(400, MILLISECONDS);
        AtomicInteger servedInARow = new AtomicInteger();
        AtomicInteger gaveUp = new AtomicInteger();
        pool.pause();
        var unused = callers.scheduleAtFixedRate(
                () -> callWithRetries(attempt, 2, servedInARow, gaveUp), 0, 33, MILLISECONDS);
        await(() -> gaveUp.get() > 0);
        pool.resume();
        await(() -> pool.stats().completedTaskCount() > 10);

        Diagnosis diagnosis = fixture.expect(Verdict.FAILING, pool);
        assertThat(diagnosis.summary()).startsWith("The callers have left");
        assertThat(servedInARow.get()).isLessThan(10);
        assertThat(send(diagnosis, pool).settings()).containsOnlyKeys(Setting.QUEUE_TIMEOUT);

        await(() -> servedInARow.get() >= 20);
    }

    @Test
    void tasksWhoseOwnCallsTimeOutHaveNotLostTheirCallers() throws Exception {
        ManagedPool pool = fixture.pool("quotes", 4);
        for (int i = 0; i < FLOOD; i++) {
            var unused = CompletableFuture.runAsync(
                    () -> new CompletableFuture<>().orTimeout(20, MILLISECONDS).join(), pool);
        }

        assertThat(fixture.diagnoser(pool).diagnose().toString()).doesNotContain("callers have left", "queue-timeout");
    }

    @Test
    void aPoolThatKeepsUpByFailingIsNotHealthy() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        AtomicInteger calls = new AtomicInteger();
        Runnable mostlyFails = () -> {
            if (calls.incrementAndGet() % 4 > 0) {
                throw new IllegalStateException();
            }
        };
        var unused = callers.scheduleAtFixedRate(() -> pool.named("fulfil").submit(mostlyFails), 0, 5, MILLISECONDS);

        assertThat(fixture.expect(Verdict.FAILING, pool).summary())
                .matches(
                        "7.% of the tasks fail, .* fulfil is among them, lately with java.lang.IllegalStateException.*");
    }

    @Test
    void threadsAreNotOfferedAgainAfterTheirTrialWasUndone() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        submit(pool, FLOOD, OffersTest::call);
        Diagnoser.recorderOf(pool).noteUndoneTrial(null, Setting.MAX_SIZE, "The change did harm.");

        Diagnosis diagnosis = fixture.expect(Verdict.OVERLOADED, pool);

        assertThat(diagnosis.changes()).isEmpty();
        assertThat(diagnosis.moreThreads()).isEqualTo(MoreThreads.WOULD_NOT_HELP);
        assertThat(diagnosis.evidence()).contains("A trial of more threads was undone. The change did harm.");
    }

    /** Threads that wait for a class are runnable. This asks the rule itself, since an earlier one names the class. */
    @Test
    void runnableThreadsThatUseNoCpuAreNotShortOfIt() throws Exception {
        ManagedPool pool = fixture.pool("web", 6);
        try {
            submit(pool, 20, () -> Rates.use());
            awaitRunning(pool, 6, Duration.ofMillis(100));
            Observation seen = Observation.of(Diagnoser.recorderOf(pool), Duration.ofMillis(200));

            Finding finding = new CongestionRules(seen, new TaskFlow(seen), Trend.of(seen.recorder()), 2).decide();

            assertThat(finding.verdict).isEqualTo(Verdict.BLOCKED);
        } finally {
            RATES_LOADED.release();
        }
    }

    private static void callWithRetries(
            Supplier<CompletableFuture<?>> attempt, int retries, AtomicInteger servedInARow, AtomicInteger gaveUp) {
        var unused = attempt.get().whenComplete((value, failure) -> {
            if (failure == null) {
                servedInARow.incrementAndGet();
            } else if (retries > 0) {
                callWithRetries(attempt, retries - 1, servedInARow, gaveUp);
            } else {
                servedInARow.set(0);
                gaveUp.incrementAndGet();
            }
        });
    }

    private void keepFull(TaskSubmitter tasks) {
        Runnable fill = () -> assertThatThrownBy(() -> submit(tasks, FLOOD, OffersTest::call))
                .isInstanceOf(RejectedExecutionException.class);
        fill.run();
        var unused = callers.scheduleWithFixedDelay(fill, 0, 20, MILLISECONDS);
    }

    private ManagedScheduler scheduler(int threads) {
        return fixture.watch(ManagedScheduler.builder("jobs")
                .settings(PoolSettings.builder().coreSize(threads).build())
                .build());
    }

    private void assertHeldBack(ManagedExecutor pool, String sentence) throws InterruptedException {
        Diagnosis diagnosis = fixture.expect(Verdict.HELD_BACK, pool);
        assertThat(diagnosis.summary()).isEqualTo(sentence + " The other tasks are served.");
        boolean fair = pool.settings().queueType() == QueueType.FAIR;
        assertThat(diagnosis.moreThreads()).isEqualTo(fair ? MoreThreads.UNKNOWN : MoreThreads.WOULD_NOT_HELP);
        assertThat(diagnosis.toString().contains("set fair-by")).isEqualTo(fair);
        assertThat(diagnosis.changes()).isEmpty();
    }

    private static void assertServedBeforeTheBacklog(Future<?> task, ManagedExecutor pool) throws Exception {
        task.get(30, SECONDS);
        assertThat(pool.stats().waitingCount()).isGreaterThan(FLOOD / 2);
    }

    private static Future<?> checkout(ManagedExecutor pool) {
        return pool.named("checkout").submit(() -> quietly(() -> Thread.sleep(1)));
    }

    private static Change send(Diagnosis diagnosis, ManagedExecutor pool) {
        assertThat(diagnosis.changes()).as("%s", diagnosis).isNotEmpty();
        Change change = diagnosis.changes().get(0);
        if (change.action() != null) {
            assertThat(pool.act(change.task(), change.action())).isPositive();
        } else if (change.task() == null) {
            pool.reconfigure(settings -> change.settings().forEach(settings::set));
        } else {
            pool.reconfigure(settings ->
                    change.settings().forEach((setting, value) -> settings.task(change.task(), setting, value)));
        }
        return change;
    }

    private static void call() throws InterruptedException {
        Thread.sleep(90);
    }

    private static final class Rates {
        static {
            RATES_LOADED.acquireUninterruptibly();
        }

        static void use() {}
    }

    /** Its first run hangs. */
    private final class Reindex implements Runnable {
        final AtomicInteger runs = new AtomicInteger();

        @Override
        public void run() {
            if (runs.incrementAndGet() == 1) {
                quietly(fixture.end::await);
            }
        }
    }
}
