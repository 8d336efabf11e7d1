package dev.executors;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.executors.internal.record.CpuMeter;
import dev.executors.internal.record.Load;
import dev.executors.scaling.Advice;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The measurements behind advice and adaptive growth, and both of those, on real threads with a fake clock. */
class SizingTest {
    private final FakeTicker ticker = new FakeTicker();
    private final Semaphore permits = new Semaphore(0);
    private final List<String> reasons = new CopyOnWriteArrayList<>();
    private final Queue<Runnable> dueSamples = new ConcurrentLinkedQueue<>();
    private ManagedExecutor pool;

    @AfterEach
    void stop() throws InterruptedException {
        permits.release(10_000);
        pool.shutdownNow();
        assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
    }

    @Test
    void anAdaptivePoolGrowsObeysAnOperatorAndReturnsToCore() {
        start(settings -> settings.coreSize(1).maxSize(50).growth(Growth.ADAPTIVE));
        submit(30);

        tickUntil(() -> pool.stats().poolSize() >= 6 && reasons.size() >= 5);
        assertThat(reasons).noneMatch(String::isEmpty).anyMatch(reason -> reason.contains("no task ended"));

        pool.reconfigure(settings -> settings.maxSize(3));
        assertThat(pool.stats().threadLimit()).isEqualTo(3);
        pool.reconfigure(settings -> settings.coreSize(20).maxSize(40));
        assertThat(pool.stats().threadLimit()).isGreaterThanOrEqualTo(20);

        pool.reconfigure(settings -> settings.coreSize(1));
        permits.release(30);
        tickUntil(() -> pool.stats().threadLimit() == 1 && pool.stats().poolSize() == 1);
        assertThat(pool.stats().completedTaskCount()).isEqualTo(30);
    }

    @Test
    void anAdaptivePoolWithNoQueueGrowsForACallerThatIsBlocked() {
        start(settings -> settings.coreSize(1)
                .maxSize(4)
                .growth(Growth.ADAPTIVE)
                .queueType(QueueType.SYNCHRONOUS)
                .rejectionPolicy(RejectionPolicy.BLOCK)
                .blockTimeout(Duration.ofDays(1)));
        new Thread(() -> submit(3)).start();

        tickUntil(() -> pool.stats().activeCount() == 3);

        assertThat(pool.stats().rejectedTaskCount()).isZero();
    }

    @Test
    void whatRanUnderAnotherGrowthIsNoBurstOnceThePoolIsAdaptiveAgain() throws Exception {
        start(settings -> settings.coreSize(1).maxSize(50).growth(Growth.ADAPTIVE));
        // This sizer is called ahead of the clock, so the pool's own stays asleep.
        AdaptiveSizer sizer = new AdaptiveSizer(pool);
        long now = ticker.now();
        sizer.tick(now);

        pool.reconfigure(settings -> settings.growth(Growth.QUEUE_FIRST).maxSize(1));
        for (int i = 0; i < 1000; i++) {
            pool.submit(() -> {}).get();
        }
        pool.reconfigure(
                settings -> settings.growth(Growth.ADAPTIVE).maxSize(50).queueCapacity(5));
        await(() -> pool.stats().activeCount() == 0);
        submit(6);
        await(() -> permits.getQueueLength() == 1);
        while (pool.stats().threadLimit() == 1) {
            now += AdaptiveSizer.PERIOD_NANOS;
            sizer.tick(now);
        }

        await(() -> !reasons.isEmpty());
        assertThat(reasons.get(0)).doesNotContainPattern("[1-9]\\d{2,} tasks a second");
    }

    @Test
    void aSampleCountsRejectedTasksAsArrivals() {
        start(settings -> settings.coreSize(1).queueCapacity(2).rejectionPolicy(RejectionPolicy.DISCARD));
        PoolRecorder recorder = recorder();
        submit(5);
        await(() -> permits.getQueueLength() == 1);
        ticker.advance(ofMillis(250));
        permits.release();
        await(() -> pool.stats().completedTaskCount() == 1 && permits.getQueueLength() == 1);

        Load sample = read(recorder).get(0);

        assertThat(sample)
                .returns(0.25, Load::seconds)
                .returns(5.0, Load::arrivals)
                .returns(2.0, Load::turnedAway)
                .returns(1.0, Load::completed)
                .returns(0.0, Load::failed)
                .returns(1.0, Load::timed)
                .returns(0.25, Load::runSum)
                .returns(0.0625, Load::runSquares)
                .returns(1.0, Load::late);
        assertThat(sample.state())
                .returns(1, Load.State::sizingLimit)
                .returns(1, Load.State::active)
                .returns(1, Load.State::waiting)
                .returns(0.25, Load.State::oldestWait);
    }

    @Test
    void aBurstAfterAQuietSpellIsNotSpreadOverIt() {
        start(settings -> settings.coreSize(1));
        PoolRecorder recorder = recorder();
        ticker.advance(ofSeconds(60));
        submit(5);
        ticker.advance(ofMillis(250));

        List<Load> samples = read(recorder);

        assertThat(samples).extracting(Load::seconds).containsExactly(60.0, 0.25);
        assertThat(samples).extracting(Load::arrivals).containsExactly(0.0, 5.0);
    }

