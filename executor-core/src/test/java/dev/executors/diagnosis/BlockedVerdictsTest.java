package dev.executors.diagnosis;

import static dev.executors.diagnosis.DiagnosisFixture.STUCK_AFTER;
import static dev.executors.diagnosis.DiagnosisFixture.awaitBlocked;
import static dev.executors.diagnosis.DiagnosisFixture.awaitRunning;
import static dev.executors.diagnosis.DiagnosisFixture.submit;
import static dev.executors.diagnosis.DiagnosisFixture.warmUp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.executors.ManagedPool;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder;
import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.ThreadType;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.LockOwner;
import dev.executors.diagnosis.Diagnosis.RunningTask;
import dev.executors.diagnosis.Diagnosis.StackGroup;
import dev.executors.internal.Stacks;
import dev.executors.internal.record.Recorder;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The verdicts on pools whose workers are blocked or stuck. */
class BlockedVerdictsTest {
    private static final String HERE = BlockedVerdictsTest.class.getName();
    private static final String EXPORT = "BlockedVerdictsTest.Export";

    @RegisterExtension
    final DiagnosisFixture fixture = new DiagnosisFixture();

    private final Object monitor = new Object();

    @Test
    void workersInOneSocketReadAreBlockedThereAlthoughRunnable() throws Exception {
        blockedInASocketRead(fixture.pool("orders", 3));
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void soAreVirtualOnes() throws Exception {
        blockedInASocketRead(
                fixture.pool("orders", settings -> settings.coreSize(3).threads(ThreadType.VIRTUAL)));
    }

    private void blockedInASocketRead(ManagedPool pool) throws Exception {
        warmUp(pool);
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            CountDownLatch connected = new CountDownLatch(3);
            submit(pool, 10, () -> readReply(silent, connected));
            connected.await();

            Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, pool);

            assertThat(diagnosis.summary())
                    .startsWith(
                            "3 of 3 busy workers are blocked at one place, waiting for I/O at " + HERE + ".readReply(");
            assertThat(diagnosis.stacks()).singleElement().satisfies(group -> {
                assertThat(group.workers()).isEqualTo(3);
                assertThat(group.threads()).hasSize(3).allMatch(name -> name.startsWith("orders-"));
                assertThat(group.stack())
                        .anyMatch(frame -> frame.startsWith("java.net.Socket$SocketInputStream.read("));
            });
        }
    }

    private static int readReply(ServerSocket server, CountDownLatch connected) throws IOException {
        try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            connected.countDown();
            return socket.getInputStream().read();
        }
    }

    @Test
    void theOwnerOfAMonitorIsNamedWithItsFrame() throws Exception {
        CountDownLatch held = new CountDownLatch(1);
        submit(fixture.pool("cache", 1), 1, () -> refreshUnderMonitor(held));
        held.await();
        ManagedPool pool = fixture.pool("orders", 3);
        submit(pool, 10, () -> useMonitor(0));
        awaitBlocked(pool, 3);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, pool);

        assertThat(diagnosis.summary()).contains("waits for a lock at " + HERE + ".useMonitor(");
        LockOwner owner = diagnosis.stacks().get(0).lockOwner();
        assertThat(owner.thread()).isEqualTo("cache-1");
        assertThat(owner.frame()).startsWith(HERE + ".refreshUnderMonitor(");
        assertThat(diagnosis.summary()).contains("of 'cache' holds it", owner.frame());
    }

    private void refreshUnderMonitor(CountDownLatch held) throws InterruptedException {
        synchronized (monitor) {
            held.countDown();
            fixture.end.await();
        }
    }

    private void useMonitor(long millis) throws InterruptedException {
        synchronized (monitor) {
            Thread.sleep(millis);
        }
    }

    @Test
    void theOwnerOfAReentrantLockIsNamedOnOneLine() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        ManagedPool owner = fixture.pool("cache", 1);
        owner.submit(() -> {
                    Thread.currentThread().setName("cache\nforged line");
                    lock.lock();
                })
                .get();
        ManagedPool pool = fixture.pool("orders", 2);
        submit(pool, 10, lock::lockInterruptibly);
        awaitBlocked(pool, 2);

        assertThat(fixture.expect(Verdict.BLOCKED, pool).toString()).contains("is held by cache forged line");
    }

    @Test
    void workersThatTakeTurnsAtALockAreBlockedAlthoughTasksFinish() throws Exception {
        ManagedPool pool = fixture.pool("orders", 6);
        submit(pool, 5000, () -> useMonitor(10));

        assertThat(fixture.expect(Verdict.BLOCKED, pool).summary())
                .contains("waiting for a lock at " + HERE + ".useMonitor(");
    }

    @Test
    void soAreWorkersThatTakeTurnsAtASemaphore() throws Exception {
        Semaphore connections = new Semaphore(2, true);
        ManagedPool pool = fixture.pool("orders", 10);
        submit(pool, 5000, () -> {
            connections.acquire();
            Thread.sleep(10);
            connections.release();
        });

        assertThat(fixture.expect(Verdict.BLOCKED, pool).summary()).contains("a permit or a pooled connection");
    }

    @Test
    void oneStuckTaskIsFoundInAPoolThatIsNotFull() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        warmUp(pool);
        pool.execute(new Export());
        awaitRunning(pool, 1, STUCK_AFTER);

        Diagnosis diagnosis = fixture.expect(Verdict.STUCK_TASK, pool);

        assertThat(diagnosis.summary()).startsWith("A task seems stuck: " + EXPORT + " has run for ");
        assertThat(diagnosis.actions()).last().asString().endsWith("give it a name of its own.");
        assertThat(diagnosis.longestRunning()).singleElement().satisfies(task -> {
            assertThat(task.runningFor()).isGreaterThan(STUCK_AFTER);
            assertThat(task.frame()).startsWith(HERE + ".hang(");
        });
        assertThat(diagnosis.changes())
                .extracting(Change::task, Change::action, Change::settings)
                .containsExactly(
                        tuple(EXPORT, TaskAction.INTERRUPT, Map.of()),
                        tuple(EXPORT, null, Map.of(Setting.RUN_TIMEOUT, Duration.ofSeconds(30))));
        assertThat(diagnosis.changes().get(1).revertAfter())
                .as("it has never succeeded, so the timeout is a guess")
                .isNotNull();
    }

    @Test
    void aTaskThatPassedItsRunTimeoutIsShownWhereItStood() throws Exception {
        ManagedPool pool =
                fixture.pool("orders", settings -> settings.coreSize(1).runTimeout(Duration.ofMillis(500)));
        Stacks.awaitCredit(); // Earlier tests may have spent the budget, and a timeout then goes without its stack.
        pool.named("export").execute(this::hang);
        DiagnosisFixture.await(() -> pool.stats().failedTaskCount() == 1);

        assertThat(fixture.diagnoser(pool).diagnose().recentFailures())
                .singleElement()
                .satisfies(failure -> {
                    assertThat(failure.task()).isEqualTo("export");
                    assertThat(failure.frame()).startsWith(HERE + ".hang(");
                });
    }

    @Test
    void theTasksThatWaitAndThoseThatHoldTheThreadsAreNamed() throws Exception {
        ManagedPool pool = fixture.pool("orders", 2);
        submit(pool.named("export"), 42, this::hang);
        submit(pool.named("fulfil"), 240, () -> {});
        awaitBlocked(pool, 2);

        assertThat(fixture.expect(Verdict.BLOCKED, pool).evidence())
                .contains("240 of 280 waiting tasks are fulfil.", "2 of 2 running tasks are export.");
    }

    @Test
    void anEndlessLoopIsAStuckTask() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        warmUp(pool);
        submit(pool, 1, () -> {
            while (fixture.end.getCount() > 0) {
                Thread.onSpinWait();
            }
        });
        awaitRunning(pool, 1, STUCK_AFTER);

        assertThat(fixture.expect(Verdict.STUCK_TASK, pool).actions().get(0)).contains("endless loop");
    }

    @Test
    void oneStuckTaskAmongManyWorkersDoesNotHideAnOverload() throws Exception {
        ManagedPool pool = fixture.pool("orders", 12);
        pool.execute(new Export());
        awaitRunning(pool, 1, STUCK_AFTER);
        submit(pool, 10_000, () -> Thread.sleep(20));

        assertThat(fixture.expect(Verdict.OVERLOADED, pool).evidence())
                .anyMatch(fact -> fact.startsWith("Besides, " + EXPORT));
    }

    @Test
    void aStuckTaskThatHoldsUpItsKeyIsTheCause() throws Exception {
        ManagedPool pool = fixture.pool("orders", 4);
        warmUp(pool);
        submit(pool.forKey(1), 10, this::hang);
        awaitRunning(pool, 1, STUCK_AFTER);

        fixture.expect(Verdict.STUCK_TASK, pool);
    }

    @Test
    void aTaskIsStuckWhenTheConditionSaysSoAndNotBefore() throws Exception {
        ManagedPool pool = fixture.pool("orders", 1);
        Recorder recorder = Diagnoser.recorderOf(pool);
        try (Diagnoser diagnoser = Diagnoser.watch(pool)) {
            submit(pool.named("export"), 2, this::hang);
            awaitRunning(pool, 1, Duration.ofSeconds(5));

            Diagnosis diagnosis = diagnoser.diagnose();

            assertThat(recorder.stuckAfter("export")).isGreaterThan(Duration.ofDays(1));
            assertThat(diagnosis.summary()).startsWith("The only busy worker is blocked: export has run for ");
            assertThat(diagnosis.changes()).isEmpty();
            assertThat(diagnosis.toString()).contains("its tasks run in order");
        }

        ManagedPool other = fixture.pool("stock", 2);
        try (Diagnoser diagnoser = Diagnoser.watch(other)) {
            other.named("export").submit(() -> {}).get();
            other.named("export").execute(this::hang);
            DiagnosisFixture.await(() -> PoolRecorder.of(other).condition() == PoolCondition.STUCK);

            assertThat(diagnoser.diagnose().verdict()).isEqualTo(Verdict.STUCK_TASK);
        }
    }

    @Test
    void aPoolThatHangsFromItsFirstTaskIsNotHealthyAndHasNoIncident() throws Exception {
        ManagedPool pool = fixture.pool("orders", 8);
        try (Diagnoser diagnoser = Diagnoser.watch(pool)) {
            submit(pool.named("export"), 8, this::hang);
            awaitRunning(pool, 8, Duration.ofSeconds(4));

            Diagnosis diagnosis = diagnoser.diagnose();

            assertThat(diagnosis.verdict()).isEqualTo(Verdict.UNKNOWN);
            assertThat(diagnosis.summary())
                    .contains("export has never been seen to succeed, and has run for ", HERE + ".hang(");
            assertThat(diagnoser.incidents()).isEmpty();
        }
    }

    @Test
    void workersHeldUpByTheLogAreToldSoWhereverTheyLog() throws Exception {
        Logger log = Logger.getAnonymousLogger();
        log.setUseParentHandlers(false);
        OutputStream unread = new OutputStream() {
            @Override
            public void write(int b) {
                hang();
            }
        };
        log.addHandler(new StreamHandler(unread, new SimpleFormatter()));
        ManagedPool pool = fixture.pool("orders", 4);
        String line = "x".repeat(20_000);
        submit(pool, 2, () -> log.info(line));
        submit(pool, 8, () -> log.warning(line));
        awaitBlocked(pool, 4);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, pool);

        assertThat(diagnosis.summary()).startsWith("4 of 4 busy workers are blocked at one place, waiting for the log");
        assertThat(diagnosis.actions().get(0)).startsWith("Logging holds up the workers.");
        assertThat(diagnosis.moreThreads()).isEqualTo(Diagnosis.MoreThreads.WOULD_NOT_HELP);
    }

    @Test
    void aWrappedTaskKeepsItsName() throws Exception {
        ManagedPool pool = fixture.watch(ManagedPool.builder("orders")
                .settings(PoolSettings.fixed(1))
                .taskDecorator(task -> () -> task.run())
                .build());
        CompletableFuture.runAsync(this::hang, pool.named("export"));
        awaitRunning(pool, 1, STUCK_AFTER);

        assertThat(fixture.expect(Verdict.STUCK_TASK, pool).longestRunning())
                .extracting(RunningTask::task)
                .containsExactly("export");
    }

    @Test
    void neitherATasksTextNorAnExceptionsMessageIsShown() throws Exception {
        ManagedPool pool = fixture.pool("orders", 1);
        pool.named("charge").submit(BlockedVerdictsTest::fail);
        pool.execute(new Export());
        pool.execute(new Export());
        awaitRunning(pool, 1, STUCK_AFTER);

        Diagnosis diagnosis = fixture.diagnoser(pool).diagnose();

        assertThat(diagnosis.recentFailures()).singleElement().satisfies(failure -> {
            assertThat(failure.exception()).isEqualTo("java.lang.IllegalStateException");
            assertThat(failure.task()).isEqualTo("charge");
            assertThat(failure.frame()).startsWith(HERE + ".fail(");
        });
        assertThat("" + diagnosis + diagnosis.stacks() + diagnosis.longestRunning() + diagnosis.recentFailures())
                .contains("Export")
                .doesNotContain("card 4111");
    }

    @Test
    void aLargePoolIsSampled() throws Exception {
        ManagedPool pool = fixture.pool("orders", 400);
        submit(pool, 300, this::hang);
        awaitBlocked(pool, 300); // The sample goes by age, so these must all be older than the rest.
        submit(pool, 200, () -> Thread.sleep(Duration.ofHours(1).toMillis()));
        awaitBlocked(pool, 400);

        Diagnosis diagnosis = fixture.expect(Verdict.BLOCKED, pool);

        assertThat(diagnosis.stacks()).extracting(StackGroup::workers).containsExactly(300, 100);
        assertThat(diagnosis.stacks().get(0).threads()).hasSize(5);
        assertThat(diagnosis.longestRunning()).hasSize(5);
    }

    private static void fail() {
        throw new IllegalStateException("card 4111");
    }

    private void hang() {
        try {
            fixture.end.await();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Export implements Runnable {
        @Override
        public void run() {
            hang();
        }

        @Override
        public String toString() {
            return "card 4111";
        }
    }
}
