package dev.executors.internal.scaling;

import static dev.executors.internal.scaling.Workload.Spread.CONSTANT;
import static dev.executors.internal.scaling.Workload.Spread.EXPONENTIAL;
import static dev.executors.internal.scaling.Workload.Spread.NARROW_LOGNORMAL;
import static dev.executors.internal.scaling.Workload.Spread.WIDE_LOGNORMAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.internal.record.Load;
import dev.executors.internal.scaling.Scenario.Target;
import dev.executors.internal.scaling.Simulator.Rule;
import dev.executors.internal.scaling.Workload.Resource;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdaptivePolicyTest {
    private static final Goal GOAL = new Goal(2, 400, 0.1, 60, 1000, 4);
    private static final Samples.Times UNTIMED = new Samples.Times(0, 0, 0, 0);

    @ParameterizedTest
    @MethodSource("dev.executors.internal.scaling.Scenario#reference")
    void meetsItsTargets(Scenario scenario) {
        for (long seed = 1; seed <= (scenario.seconds() > 1000 ? 1 : 3); seed++) {
            Run run = scenario.run(Rule.ADAPTIVE, seed);
            Hindsight best = new Hindsight(scenario, seed);
            for (Target target : scenario.targets()) {
                assertThat(target.figure().applyAsDouble(run, best))
                        .as("seed %d", seed)
                        .matches(target.met()::test, target.name());
            }
        }
    }

    @Test
    void heavyTailsDoNotHideTheKnee() {
        for (long seed = 1; seed <= 10; seed++) {
            Run run = Scenario.tenConnections(0.01, 0.04, 1.6, WIDE_LOGNORMAL).run(Rule.ADAPTIVE, seed);
            assertThat(run.threads().getAverage()).as("seed %d", seed).isLessThan(30);
        }
    }

    @Test
    void aSlightOverloadDoesNotCreepPastTheKnee() {
        Run run = Scenario.tenConnections(0, 0.05, 1.05, EXPONENTIAL).run(Rule.ADAPTIVE, 1);

        assertThat(run.threads().getAverage()).isLessThan(15);
    }

    @Test
    void leavesTheKneeWhenTheWorkChanges() {
        // After one minute, a task spends most of its time outside the connection, so the knee moves to 110 threads.
        Workload workload =
                new Workload(time -> 300, 1, time -> time < 60 ? 0 : 0.5, 0.05, Resource.connections(10), EXPONENTIAL);

        Run run = Simulator.run(workload, GOAL, Rule.ADAPTIVE, 180, 1);

        assertThat(run.from(80).throughput()).isGreaterThan(180);
    }

    @Test
    void growsOnRejectionsWhereThereIsNoQueue() {
        Workload workload = Workload.calls(time -> time < 60 ? 50 : 500, time -> 0.05, EXPONENTIAL);

        Run run = Simulator.run(workload, new Goal(2, 400, 0.1, 60, 0, 4), Rule.ADAPTIVE, 200, 1)
                .from(70);

        assertThat(run.lateShare()).isLessThan(0.01);
        assertThat(run.threads().getMax()).isLessThan(60);
    }

    @Test
    void keepsItsThroughputWhenMaxSizeIsTooSmall() {
        Run run = Simulator.run(
                Workload.steady(1000, 0.05, EXPONENTIAL), new Goal(2, 20, 0.1, 60, 1000, 4), Rule.ADAPTIVE, 200, 1);

        assertThat(run.from(10).throughput()).isGreaterThan(0.97 * 20 / 0.05);
    }

    @Test
    void followsALoadDown() {
        Workload workload = Workload.calls(time -> time < 60 ? 1000 : 50, time -> 0.1, CONSTANT);

        Run run = Simulator.run(workload, GOAL, Rule.ADAPTIVE, 240, 1).from(180);

        assertThat(run.threads().getMax()).isLessThan(12);
    }

    @Test
    void givesBackTheThreadsThatClearedABacklogHoweverRunTimesVary() {
        for (long seed = 1; seed <= 10; seed++) {
            Run run = Scenario.coldStart(150, 0.2, EXPONENTIAL).run(Rule.ADAPTIVE, seed);

            assertThat(run.threadsAfterBacklog(0)).as("seed %d", seed).isLessThanOrEqualTo(45);
            assertThat(run.reasons()).anyMatch(reason -> reason.startsWith("The backlog has cleared"));
            assertThat(run.from(10).lateShare()).as("seed %d", seed).isLessThan(0.01);
        }
    }

    @Test
    void keepsTheThreadsForBurstsThatComeBack() {
        Workload workload = Workload.calls(time -> time % 10 < 2 ? 500 : 20, time -> 0.1, EXPONENTIAL);

        Run run = Simulator.run(workload, GOAL, Rule.ADAPTIVE, 40, 1);

        assertThat(run.reasons())
                .filteredOn(reason -> reason.startsWith("The backlog has cleared"))
                .hasSize(1);
        assertThat(run.from(12).limits().getMin()).isGreaterThan(45);
    }

    @Test
    void stopsGrowingOnADependencyThatHangsAndSaysWhy() {
        Run run = withFault(Fault.hangs(60, 1e9), 3600);

        assertThat(run.from(70).threads().getMax() - run.from(70).threads().getMin())
                .as("probes in an hour")
                .isLessThanOrEqualTo(8);
        assertThat(run.reasons()).anyMatch(reason -> reason.contains("may hang. Growth stops"));
    }

    @Test
    void givesBackTheThreadsThatAHangAdded() {
        assertThat(withFault(Fault.hangs(60, 90), 120).threadsAfterBacklog(90)).isLessThanOrEqualTo(45);
    }

    @Test
    void recoversThoughTheCallsThatHungNeverReturn() {
        assertThat(withFault(Fault.losesCalls(60, 90), 200).recoveryAfter(90)).isLessThan(30);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.02, 0.5, 30})
    void stopsGrowingWhenEveryCallFailsAndSaysWhy(double after) {
        Run run = withFault(Fault.fails(0, 1e9, after), 600);

        assertThat(run.threads().getMax()).isLessThan(15);
        assertThat(run.from(100).limits().getMax()).isEqualTo(2);
        assertThat(run.reasons()).last().asString().contains("fail", "Growth stops until tasks succeed");
    }

    @Test
    void growsForTheTasksThatSucceedAmongManyQuickFailures() {
        Workload workload = Workload.steady(600, 1, EXPONENTIAL)
                .with(Fault.fails(0, 1e9, 0.001).striking(0.95));

        assertThat(Simulator.run(workload, GOAL, Rule.ADAPTIVE, 120, 1).from(60).lateShare())
                .isLessThan(0.02);
    }

    @Test
    void staysAtTheSizeWithTheMostSuccesses() {
        // From 15 threads on, every call waits for a connection so long that it misses its deadline.
        Workload workload = Workload.sharing(Resource.connections(10), 400, 0, 0.05, CONSTANT)
                .with(Fault.deadline(0.07));

        assertThat(Simulator.run(workload, GOAL, Rule.ADAPTIVE, 240, 1).throughput())
                .isGreaterThan(170);
    }

    @Test
    void longTasksAreMistakenForAHangOnlyUntilTheFirstEnds() {
        Run run = Simulator.run(Workload.steady(2, 20, NARROW_LOGNORMAL), GOAL, Rule.ADAPTIVE, 400, 1);

        assertThat(run.from(200).lateShare()).isLessThan(0.05);
    }

    private static Run withFault(Fault fault, double seconds) {
        return Simulator.run(Workload.steady(150, 0.2, EXPONENTIAL).with(fault), GOAL, Rule.ADAPTIVE, seconds, 1);
    }

    @Test
    void addsOneThreadAtATimeWhileNoTaskEnds() {
        assertThat(afterStall(0).size()).isBetween(10, 13);
    }

    @Test
    void addsNoThreadForLongTasksThatFillTheProcessors() {
        assertThat(afterStall(0.4).size()).isEqualTo(4);
    }

    private static AdaptivePolicy afterStall(double cpuSeconds) {
        AdaptivePolicy policy = AdaptivePolicy.start();
        int limit = 4;
        for (int tick = 1; tick <= 40; tick++) {
            policy =
                    policy.next(Samples.of(0.1, 1, 0, 0, 0, UNTIMED, cpuSeconds, limit, limit, tick, tick * 0.1), GOAL);
            limit = policy.size();
        }
        return policy;
    }

    @Test
    void addsNoThreadForTasksThatWaitBesideFreeThreads() {
        AdaptivePolicy policy = AdaptivePolicy.start();
        for (int tick = 1; tick <= 50; tick++) {
            policy = policy.next(
                    Samples.of(0.1, 2, 0, 1, 0, new Samples.Times(1, 0.1, 0.01, 1), 0, 2, 1, tick, tick * 0.05), GOAL);
            assertThat(policy.size()).isEqualTo(2);
        }
    }

    @Test
    void findsTheKneeThoughRunTimesDoNotShowIt() {
        // Virtual threads on two carriers: each task runs for 10 ms, however many others wait for a carrier.
        AdaptivePolicy policy = AdaptivePolicy.start();
        int limit = 2;
        for (int tick = 0; tick < 300; tick++) {
            Samples.Times times = new Samples.Times(20, 0.2, 0.002, 20);
            policy = policy.next(Samples.of(0.1, 50, 30, 20, 0, times, 0, limit, limit, 1000, 5), GOAL);
            limit = policy.size();
            assertThat(limit).isLessThanOrEqualTo(6);
        }
        assertThat(limit).isEqualTo(2);
    }

    @Test
    void returnsItsLimitToCoreOnceIdle() {
        AdaptivePolicy policy = AdaptivePolicy.start().next(Samples.idle(59, 50), GOAL);
        assertThat(policy.size()).isEqualTo(50);

        policy = policy.next(Samples.idle(1, 50), GOAL);

        assertThat(policy.size()).isEqualTo(2);
        assertThat(policy.reason()).isEqualTo("No task came for 60 s.");
    }

    @Test
    void anySamplesGiveASizeWithinTheBoundsAndAReasonForEachMove() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 60; round++) {
            int core = random.nextInt(4);
            int max = List.of(core + 1, 20, Integer.MAX_VALUE).get(random.nextInt(3));
            Goal goal = new Goal(core, max, 0.1, random.nextInt(2) * 5, random.nextInt(2) * 50, 2);
            AdaptivePolicy policy = AdaptivePolicy.start();
            int limit = goal.clamp(0);
            for (int tick = 0; tick < 300; tick++) {
                Load sample = anySample(random, limit);
                AdaptivePolicy next = policy.next(sample, goal);
                assertThat(next.size())
                        .isBetween(Math.max(1, core), max)
                        .isEqualTo(policy.next(sample, goal).size());
                assertThat(next.size() == limit || !next.reason().isEmpty()).isTrue();
                policy = next;
                limit = next.size();
            }
        }
    }

    static Load anySample(SplittableRandom random, int limit) {
        int completed = random.nextInt(3) * random.nextInt(50);
        int timed = random.nextInt(8) == 0 ? 0 : completed;
        double runTime = random.nextInt(4) * 0.02;
        int waiting = random.nextInt(3) * random.nextInt(30);
        int arrivals = random.nextInt(3) * random.nextInt(100);
        return Samples.of(
                random.nextDouble(0.01, 0.5),
                arrivals,
                random.nextBoolean() ? 0 : random.nextInt(arrivals + 1),
                completed,
                random.nextBoolean() ? completed : random.nextInt(completed + 1),
                new Samples.Times(timed, timed * runTime, timed * runTime * runTime * 2, random.nextInt(5)),
                random.nextInt(2) * random.nextDouble(0.5),
                limit,
                random.nextInt(20) == 0 ? 0 : limit,
                waiting,
                waiting * 0.02);
    }
}
