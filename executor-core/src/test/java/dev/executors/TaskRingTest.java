package dev.executors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.executors.internal.task.TaskKind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskRingTest {
    private final QueueEnd head = new QueueEnd();
    private final QueueEnd tail = new QueueEnd();
    private final TaskRing ring = new TaskRing(head, tail);

    @BeforeEach
    void lock() {
        head.lock();
        tail.lock();
    }

    @AfterEach
    void unlock() {
        head.unlock();
        tail.unlock();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void behavesAsAListThroughGrowthHolesAndWrapping(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Job> expected = new ArrayList<>();
        for (int step = 0; step < 3000; step++) {
            int dice = random.nextInt(step % 600 < 300 ? 8 : 14);
            if (dice < 5 || expected.isEmpty()) {
                Job job = new Job(step);
                TaskKind kind = random.nextInt(3) > 0 ? TaskKind.LATER_STAGE : TaskKind.FIRST_STAGE;
                job.setTraits(kind, kind);
                ring.reserve();
                ring.add(job, step * 2L + 1, step);
                expected.add(job);
            } else if (dice % 2 == 0) {
                assertThat(ring.peek()).isSameAs(expected.remove(0));
                ring.poll();
            } else {
                Job job = expected.remove(random.nextInt(expected.size()));
                ring.removeAt(ring.positionOf(job));
                assertThat(ring.contains(job)).isFalse();
            }
            assertHolds(expected);
        }
    }

    private void assertHolds(List<Job> expected) {
        List<Object> actual = new ArrayList<>();
        for (long position = head.position; position < tail.position; position++) {
            if (ring.entryAt(position) instanceof Job job) {
                int id = (int) job.submitted;
                assertThat(List.of(ring.positionOf(job), ring.stampAt(position), ring.submitterAt(position)))
                        .isEqualTo(List.of(position, id * 2L + 1, (long) id));
                actual.add(job);
            }
        }
        assertThat(actual).isEqualTo(expected).hasSize(ring.size());
        assertThat(ring.peek()).isSameAs(expected.isEmpty() ? null : expected.get(0));
        assertThat(ring.firstDroppable())
                .isEqualTo(expected.stream()
                        .filter(job -> !job.mustRun())
                        .findFirst()
                        .map(ring::positionOf)
                        .orElse(-1L));
    }

    @Test
    void onlyALargeRingThatIsNearlyEmptyShrinks() {
        for (int i = 0; i < 4096; i++) {
            ring.reserve();
            ring.add(i, 0, 0);
        }
        pollUntil(512);
        ring.trim();
        assertThat(ring.length()).isEqualTo(4096);

        pollUntil(3);
        ring.trim();
        assertThat(ring.length()).isEqualTo(16);
        assertThat(ring.peek()).isEqualTo(4093);
    }

    private void pollUntil(int size) {
        while (ring.size() > size) {
            ring.poll();
        }
    }

    @Test
    void eachEndInsistsOnItsOwnLock() {
        head.unlock();
        ring.add("task", 0, 0);
        assertThatThrownBy(ring::poll).isInstanceOf(AssertionError.class);
        assertThatThrownBy(ring::size).isInstanceOf(AssertionError.class);

        head.lock();
        tail.unlock();
        ring.poll();
        assertThatThrownBy(() -> ring.add("task", 0, 0)).isInstanceOf(AssertionError.class);
        tail.lock();
    }

    @Test
    @Timeout(60)
    void aProducerAndAConsumerShareNoLock() throws Exception {
        int tasks = 20_000;
        tail.unlock();
        Future<?> producer = PoolFixture.start(() -> {
                    tail.lock();
                    for (int i = 0; i < tasks; i++) {
                        while (tail.position - head.observedPosition() == ring.length()) {
                            Parker.sleepBriefly();
                        }
                        ring.add(i, i, 0);
                    }
                    tail.unlock();
                })
                .result();
        for (int i = 0; i < tasks; i++) {
            while (ring.peek() == null) {
                Thread.onSpinWait();
            }
            assertThat(ring.peek()).isEqualTo(i);
            assertThat(ring.stampAt(head.position)).isEqualTo(i);
            ring.poll();
        }
        producer.get();
        tail.lock();
    }
}
