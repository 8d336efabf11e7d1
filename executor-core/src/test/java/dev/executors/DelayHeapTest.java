package dev.executors;

import static dev.executors.Eventually.untilCollected;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayHeapTest {
    private final Engine clockAtOne =
            ManagedScheduler.builder("heap").ticker(new FakeTicker()).build().engine;
    private final DelayHeap heap = new DelayHeap();

    /** With few distinct times most comparisons are ties, which go by arrival. */
    @ParameterizedTest
    @ValueSource(ints = {1, 5, 1_000_000})
    void behavesAsASortedListThroughGrowthAndShrinking(int distinctTimes) {
        SplittableRandom random = new SplittableRandom(distinctTimes);
        List<ScheduledJob<?>> expected = new ArrayList<>();
        for (int step = 0; step < 6000; step++) {
            int dice = random.nextInt(step % 3000 < 1500 ? 7 : 20);
            if (dice < 5 || expected.isEmpty()) {
                ScheduledJob<?> job = job(random.nextInt(distinctTimes));
                heap.add(job);
                expected.add(job);
                expected.sort(Comparator.comparingLong(ScheduledJob::due));
            } else {
                ScheduledJob<?> job = expected.remove(dice % 2 == 0 ? 0 : random.nextInt(expected.size()));
                assertThat(heap.remove(job)).isTrue();
                assertThat(heap.remove(job)).isFalse();
            }
            assertThat(heap.size()).isEqualTo(expected.size());
            if (!expected.isEmpty()) {
                assertThat(heap.first()).isSameAs(expected.get(0));
                assertThat(heap.firstDue()).isEqualTo(expected.get(0).due());
            }
            if (step % 500 == 0) {
                assertThat(heap.toList()).isEqualTo(expected);
            }
        }
    }

    @Test
    void aJobThatWasNeverAddedRemovesNoOther() {
        ScheduledJob<?> added = job(1);
        heap.add(added);
        assertThat(heap.remove(job(1))).isFalse();
        assertThat(heap.first()).isSameAs(added);
    }

    @Test
    void keepsNothingOfAJobThatHasLeft() {
        List<WeakReference<ScheduledJob<?>>> jobs = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            ScheduledJob<?> job = job(i % 7);
            jobs.add(new WeakReference<>(job));
            heap.add(job);
        }
        while (heap.size() > 0) {
            heap.remove(heap.first());
        }
        untilCollected(jobs);
    }

    private ScheduledJob<?> job(long delay) {
        return new ScheduledJob<>(clockAtOne, PoolFixture.NOTHING, FutureJob.Kind.RUNNABLE, delay, null);
    }
}
