package dev.executors.boot.internal.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.SimulatedPool.Dependency;
import dev.executors.boot.internal.registry.SimulatedPool.Result;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrialJudgeTest {
    private static final int SEEDS = Integer.getInteger("trial.seeds", 200);
    private static final int FIRST_SEED = 10_000;

    /** A wrong keep leaves a useless change in force, and a wrong undo only costs another trial. */
    @ParameterizedTest
    @EnumSource
    void itKeepsWhatHelpsAndLittleElse(TrialCase trialCase) {
        List<Result> results = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
                .mapToObj(seed -> run(trialCase, seed))
                .toList();
        long wrong = results.stream()
                .filter(result -> (result.trial().outcome() == Outcome.KEPT) != trialCase.helps)
                .count();
        System.out.printf("%s: wrongly %s in %d of %d%n", trialCase, trialCase.helps ? "undone" : "kept", wrong, SEEDS);

        assertThat((double) wrong / SEEDS).isLessThanOrEqualTo(trialCase.helps ? 0.1 : 0.03);
        assertThat(results).allMatch(result -> result.seconds() <= (trialCase.hasLongTasks() ? 9 * 60 : 13));
    }

    @Test
    void theSummaryGivesBothRatesAndTheReason() {
        assertThat(run(TrialCase.ROW_LOCK, 1).trial())
                .isEqualTo(new Trial(
                        Outcome.UNDONE,
                        "Successful tasks a second: 50 before, 50 after. The change brought no measurable gain."));
        assertThat(run(TrialCase.EVERY_CALL_TIMES_OUT, 1).trial().summary()).contains("0 before, 0 after");
        assertThat(run(TrialCase.BATCH_WITH_NO_ARRIVALS, 1).trial().summary()).contains("until the backlog was gone");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOAD_ENDS", "LOAD_RISES_ON_A_CALM_POOL", "DEPENDENCY_RECOVERS"})
    void whatTheChangeDidNotCauseIsInconclusive(TrialCase trialCase) {
        assertThat(run(trialCase, 1).trial().outcome()).isEqualTo(Outcome.INCONCLUSIVE);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 6, 8, 9, 10, 11, 12})
    void anOutageThatEndsByItselfIsNoGain(int second) {
        Dependency hangs = pool -> SimulatedPool.ok(0.02 + (pool.now > -6 ? Math.max(0, second - pool.now) : 0));
        Dependency slow = pool -> pool.served(4, pool.exponential(pool.now < second ? 0.1 : 0.01));

        assertThat(List.of(hangs, slow))
                .map(dependency -> LongStream.range(0, 100)
                        .mapToObj(seed ->
                                new SimulatedPool(seed).calls(dependency).runTrial())
                        .filter(result -> result.trial().outcome() == Outcome.KEPT)
                        .count())
                .allMatch(kept -> kept <= 3);
    }

    /** The tasks that were stuck end too, but because of the threads, and so at once. */
    @Test
    void threadsThatEndADeadlockHelped() {
        Result result = new SimulatedPool(1)
                .calls(pool -> SimulatedPool.ok(0.02 + (pool.now > -6 ? Math.max(0, -pool.now) : 0)))
                .runTrial();

        assertThat(result.trial().outcome()).isEqualTo(Outcome.KEPT);
    }

    @Test
    void aPoolWithFewTasksShowsItsGainByKeepingUp() {
        long kept = LongStream.range(0, 100)
                .mapToObj(seed -> new SimulatedPool(seed)
                        .resize(4, 7)
                        .lead(8)
                        .queue(200, 10)
                        .arrivals(time -> 9)
                        .calls(pool -> SimulatedPool.ok(0.55))
                        .runTrial())
                .filter(result -> result.trial().outcome() == Outcome.KEPT)
                .count();
        assertThat(kept).isGreaterThan(80);
    }

    @Test
    void aRiseThatIsCalledNoGainIsExplained() {
        List<String> summaries = LongStream.range(0, 100)
                .mapToObj(seed -> new SimulatedPool(seed)
                        .calls(pool -> pool.served(4, pool.exponential(0.8)))
                        .runTrial())
                .map(result -> result.trial().summary())
                .filter(summary -> summary.endsWith("no measurable gain."))
                .toList();

        assertThat(summaries)
                .filteredOn(summary -> {
                    String[] words = summary.split(" ", -1);
                    return Double.parseDouble(words[6]) > 1.15 * Double.parseDouble(words[4]);
                })
                .isNotEmpty()
                .allMatch(summary -> summary.contains("Chance could explain the rise."));
    }

    @Test
    void clearHarmIsUndoneEarly() {
        Result result = run(TrialCase.CALLERS_TIME_OUT_IN_LINE, 1);

        assertThat(result.trial().outcome()).isEqualTo(Outcome.UNDONE);
        assertThat(result.seconds()).isEqualTo(6);
    }

    @Test
    void harmIsNamedThoughQuickFailuresEmptyTheQueue() {
        Result result = new SimulatedPool(1)
                .calls(pool -> pool.active() >= 8
                        ? new SimulatedPool.Run(0.001, true)
                        : SimulatedPool.ok(pool.now < 0 ? 0.2 : 0.36))
                .runTrial();

        assertThat(result.trial().summary()).endsWith("The change did harm.");
    }

    /** The manual states this limit. */
    @Test
    void aDependencyThatSpeedsUpAndStaysTheBottleneckPassesForAGain() {
        Result result = new SimulatedPool(1)
                .calls(pool -> pool.served(4, pool.now < 1 ? 0.1 : 0.05))
                .runTrial();

        assertThat(result.trial().outcome()).isEqualTo(Outcome.KEPT);
    }

    @Test
    void evenVeryLongTasksAreDecidedWithinNineMinutes() {
        Result result = new SimulatedPool(1)
                .lead(590)
                .arrivals(time -> 1)
                .calls(pool -> SimulatedPool.ok(pool.logNormal(120, 0.3)))
                .runTrial();

        assertThat(result.seconds()).isLessThanOrEqualTo(9 * 60);
    }

    @Test
    void aRateThatWasNotMeasuredIsUnknown() {
        Trial trial = new TrialJudge(List.of()).judge(List.of(), Duration.ofSeconds(13), true);

        assertThat(trial.outcome()).isEqualTo(Outcome.INCONCLUSIVE);
        assertThat(trial.summary()).contains("unknown before, unknown after");
    }

    private static Result run(TrialCase trialCase, long seed) {
        return trialCase.setUp.apply(new SimulatedPool(seed)).runTrial();
    }
}
