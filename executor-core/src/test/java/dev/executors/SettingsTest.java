package dev.executors;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.executors.InvalidSettingsException.Code;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings are refused, never repaired. */
class SettingsTest extends PoolFixture {
    private static List<InvalidSettingsException.Fault> faults(Runnable refused) {
        return catchThrowableOfType(InvalidSettingsException.class, refused::run)
                .faults();
    }

    private static void assertRefuses(Runnable refused, Setting... settings) {
        assertThat(faults(refused))
                .extracting(InvalidSettingsException.Fault::setting)
                .containsExactlyInAnyOrder(settings);
    }

    @Test
    void defaults() {
        assertThat(PoolSettings.builder().build())
                .returns(8, PoolSettings::coreSize)
                .returns(8, PoolSettings::maxSize)
                .returns(QueueType.BOUNDED, PoolSettings::queueType)
                .returns(1000, PoolSettings::queueCapacity)
                .returns(RejectionPolicy.ABORT, PoolSettings::rejectionPolicy)
                .returns(ofSeconds(30), PoolSettings::blockTimeout)
                .returns(Growth.QUEUE_FIRST, PoolSettings::growth)
                .returns(ofMillis(100), PoolSettings::targetWait)
                .returns(ofSeconds(60), PoolSettings::keepAlive)
                .returns(false, PoolSettings::allowCoreThreadTimeout)
                .returns(false, PoolSettings::prestart)
                .returns(Duration.ZERO, PoolSettings::queueTimeout)
                .returns(Duration.ZERO, PoolSettings::runTimeout)
                .returns(false, PoolSettings::paused)
                .returns(false, PoolSettings::continueOnFailure)
                .returns(ofSeconds(20), PoolSettings::shutdownTimeout)
                .returns(ThreadType.PLATFORM, PoolSettings::threads)
                .returns(false, PoolSettings::daemon)
                .returns(Thread.NORM_PRIORITY, PoolSettings::threadPriority);
    }

    @Test
    void aSizeLeftOutFollowsTheOther() {
        assertThat(settings(s -> s.coreSize(20)).maxSize()).isEqualTo(20);
        assertThat(settings(s -> s.maxSize(3)).coreSize()).isEqualTo(3);
        assertThat(settings(s -> s.coreSize(0)).maxSize()).isOne();
    }

    static Stream<Arguments> badValues() {
        return Stream.of(
                arguments(Setting.CORE_SIZE, -1, "core-size -1"),
                arguments(Setting.MAX_SIZE, 0, "max-size 0"),
                arguments(Setting.MAX_SIZE, -1, "max-size -1"),
                arguments(Setting.QUEUE_CAPACITY, -1, "queue-capacity -1"),
                arguments(Setting.THREAD_PRIORITY, 0, "thread-priority 0"),
                arguments(Setting.THREAD_PRIORITY, 11, "thread-priority 11"),
                arguments(Setting.KEEP_ALIVE, ofSeconds(-1), "keep-alive -1s"),
                arguments(Setting.BLOCK_TIMEOUT, ofMillis(-1500), "block-timeout -1500ms"),
                arguments(Setting.QUEUE_TIMEOUT, ofMinutes(-1), "queue-timeout -1m"),
                arguments(Setting.RUN_TIMEOUT, ofNanos(-1), "run-timeout -1ns"),
                arguments(Setting.SHUTDOWN_TIMEOUT, ofHours(-1), "shutdown-timeout -1h"),
                arguments(Setting.TARGET_WAIT, Duration.ZERO, "target-wait 0s"),
                arguments(Setting.THREAD_NAME_PREFIX, " ", "thread-name-prefix"));
    }

    @ParameterizedTest
    @MethodSource("badValues")
    void aBadValueGivesOneFaultWithKeyValueAndFix(Setting setting, Object value, String start) {
        assertThat(faults(() -> settings(s -> s.set(setting, value))))
                .singleElement()
                .satisfies(fault -> {
                    assertThat(fault.toString()).startsWith(start);
                    assertThat(fault.fix()).isNotBlank();
                });
    }

    @Test
    void aRefusalListsEveryFault() {
        assertRefuses(
                () -> settings(s -> s.coreSize(4)
                        .maxSize(2)
                        .queueCapacity(-1)
                        .keepAlive(Duration.ZERO)
                        .allowCoreThreadTimeout(true)),
                Setting.CORE_SIZE,
                Setting.QUEUE_CAPACITY,
                Setting.KEEP_ALIVE);
    }

