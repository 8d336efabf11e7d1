package dev.executors;

import static java.lang.Integer.MAX_VALUE;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolStatsBuilderTest {

    @Test
    void whatIsLeftOutIsMissing() {
        PoolStats stats = PoolStats.builder().poolSize(2).failedTaskCount(0).build();

        assertThat(Stream.of(PoolStats.Figure.values()).filter(stats::has))
                .containsExactly(PoolStats.Figure.POOL_SIZE, PoolStats.Figure.FAILED_TASK_COUNT);
        assertThat(stats.threadLimit()).isEqualTo(MAX_VALUE);
    }

    @Test
    void theCountsAddUp() {
        Duration wait = Duration.ofSeconds(1);
        Map<RejectReason, Long> rejected = Map.of(RejectReason.FULL, 9L);
        Map<DropReason, Long> dropped = Map.of(DropReason.EXPIRED, 1000L);

        PoolStats stats = PoolStats.builder()
                .poolSize(2)
                .activeCount(1)
                .largestPoolSize(3)
                .threadLimit(4)
                .queueSize(10)
                .delayedCount(5)
                .queueRemainingCapacity(6)
                .oldestWait(wait)
                .completedTaskCount(100)
                .failedTaskCount(7)
                .rejected(rejected)
                .dropped(dropped)
                .build();

        assertThat(stats)
                .isEqualTo(new PoolStats(2, 1, 3, 4, 10, 5, 6, wait, 1111, 100, 7, rejected, dropped, Set.of()));
    }
}
