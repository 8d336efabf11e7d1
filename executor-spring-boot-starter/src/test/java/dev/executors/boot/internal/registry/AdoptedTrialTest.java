package dev.executors.boot.internal.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolStats;
import dev.executors.boot.Trial;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdoptedTrialTest {

    @ParameterizedTest
    @CsvSource({"80, INCONCLUSIVE", "40, INCONCLUSIVE", "25, UNDONE"})
    void completionsAloneCanShowOnlyHarm(int rate, Trial.Outcome outcome) {
        TrialJudge judge = new TrialJudge(seconds(4, 40));

        Trial trial = judge.judge(seconds(8, rate), judge.limit(), true);

        assertThat(trial.outcome()).isEqualTo(outcome);
        assertThat(trial.summary()).startsWith("Finished tasks a second, failures included: 40 before, " + rate);
    }

    @ParameterizedTest
    @CsvSource({"true, true, KEPT", "false, true, INCONCLUSIVE", "true, false, INCONCLUSIVE"})
    void failuresMustBeCountedBeforeAndAfter(boolean countedBefore, boolean countedAfter, Trial.Outcome outcome) {
        Duration run = Duration.ofMillis(100);
        List<Point> before = new ArrayList<>(Collections.nCopies(13, counted(4, 50, 40, run)));
        List<Point> after = new ArrayList<>(Collections.nCopies(13, counted(8, 50, 80, run)));
        if (!countedBefore) {
            before.set(6, seconds(4, 40).get(0));
        }
        if (!countedAfter) {
            after.set(6, seconds(8, 80).get(0));
        }
        TrialJudge judge = new TrialJudge(before);

        assertThat(judge.judge(after, judge.limit(), true).outcome()).isEqualTo(outcome);
    }

    @Test
    void tasksThatAreNotSeenOnceTheBacklogIsGoneHaveNotGotFaster() {
        TrialJudge judge = new TrialJudge(Collections.nCopies(13, counted(4, 50, 40, Duration.ofMillis(100))));
        List<Point> after = new ArrayList<>(Collections.nCopies(7, counted(8, 20, 80, Duration.ofMillis(100))));
        after.addAll(Collections.nCopies(6, counted(0, 0, 2, null)));

        assertThat(judge.judge(after, judge.limit(), true).outcome()).isEqualTo(Trial.Outcome.KEPT);
    }

    private static Point counted(int active, int waiting, int completed, Duration meanRun) {
        return new Point(
                Instant.EPOCH,
                1,
                active,
                8,
                active,
                waiting,
                2,
                completed,
                0,
                0,
                null,
                meanRun,
                null,
                null,
                PoolCondition.OK,
                Set.of());
    }

    private static List<Point> seconds(int threadLimit, int completed) {
        PoolStats counts = PoolStats.builder().completedTaskCount(completed).build();
        return Collections.nCopies(
                13,
                new Point(
                        Instant.EPOCH,
                        1,
                        0,
                        threadLimit,
                        0,
                        0,
                        0,
                        completed,
                        0,
                        0,
                        null,
                        null,
                        null,
                        null,
                        PoolCondition.OK,
                        counts.missing()));
    }
}
