package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.SimulatedPool.ok;

import dev.executors.boot.internal.registry.SimulatedPool.Run;
import java.util.function.UnaryOperator;

/** Unless a case says otherwise: 8 threads become 32, the queue holds 200, and 143 tasks of 200 ms come each second. */
@SuppressWarnings("ImmutableEnumChecker") // the functions have no state
enum TrialCase {
    SLOW_QUERY(true, pool -> pool),
    VARIABLE_QUERY(true, pool -> pool.calls(p -> ok(p.exponential(0.2)))),
    SLOW_FOR_FOUR_SECONDS(true, pool -> pool.calls(p -> ok(p.logNormal(p.now < -4 ? 0.01 : 0.2, 0.3)))),
    ONE_IN_15_IS_AN_EXPORT(true, pool -> pool.calls(p -> ok(p.random.nextInt(15) == 0 ? 2 : 0.01))),
    BACKLOG_GOES_AT_ONCE(true, pool -> pool.queue(200, 200).arrivals(t -> 42).calls(p -> ok(p.exponential(0.2)))),
    BATCH_WITH_NO_ARRIVALS(true, pool -> pool.queue(2000, 1100).arrivals(t -> 0)),
    HELPS_AND_LOAD_ENDS(true, pool -> pool.arrivals(t -> t < 2 ? 143 : 0).calls(p -> ok(p.exponential(0.2)))),
    HELPS_BY_HALF(true, pool -> pool.resize(8, 12).calls(p -> ok(p.exponential(0.2)))),
    FEW_TASKS(true, pool -> pool.resize(2, 8).arrivals(t -> 12).calls(p -> ok(p.logNormal(0.9, 0.5)))),
    LONG_TASKS(true, pool -> pool.lead(200).arrivals(t -> 5).calls(p -> ok(p.logNormal(10, 0.3)))),
    NO_QUEUE(true, pool -> pool.queue(0, 0).calls(p -> ok(p.exponential(0.2)))),
    FEWER_THREADS_HELP(
            true, pool -> pool.resize(32, 8).calls(p -> ok(p.exponential(0.1 + 0.001 * p.active() * p.active())))),

    ROW_LOCK(false, pool -> pool.calls(p -> p.served(1, 0.02))),
    SMALL_SERVER(false, pool -> pool.calls(p -> p.served(4, p.exponential(0.1)))),
    SMALL_SERVER_JUST_NOW(false, pool -> pool.lead(3).calls(p -> p.served(4, p.exponential(0.1)))),
    SMALL_SERVER_FEW_TASKS(
            false, pool -> pool.resize(2, 8).arrivals(t -> 5).calls(p -> p.served(1, p.exponential(0.4)))),
    SMALL_SERVER_LONG_TASKS(false, pool -> pool.lead(200).arrivals(t -> 5).calls(p -> p.served(8, p.exponential(10)))),
    SMALL_SERVER_WITH_EXPORTS(false, pool -> pool.calls(p -> p.served(8, p.random.nextInt(15) == 0 ? 2 : 0.01))),
    EVERY_CALL_TIMES_OUT(false, pool -> pool.calls(p -> new Run(0.5, true))),
    EXTRA_CALLS_FAIL_FAST(
            false, pool -> pool.calls(p -> p.active() >= 8 ? new Run(0.001, true) : ok(p.exponential(0.2)))),
    EXTRA_CALLS_FAIL_FAST_AND_ARE_CAUGHT(
            false, pool -> pool.calls(p -> ok(p.active() >= 8 ? 0.001 : p.exponential(0.2)))),
    THRASHING(false, pool -> pool.calls(p -> ok(p.exponential(0.1 + 0.002 * p.active() * p.active())))),
    BURST_AFTER_THE_RESIZE(
            false, pool -> pool.calls(p -> p.now >= 0 && p.now < 0.5 ? ok(0.1) : p.served(4, p.exponential(0.1)))),
    LOAD_ENDS(false, pool -> pool.arrivals(t -> t < 1 ? 143 : 0).calls(p -> p.served(4, p.exponential(0.1)))),
    LOAD_RISES_ON_A_CALM_POOL(false, pool -> pool.arrivals(t -> t < 0 ? 15 : 35).calls(p -> ok(p.exponential(0.2)))),
    LOAD_RISES_WITH_NO_QUEUE(
            false,
            pool -> pool.queue(0, 0).arrivals(t -> t < 0 ? 35 : 143).calls(p -> p.served(8, p.exponential(0.2)))),
    DEPENDENCY_RECOVERS(false, pool -> pool.calls(p -> p.served(4, p.exponential(p.now < 4 ? 0.1 : 0.01)))),

