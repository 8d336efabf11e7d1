package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Workload.Spread.CONSTANT;
import static dev.executors.internal.scaling.Workload.Spread.EXPONENTIAL;
import static dev.executors.internal.scaling.Workload.Spread.NARROW_LOGNORMAL;
import static dev.executors.internal.scaling.Workload.Spread.WIDE_LOGNORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.executors.internal.record.Load;
import dev.executors.internal.scaling.Simulator.Rule;
import dev.executors.internal.scaling.Workload.Resource;
import dev.executors.scaling.Advice;
import dev.executors.scaling.Advice.Sizes;
import dev.executors.scaling.Advice.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
    private static final Goal GOAL = new Goal(4, 4, 0.1, 60, 1000, 4);
    private static final Workload NEEDS_TWELVE = Workload.steady(200, 0.05, EXPONENTIAL);

    static List<SteadyLoad> steadyLoads() {
        return List.of(
                new SteadyLoad(20, 0.05, EXPONENTIAL, 1, 0.1),
                new SteadyLoad(200, 0.05, CONSTANT, 1, 0.1),
                new SteadyLoad(100, 1, NARROW_LOGNORMAL, 1, 0.1),
                new SteadyLoad(300, 0.1, WIDE_LOGNORMAL, 1, 0.01),
                new SteadyLoad(200, 0.05, EXPONENTIAL, 8, 0.1));
    }

    @ParameterizedTest
    @MethodSource("steadyLoads")
    void findsTheSmallestSizeThatMeetsTheTargetFromAnySize(SteadyLoad load) {
        int answer = load.answer();
        for (int size : List.of(answer / 2, answer, 3 * answer)) {
            assertThat(load.advice(size, size).sizes().coreSize())
                    .matches(advised -> SteadyLoad.closeEnough(advised, answer), "close to " + answer);
        }
    }

    @Test
    void theModelAndTheSimulatorAgreeWithErlangsFormula() {
        // Two threads at half load: a third of the tasks wait, and that share falls by a factor of e with each run
        // time.
        double expected = Math.exp(-1) / 3;
        Goal goal = new Goal(2, 2, 0.1, 60, Integer.MAX_VALUE, 4);

        assertThat(new QueueModel(10, 0.1, 1, 1).shareWaiting(2, 0.1)).isCloseTo(expected, within(1e-9));
        assertThat(Simulator.fixed(Workload.steady(10, 0.1, EXPONENTIAL), goal, 2, 10_000, 1)
                        .lateShare())
                .isCloseTo(expected, within(0.01));
    }

    @Test
    void theAdvisedSettingsHoldTheTargetAndRejectNothing() {
        Sizes sizes = advise(NEEDS_TWELVE, GOAL, 4).sizes();
        Goal advised = new Goal(sizes.coreSize(), sizes.maxSize(), 0.1, 60, sizes.queueCapacity(), 4);

        Run run = Simulator.run(NEEDS_TWELVE, advised, Rule.JDK, 1000, 2);

        assertThat(sizes.queueCapacity())
                .as("room for a second at twice the load")
                .isGreaterThan(380);
        assertThat(run.lateShare()).isLessThan(0.015);
        assertThat(Load.sum(run.samples()).turnedAway()).isZero();
    }

    @Test
    void saysWhetherThePoolIsTooSmallRightOrTooLarge() {
        assertThat(advise(NEEDS_TWELVE, GOAL, 4).summary())
                .isEqualTo("The pool is too small: it takes 12 threads to start 99% of tasks within 100 ms.");
        assertThat(advise(NEEDS_TWELVE, GOAL, 14).verdict()).isEqualTo(Verdict.KEEP);
        assertThat(advise(NEEDS_TWELVE, GOAL, 100).summary()).startsWith("The pool is larger than this load needs");
    }

    @Test
    void saysThatASecondThreadEndsTheOrderOfTasks() {
        Workload needsMore = Workload.steady(30, 0.05, EXPONENTIAL);

        assertThat(advise(needsMore, new Goal(1, 1, 0.1, 60, 1000, 4), 1).summary())
                .startsWith("The pool is too small")
                .contains("keep max-size 1 if tasks rely on their order");
    }

    @Test
    void judgesTheSizeThatThePoolHasNowNotTheOneThatItHadAtThePeak() {
        List<Load> onFour = Simulator.watch(NEEDS_TWELVE, GOAL, 4, 120, 1);
        List<Load> onTwenty = Simulator.watch(NEEDS_TWELVE, GOAL, 20, 120, 1);

        assertThat(Advisor.advise(onFour, Simulator.resized(GOAL, 14), true, true)
                        .verdict())
                .isEqualTo(Verdict.KEEP);
        assertThat(Advisor.advise(onTwenty, GOAL, true, true).summary()).startsWith("The pool is too small");
    }

    @Test
    void sizesForThePeakOfALoadThatRoseAndEnded() {
        Workload workload = Workload.calls(time -> time < 60 ? 20 : time < 90 ? 200 : 0, time -> 0.05, EXPONENTIAL);

        assertThat(advise(workload, GOAL, 8).sizes().coreSize()).isBetween(11, 13);
    }

    @Test
    void aDirectHandOffNeedsAThreadForEachTaskAtOnce() {
        Sizes sizes = advise(NEEDS_TWELVE, new Goal(4, 4, 0.1, 60, 0, 4), 4).sizes();

        assertThat(sizes.coreSize()).isBetween(17, 20); // Erlang's loss formula gives 18
        assertThat(sizes.queueCapacity()).isZero();
    }

    @Test
    void saysWhenItHasSeenTooLittle() {
        assertThat(Advisor.advise(List.of(), GOAL, true, true).verdict()).isEqualTo(Verdict.TOO_LITTLE_DATA);
        assertThat(Advisor.advise(Simulator.watch(NEEDS_TWELVE, GOAL, 20, 5, 1), GOAL, true, true)
                        .verdict())
                .isEqualTo(Verdict.TOO_LITTLE_DATA);
        Advice stuck = advise(Workload.steady(10, 1000, CONSTANT), GOAL, 4);
        assertThat(stuck.sizes()).isNull();
        assertThat(stuck.summary()).contains("0 tasks ended", "diagnosis");
    }

    @Test
    void moreThreadsWouldNotHelpWhenTheProcessorsAreFull() {
        Advice advice = advise(Workload.sharing(Resource.processors(4), 600, 0, 0.01, EXPONENTIAL), GOAL, 16);

        assertThat(advice.verdict()).isEqualTo(Verdict.MORE_THREADS_WOULD_NOT_HELP);
        assertThat(advice.summary()).containsPattern("needs (5\\.9|6).* processors, and there are 4");
        assertThat(advice.sizes()).isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void moreThreadsWouldNotHelpWhenAQuotaOfHalfACoreIsUsedUp(int threads) {
        // 60 tasks a second need 12.5 ms of CPU each. The quota allows 40, and stretches their run times.
        double runTime = threads / 40.0;
        Samples.Times times = new Samples.Times(10, 10 * runTime, 10 * runTime * runTime, 10);
        Load throttled = Samples.of(0.25, 15, 5, 10, 0, times, 0.125, threads, threads, 1000, 25);

        Advice advice = Advisor.advise(
                Collections.nCopies(100, throttled), new Goal(threads, threads, 0.1, 60, 1000, 0.5), true, true);

        assertThat(advice.summary())
                .startsWith("More threads would not help")
                .contains("needs 0.75 processors", "quota is 0.5");
        assertThat(advice.sizes()).isNull();
    }

    @ParameterizedTest
    @ValueSource(doubles = {118, 100, 30})
    void givesNoSizeWhileTasksWaitAndNothingEnds(double since) {
        Advice advice = advise(NEEDS_TWELVE.with(Fault.hangs(since, 1e9)), GOAL, 14);

        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_LITTLE_DATA);
        assertThat(advice.summary()).contains("no task has ended for", "diagnosis");
        assertThat(advice.sizes()).isNull();
    }

    @Test
    void doesNotSayKeepWhileTasksWaitBehindLongOnes() {
        List<Load> samples = new ArrayList<>(Simulator.watch(Workload.steady(5, 2, CONSTANT), GOAL, 20, 120, 1));
        Goal goal = Simulator.resized(GOAL, 20);
        assertThat(Advisor.advise(samples, goal, true, true).verdict()).isEqualTo(Verdict.KEEP);

        samples.add(Samples.of(1, 5, 0, 0, 0, new Samples.Times(0, 0, 0, 0), 0, 20, 20, 3, 0.5));

        assertThat(Advisor.advise(samples, goal, true, true).summary()).contains("no task has ended", "3 waiting");
    }

    static List<Fault> failures() {
        return List.of(
                Fault.fails(0, 1e9, 0.001),
                Fault.fails(110, 1e9, 0.001),
                Fault.fails(110, 1e9, 0.5),
                Fault.fails(60, 1e9, 10),
                Fault.fails(0, 1e9, 0.5).striking(0.7));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void givesNoSizeForTasksThatMostlyFail(Fault fault) {
        Advice advice = advise(NEEDS_TWELVE.with(fault), GOAL, 14);

        assertThat(advice.verdict()).isEqualTo(Verdict.MORE_THREADS_WOULD_NOT_HELP);
        assertThat(advice.summary()).contains("tasks failed");
        assertThat(advice.sizes()).isNull();
    }

    @Test
    void aFewFailuresAreLoadLikeAnyOther() {
        Advice advice = advise(NEEDS_TWELVE.with(Fault.fails(0, 1e9, 0.05).striking(0.2)), GOAL, 4);

        assertThat(advice.sizes().coreSize()).isBetween(11, 13);
    }

    static List<Fault> incidents() {
        return List.of(
                Fault.hangs(60, 63),
                Fault.hangs(60, 90),
                Fault.hangs(20, 110),
                Fault.hangs(60, 90).striking(0.001),
                Fault.hangs(60, 90).striking(0.05),
                Fault.fails(60, 90, 0.5),
                Fault.fails(60, 90, 5),
                Fault.fails(60, 90, 5).striking(0.8));
    }

    @ParameterizedTest
    @MethodSource("incidents")
    void anIncidentThatIsOverIsNoLoad(Fault fault) {
        Advice advice = advise(NEEDS_TWELVE.with(fault), GOAL, 14);

        assertThat(advice.verdict()).isEqualTo(Verdict.KEEP);
        assertThat(advice.sizes().coreSize()).isBetween(11, 13);
        assertThat(advice.arithmetic().get(0)).contains("left out");
    }

    @Test
    void longTasksThatKeepComingAreLoad() {
        Load quick = Samples.of(0.25, 25, 0, 25, 0, new Samples.Times(25, 0.25, 0.0025, 0), 0, 20, 4, 0, 0);
        Load withExport = Samples.of(0.25, 26, 0, 26, 0, new Samples.Times(26, 30.25, 900, 0), 0, 20, 4, 0, 0);
        List<Load> samples = new ArrayList<>();
        for (int export = 0; export < 20; export++) {
            samples.addAll(Collections.nCopies(39, quick));
            samples.add(withExport);
        }

        assertThat(Advisor.advise(samples, GOAL, true, true).sizes().coreSize()).isGreaterThan(4);
    }

    @Test
    void offersOnlyTheThreadsThatTheProcessorsCanRun() {
        Advice advice = advise(Workload.sharing(Resource.processors(4), 600, 0, 0.01, EXPONENTIAL), GOAL, 1);

        assertThat(advice.sizes().maxSize()).isBetween(4, 5);
        assertThat(advice.summary()).contains("no size meets the target");
    }

    @Test
    void theCpuTimeOfTheWholeProcessIsNotBlamedOnTheTasks() {
        // Four threads finish 8 of 100 tasks a second, in a process that keeps one of four processors busy.
        Load sample = Samples.of(0.25, 25, 23, 2, 0, new Samples.Times(2, 1, 0.5, 2), 0.25, 4, 4, 1000, 100);

        Advice advice = Advisor.advise(Collections.nCopies(200, sample), GOAL, true, false);

        assertThat(advice.summary()).startsWith("The pool is too small");
        assertThat(advice.sizes().coreSize()).isBetween(51, 60);
        assertThat(advice.sizes().maxSize()).isGreaterThan(100);
    }

    @Test
    void moreThreadsWouldNotHelpOnceARaiseGainedNothing() {
        Workload workload = Workload.sharing(Resource.connections(10), 400, 0, 0.05, EXPONENTIAL);
        List<Load> samples = new ArrayList<>(Simulator.watch(workload, GOAL, 12, 20, 1));
        samples.addAll(Simulator.watch(workload, GOAL, 28, 20, 2));

        Advice advice = Advisor.advise(samples, GOAL, true, true);

        assertThat(advice.verdict()).isEqualTo(Verdict.MORE_THREADS_WOULD_NOT_HELP);
        assertThat(advice.summary()).contains("28", "12", "connection pool");
    }

    @Test
    void aRaiseThatHelpedIsNoKnee() {
        List<Load> samples = new ArrayList<>(Simulator.watch(NEEDS_TWELVE, GOAL, 3, 20, 1));
        samples.addAll(Simulator.watch(NEEDS_TWELVE, GOAL, 6, 20, 2));

        assertThat(Advisor.advise(samples, GOAL, true, true).verdict()).isEqualTo(Verdict.RESIZE);
    }

    @Test
    void moreThreadsWouldNotHelpTasksThatWaitForTheirKey() {
        Load oneKey = Samples.of(0.25, 6, 0, 5, 0, new Samples.Times(5, 0.25, 0.0125, 5), 0, 4, 1, 40, 2);

        Advice advice = Advisor.advise(Collections.nCopies(100, oneKey), GOAL, true, true);

        assertThat(advice.verdict()).isEqualTo(Verdict.MORE_THREADS_WOULD_NOT_HELP);
        assertThat(advice.summary()).contains("key");
    }

    @Test
    void anySamplesGiveValidSizesOrNone() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 300; round++) {
            List<Load> samples = Stream.generate(() -> AdaptivePolicyTest.anySample(random, 4))
                    .limit(random.nextInt(200))
                    .toList();
            Advice advice = Advisor.advise(samples, new Goal(4, 4, 0.1, 60, 1000, 1 + random.nextInt(4)), true, true);
            assertThat(advice.toString()).doesNotContain("NaN", "Infinity");
            if (advice.sizes() != null) {
                assertThat(advice.sizes().coreSize())
                        .isBetween(1, advice.sizes().maxSize());
            }
        }
    }

    private static Advice advise(Workload workload, Goal goal, int size) {
        return Advisor.advise(Simulator.watch(workload, goal, size, 120, 1), Simulator.resized(goal, size), true, true);
    }
}