    @Test
    void eachFaultHasACode() {
        assertThat(faults(() -> settings(s -> s.coreSize(2)
                        .maxSize(50)
                        .queueType(QueueType.UNBOUNDED)
                        .queueCapacity(-1)
                        .keepAlive(Duration.ZERO)
                        .allowCoreThreadTimeout(true))))
                .extracting(InvalidSettingsException.Fault::code)
                .containsExactly(Code.OUT_OF_RANGE, Code.UNREACHABLE, Code.NO_EFFECT, Code.CONFLICT);
    }

    @Test
    void aMaxThatCanNeverBeReachedIsRefused() {
        assertThatThrownBy(() -> settings(s -> s.coreSize(2).maxSize(50).queueType(QueueType.UNBOUNDED)))
                .hasMessageContainingAll("max-size 50", "threads-first", "bounded");
        assertThat(settings(s -> s.coreSize(0).maxSize(1).queueType(QueueType.UNBOUNDED))
                        .maxSize())
                .isOne();
        assertThat(settings(s -> s.coreSize(2)
                                .maxSize(50)
                                .queueType(QueueType.UNBOUNDED)
                                .growth(Growth.THREADS_FIRST))
                        .maxSize())
                .isEqualTo(50);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNBOUNDED", "SYNCHRONOUS"})
    void aCapacityBesideAQueueWithNoneIsRefusedUnlessInherited(QueueType type) {
        assertRefuses(() -> settings(s -> s.queueType(type).queueCapacity(5)), Setting.QUEUE_CAPACITY);
        ManagedPool pool = pool(s -> s.inherit(Setting.QUEUE_CAPACITY, 5).queueType(type));
        assertThat(pool.stats().queueRemainingCapacity())
                .isEqualTo(type == QueueType.UNBOUNDED ? Integer.MAX_VALUE : 0);
    }

    @Test
    void aSettingThatCouldHaveNoEffectIsRefused() {
        assertRefuses(() -> pool(s -> s.continueOnFailure(true)), Setting.CONTINUE_ON_FAILURE);
        assertRefuses(
                () -> scheduler(s -> s.queueCapacity(5).rejectionPolicy(RejectionPolicy.BLOCK)),
                Setting.QUEUE_CAPACITY,
                Setting.REJECTION_POLICY);
        assertRefuses(
                () -> pool(
                        s -> s.rejectionPolicy(RejectionPolicy.DISCARD), b -> b.rejectionHandler((task, from) -> {})),
                Setting.REJECTION_POLICY);
        assertRefuses(() -> pool(s -> s.daemon(true), b -> b.threadFactory(Thread::new)), Setting.DAEMON);
    }

    @Test
    void aRunningPoolRefusesToChangeItsThreads() {
        ManagedPool pool = pool(s -> s.coreSize(1).threadPriority(3));
        PoolSettings before = pool.settings();
        PoolSettings other =
                settings(s -> s.coreSize(2).daemon(true).threadNamePrefix("x").threadGroup("y"));
        Setting[] fixed = {Setting.DAEMON, Setting.THREAD_NAME_PREFIX, Setting.THREAD_GROUP, Setting.THREAD_PRIORITY};
        assertRefuses(() -> pool.check(other), fixed);
        assertRefuses(() -> pool.apply(other), fixed);
        pool.check(before.toBuilder().coreSize(2).build());
        assertThat(pool.settings()).isEqualTo(before);
    }

    @Test
    void applyReplacesEverySetting() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(5));
        PoolSettings stale = pool.settings();
        pool.apply(settings(s -> s.maxSize(2)));
        assertThat(pool.apply(stale, PoolSettings.fixed(9))).isFalse();
        assertThat(pool.settings()).returns(2, PoolSettings::coreSize).returns(1000, PoolSettings::queueCapacity);
    }

    @Test
    void aFixedPoolHasAtLeastOneThread() {
        assertThatThrownBy(() -> PoolSettings.fixed(0)).hasMessage("size 0 is too small. Use 1 or more.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "two\nlines"})
    void aNameIsOneLineOfText(String name) {
        assertThatThrownBy(() -> ManagedPool.builder(name)).isInstanceOf(IllegalArgumentException.class);
    }
}