    // The rules were not tuned on the cases from here on.
    DOUBLING_A_FAST_POOL(true, pool -> pool.resize(4, 8).arrivals(t -> 600).calls(p -> ok(p.logNormal(0.015, 1)))),
    ONE_THREAD_BECOMES_TWO(true, pool -> pool.resize(1, 2).arrivals(t -> 8).calls(p -> ok(p.logNormal(0.5, 0.1)))),
    SERVER_TAKES_TWICE_AS_MANY(true, pool -> pool.calls(p -> p.served(16, p.logNormal(0.2, 0.7)))),
    HALF_OF_ALL_CALLS_FAIL(true, pool -> pool.calls(p -> new Run(p.exponential(0.2), p.random.nextBoolean()))),
    EVERY_THREAD_IS_STUCK(true, pool -> pool.calls(p -> ok(p.now > -6 && p.now < 0 ? 1000 : 0.02))),
    SLOWED_TO_FIVE_SECONDS(true, pool -> pool.lead(60).calls(p -> ok(p.logNormal(p.now < -30 ? 0.01 : 5, 0.2)))),
    BURSTS_OF_WORK(true, pool -> pool.lead(30).arrivals(t -> Math.floorMod((int) t, 6) < 2 ? 110 : 0)),
    SHORT_BACKLOG(true, pool -> pool.queue(50, 50).arrivals(t -> 50).calls(p -> ok(p.logNormal(0.2, 0.5)))),
    COLD_START(true, pool -> pool.lead(3).calls(p -> ok(p.logNormal(0.5, 0.2)))),
    HEAVY_TAIL(true, pool -> pool.calls(p -> ok(p.logNormal(0.3, 1.5)))),

    SHARED_CPU(false, pool -> pool.calls(p -> ok(0.025 * Math.max(8, p.active() + 1)))),
    HEAVY_TAIL_ON_A_SMALL_SERVER(false, pool -> pool.calls(p -> p.served(4, p.logNormal(0.1, 1.5)))),
    SPARE_THREADS_AT_THE_BRINK(false, pool -> pool.arrivals(t -> 38).calls(p -> p.served(8, p.exponential(0.2)))),
    BURSTS_ON_A_SMALL_SERVER(
            false,
            pool -> pool.lead(30)
                    .arrivals(t -> Math.floorMod((int) t, 6) < 2 ? 110 : 0)
                    .calls(p -> p.served(4, 0.1))),
    LOAD_TRIPLES_ON_A_LOCK(
            false, pool -> pool.arrivals(t -> t < 1 ? 55 : 165).calls(p -> p.served(1, p.exponential(0.02)))),
    CALLERS_TIME_OUT_IN_LINE(false, pool -> pool.calls(p -> new Run(p.active() > 12 ? 0.3 : 0.2, p.active() > 12))),
    WANDERING_SERVER(false, pool -> pool.calls(p -> p.served(4, p.exponential(0.1 + 0.02 * Math.sin(p.now / 2))))),
    COLD_START_ON_A_SMALL_SERVER(false, pool -> pool.lead(3).calls(p -> p.served(8, p.logNormal(0.9, 0.1)))),
    HELPFUL_THREADS_ARE_TAKEN_AWAY(false, pool -> pool.resize(32, 8).arrivals(t -> 300));

    final boolean helps;
    final UnaryOperator<SimulatedPool> setUp;

    TrialCase(boolean helps, UnaryOperator<SimulatedPool> setUp) {
        this.helps = helps;
        this.setUp = setUp;
    }

    boolean hasLongTasks() {
        return this == LONG_TASKS || this == SMALL_SERVER_LONG_TASKS || this == SLOWED_TO_FIVE_SECONDS;
    }
}