    @Test
    void whatPiledUpDuringAPauseIsNoBurst() {
        start(settings -> settings.coreSize(1).paused(true));
        PoolRecorder recorder = recorder();
        submit(5);
        ticker.advance(ofSeconds(60));
        pool.resume();
        await(() -> permits.getQueueLength() == 1);

        assertThat(read(recorder)).isEmpty();
    }

    @Test
    void aSchedulersTasksArriveWhenTheyAreDue() {
        ManagedScheduler scheduler =
                ManagedScheduler.builder("sizing").ticker(ticker).build();
        pool = scheduler;
        PoolRecorder recorder = recorder();
        scheduler.schedule(() -> {}, 1000, SECONDS);
        scheduler.schedule(() -> {}, 1000, SECONDS).cancel(false);
        scheduler.schedule(() -> {}, 1, SECONDS);
        ticker.advance(ofSeconds(1));
        await(() -> pool.stats().completedTaskCount() == 1);

        assertThat(read(recorder))
                .last()
                .matches(sample -> sample.arrivals() == 1 && sample.state().waiting() == 0);
    }

    @Test
    void cpuTimeIsThatOfThePoolsOwnThreads() throws Exception {
        start(settings -> settings.coreSize(1));
        CpuMeter meter = new CpuMeter(new RecordedEngine(pool.engine));
        meter.read(0);

        pool.submit(SizingTest::burn).get();
        assertThat(meter.read(1)).isGreaterThanOrEqualTo(0.05);
        burn();
        assertThat(meter.read(1)).isLessThan(0.05);
    }

    private static void burn() {
        var threads = ManagementFactory.getThreadMXBean();
        long until = threads.getCurrentThreadCpuTime() + 50_000_000;
        while (threads.getCurrentThreadCpuTime() < until) {
            Thread.onSpinWait();
        }
    }

    @Test
    void adviceFollowsFromWhatThePoolDidAndCanBeApplied() {
        start(settings -> settings.coreSize(10).queueType(QueueType.UNBOUNDED));
        SizingAdvisor advisor = new SizingAdvisor(recorder(), pool.recorder::release);
        assertThat(advisor.advice().verdict()).isEqualTo(Advice.Verdict.TOO_LITTLE_DATA);

        for (int round = 1; round <= 60; round++) {
            submit(4);
            await(() -> permits.getQueueLength() == 4);
            ticker.advance(ofMillis(250));
            permits.release(4);
            long completed = 4L * round;
            await(() -> pool.stats().completedTaskCount() == completed);
            dueSamples.remove().run();
        }

        assertThat(dueSamples).as("an idle pool is not sampled").isEmpty();
        Advice advice = advisor.advice();
        assertThat(advice.measured().arrivalsPerSecond()).isCloseTo(16, within(1e-9));
        assertThat(advice.measured().runSeconds()).isCloseTo(0.25, within(1e-9));
        assertThat(advice.sizes().coreSize()).isBetween(4, 5);
        assertThat(pool.reconfigure(settings -> settings.coreSize(advice.sizes().coreSize())
                                .maxSize(advice.sizes().maxSize()))
                        .maxSize())
                .isEqualTo(advice.sizes().coreSize());
    }

    @Test
    void aStuckPoolIsSampledUntilTheAdvisorIsClosed() {
        start(settings -> settings.coreSize(1));
        SizingAdvisor advisor = new SizingAdvisor(recorder(), pool.recorder::release);
        submit(2);
        await(() -> permits.getQueueLength() == 1);
        for (int round = 0; round < 60; round++) {
            ticker.advance(ofMillis(250));
            dueSamples.remove().run();
        }
        assertThat(advisor.advice().summary()).contains("0 tasks ended in 15 s", "diagnosis");

        advisor.close();
        dueSamples.remove().run();

        assertThat(dueSamples).isEmpty();
    }

    private void start(UnaryOperator<PoolSettings.Builder> settings) {
        pool = ManagedPool.builder("sizing")
                .settings(settings.apply(PoolSettings.builder()).build())
                .ticker(ticker)
                .listener(new PoolListener() {
                    @Override
                    public void sizeAdapted(ManagedExecutor adapted, int before, int after, String reason) {
                        reasons.add(reason);
                    }
                })
                .build();
    }

    private PoolRecorder recorder() {
        return pool.recorder.acquire((task, nanos) -> dueSamples.add(task)).view;
    }

    private List<Load> read(PoolRecorder recorder) {
        recorder.recorder.readForGrowth(ticker.now(), 0.25);
        return recorder.recorder.samplesForAdvice();
    }

    private void submit(int tasks) {
        for (int i = 0; i < tasks; i++) {
            pool.execute(permits::acquireUninterruptibly);
        }
    }

    private void tickUntil(BooleanSupplier condition) {
        await(() -> {
            ticker.advance(ofMillis(100));
            return condition.getAsBoolean();
        });
    }

    private static void await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
            LockSupport.parkNanos(200_000);
        }
    }
}
