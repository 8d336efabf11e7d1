package dev.executors;

import static dev.executors.Eventually.untilCollected;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Priorities and keys. */
class OrderingTest extends PoolFixture {
    @Test
    void theHighestPriorityStartsFirstAndEqualsKeepTheirOrder() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.PRIORITY));
        Gate gate = gate().occupy(pool, 1);
        pool.withPriority(Integer.MIN_VALUE).submit(task("lowest"));
        pool.submit(task("plain"));
        pool.withPriority(5).submit(task("first 5"));
        pool.withPriority(0).execute(task("zero"));
        pool.withPriority(5).runAsync(task("second 5"));
        pool.withPriority(Integer.MAX_VALUE).execute(task("highest"));
        pool.withPriority(-1).submit(Executors.callable(task("low")));
        gate.open();
        awaitRan("highest", "first 5", "second 5", "plain", "zero", "low", "lowest");
    }

    @Test
    void theQueueShowsRandomPrioritiesInTheOrderThatTheyRun() {
        record Entry(int number, int priority, Future<?> future) {}
        ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.PRIORITY).paused(true));
        Random random = new Random(7);
        List<Entry> entries = new ArrayList<>();
        for (int i = 0; i < 900; i++) {
            int priority = random.nextInt(11) - 5;
            entries.add(new Entry(i, priority, pool.withPriority(priority).submit(task(i))));
            if (i % 3 == 0) {
                entries.remove(random.nextInt(entries.size())).future().cancel(false);
            }
        }
        entries.sort(Comparator.comparingInt(Entry::priority).reversed());
        assertThat(pool.queue()).isEqualTo(entries.stream().map(Entry::future).toList());
        pool.close();
        assertThat(ran).isEqualTo(entries.stream().map(Entry::number).toList());
    }

    @Test
    void aPriorityQueueIsBounded() {
        ManagedPool pool =
                pool(s -> s.queueType(QueueType.PRIORITY).queueCapacity(2).paused(true));
        pool.execute(NOTHING);
        pool.withPriority(1).execute(NOTHING);
        assertRejected(() -> pool.withPriority(9).execute(NOTHING));
        assertRejected(() -> pool.execute(NOTHING));
    }

    @Test
    void aThreadAddedToAFullPoolTakesTheHighestPriority() {
        ManagedPool pool =
                pool(s -> s.coreSize(1).maxSize(2).queueType(QueueType.PRIORITY).queueCapacity(1));
        gate().occupy(pool, 1);
        pool.withPriority(9).execute(task("high"));
        pool.withPriority(1).execute(task("low"));
        awaitRan("high", "low");
    }

    @Test
    void aPriorityCountsOnlyInAPriorityQueue() {
        ManagedPool pool = pool(s -> s.coreSize(1).paused(true));
        pool.execute(task("a"));
        pool.withPriority(9).execute(task("b"));
        pool.reconfigure(s -> s.queueType(QueueType.PRIORITY));
        pool.withPriority(1).execute(task("urgent"));
        pool.resume();
        awaitRan("urgent", "a", "b");
    }

    @ParameterizedTest
    @EnumSource(names = {"BLOCK", "CALLER_RUNS"})
    void tasksWithOneKeyRunInOrderAndOneAtATime(RejectionPolicy policy) {
        ManagedPool pool = pool(s -> s.coreSize(2).maxSize(4).queueCapacity(16).rejectionPolicy(policy));
        List<List<Integer>> byKey =
                Stream.<List<Integer>>generate(ArrayList::new).limit(5).toList();
        AtomicIntegerArray inside = new AtomicIntegerArray(5);
        IntStream.range(0, 5000)
                .forEach(i -> pool.forKey("key " + i % 5).execute(() -> {
                    byKey.get(i % 5).add(inside.incrementAndGet(i % 5) == 1 ? i : -1);
                    inside.decrementAndGet(i % 5);
                }));
        atRest(pool);
        assertThat(byKey)
                .allSatisfy(
                        numbers -> assertThat(numbers).hasSize(1000).isSorted().doesNotContain(-1));
        assertThat(pool.keyQueues.size()).isZero();
    }

    @Test
    void aBusyKeyHoldsBackNoOtherAndTakesNoSecondThread() {
        ManagedPool pool = pool(s -> s.coreSize(2));
        Gate gate = gate().occupy(pool.forKey("Aa"), 1);
        pool.forKey("Aa").execute(task("same key"));
        pool.forKey("BB").execute(task("same hash"));
        pool.execute(task("no key"));
        awaitRan("same hash", "no key");
        gate.open();
        awaitRan("same hash", "no key", "same key");
    }

    @Test
    void tasksThatWaitForTheirKeyCountAgainstTheBound() {
        ManagedPool pool = pool(s -> s.coreSize(4).queueCapacity(2));
        TaskSubmitter key = pool.forKey("k");
        gate().occupy(key, 1);
        key.execute(NOTHING);
        key.execute(NOTHING);
        assertRejected(() -> key.execute(NOTHING));
        assertThat(pool.stats().queueSize()).isEqualTo(2);
        pool.forKey("other").execute(task("needs no room"));
        awaitRan("needs no room");
    }

    /** Tasks with a key or a priority wait outside the ring, and must still use up the room of those that wait in it. */
    @ParameterizedTest
    @ValueSource(ints = {1, 5, 64, 300})
    void allKindsOfTaskShareOneBound(int capacity) {
        ManagedPool pool = pool(s -> s.coreSize(1).queueType(QueueType.PRIORITY).queueCapacity(capacity));
        List<TaskSubmitter> kinds = List.of(pool, pool.forKey("busy"), pool.forKey("free"), pool.withPriority(1));
        Random random = new Random(capacity);
        for (int round = 1; round <= 10; round++) {
            Gate gate = gate().occupy(pool.forKey("busy"), 1);
            IntStream.range(0, capacity)
                    .forEach(i -> kinds.get(random.nextInt(4)).execute(NOTHING));
            kinds.forEach(kind -> assertRejected(() -> kind.execute(NOTHING)));
            gate.open();
            assertThat(atRest(pool).completedTaskCount()).isEqualTo(round * (capacity + 1L));
        }
    }

    /** One of these lengths fills the ring exactly. */
    @Test
    void aKeyIsHandedOnHoweverFullTheRingIs() {
        for (int between = 0; between <= 130; between++) {
            ManagedPool pool = pool(s -> s.coreSize(1));
            Gate gate = gate().occupy(pool.forKey("k"), 1);
            pool.forKey("k").execute(task("next"));
            List<Integer> numbers = IntStream.range(0, between).boxed().toList();
            numbers.forEach(i -> pool.execute(task(i)));
            gate.open();
            pool.close();
            assertThat(ran).endsWith("next");
            assertThat(ran.subList(0, ran.size() - 1)).isEqualTo(numbers);
            ran.clear();
        }
    }

    @Test
    void aTaskWithAKeyIsNotEvictedBeforeAnOlderOneThatWasNotTimed() {
        ManagedPool pool =
                pool(s -> s.coreSize(1).queueCapacity(30_000).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
        gate().occupy(pool, 1);
        IntStream.range(0, 25_000).forEach(i -> pool.submit(NOTHING).cancel(false));
        pool.reconfigure(s -> s.queueCapacity(2));
        pool.submit(NOTHING).cancel(false);
        Future<?> older = pool.submit(NOTHING);
        clock.advance(Duration.ofNanos(100));
        Future<?> newer = pool.forKey("k").submit(NOTHING);
        pool.execute(NOTHING);
        assertThat(older).isCancelled();
        assertThat(newer).isNotDone();
    }

    @Test
    void keysUseNewThreadsAfterAResize() {
        ManagedPool pool = pool(s -> s.coreSize(1));
        Gate gate = gate();
        IntStream.range(0, 12).forEach(i -> pool.forKey(i / 3).execute(gate));
        gate.awaitEntered(1);
        pool.reconfigure(s -> s.coreSize(8));
        gate.awaitEntered(4);
        assertThat(pool.stats().queueSize()).isEqualTo(8);
    }

    @Test
    void aKeyGoesOnAfterAFailureOrACancellation() {
        ManagedPool pool = pool(s -> s.coreSize(4).paused(true));
        TaskSubmitter key = pool.forKey("k");
        Future<?> first = key.submit(task("first"));
        key.execute(this::throwFailure);
        Future<?> middle = key.submit(task("middle"));
        key.execute(task("last"));
        middle.cancel(false);
        first.cancel(false);
        pool.resume();
        awaitRan("last");
    }

    @Test
    void aCancelledTaskHoldsItsKeyUntilItEnds() {
        ManagedPool pool = pool(s -> s.coreSize(2).prestart(true));
        Gate gate = deafGate();
        Future<?> running = pool.forKey("k").submit(gate);
        pool.forKey("k").execute(task("next"));
        gate.awaitEntered(1);
        running.cancel(true);
        gate.awaitInterrupts(1);
        assertThat(pool.stats()).returns(1, PoolStats::queueSize).returns(1, PoolStats::activeCount);
        pool.shutdown();
        gate.open();
        awaitRan("next");
    }

    @Test
    void aWorkerThatCannotKeepItsKeysOrderIsRejectedRatherThanBlocked() {
        ManagedPool pool = pool(s -> s.coreSize(1).queueCapacity(0).rejectionPolicy(RejectionPolicy.BLOCK));
        TaskSubmitter key = pool.forKey("k");
        assertThat(causeOf(key.submit(() -> key.execute(NOTHING)))).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void nothingIsKeptForIdleKeys() {
        ManagedPool pool = pool(s -> s.coreSize(2)
                .queueCapacity(50)
                .rejectionPolicy(RejectionPolicy.DISCARD)
                .paused(true));
        List<WeakReference<Object>> keys = IntStream.range(0, 100)
                .mapToObj(i -> {
                    Object key = new Object();
                    Future<?> future = pool.forKey(key).submit(NOTHING);
                    if (i % 3 == 0) {
                        future.cancel(false);
                    }
                    return new WeakReference<>(key);
                })
                .toList();
        pool.resume();
        atRest(pool);
        assertThat(pool.keyQueues.size()).isZero();
        untilCollected(keys);
    }
}
