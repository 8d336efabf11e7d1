package dev.executors.boot.internal.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.executors.ObservedPool;
import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolStats;
import dev.executors.PoolStats.Figure;
import dev.executors.Setting;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import dev.executors.internal.hooks.Hooks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trials of the congested pool {@code orders}, beside a web server and a pool of connections. */
class ServiceJudgeTest extends RegistryFixture {
    private static final Map<String, Object> RESIZE = Map.of("coreSize", 16, "maxSize", 16, "trial", true);
    private static final Map<String, Object> LIMIT = Map.of("task", "export", "maxRunning", 1, "trial", true);
    private static final String LOGIN = "GET /login";
    private static final String SEARCH = "GET /search";

    private record Runs(int ended, int failed, int millis) {}

    private record Second(Point point, Map<String, Runs> tasks) {}

    /** What each pool does in each coming second. */
    private final Map<String, Map<String, Runs>> work = new HashMap<>();

    private final Map<String, Integer> waitMillis = new HashMap<>();
    private final Map<String, List<Second>> past = new ConcurrentHashMap<>();
    private final Map<String, DefaultRegisteredPool> pools = new HashMap<>();
    private final Map<String, Long> turnedAway = new ConcurrentHashMap<>();
    private Set<Figure> missing = Set.of();
    private int waiting = 200;
    private int refusedByOrders;
    private int runMillis = 100;
    private volatile Duration oldestWait = Duration.ZERO;

    @BeforeEach
    void start() {
        for (String kind : List.of("tomcat", "hikari")) {
            pools.put(kind, registry.register(kind, new Foreign() {
                @Override
                public PoolStats stats() {
                    return PoolStats.builder().completedTaskCount(0).build();
                }

                @Override
                public Set<Setting> changeablePerTask() {
                    return Set.of(Setting.MAX_RUNNING);
                }

                @Override
                public String kind() {
                    return kind;
                }
            }));
            work.put(kind, new HashMap<>(Map.of(LOGIN, new Runs(20, 0, 40))));
        }
        work.put("orders", new HashMap<>(Map.of("export", new Runs(40, 0, 100))));
        pass(1); // The first second is what is usual.
    }

    @Test
    void aGainThatSlowsARouteIsUndoneEarlyAndNamesIt() {
        tryMoreThreads();
        set("tomcat", LOGIN, 20, 0, 2900);
        pass(8);

        assertTrial(Outcome.UNDONE, "GET /login in 'tomcat' got worse: 0.04 s before, 2.90 s after.");
        assertThat(executor.settings().maxSize()).isEqualTo(4);
        assertThat(Hooks.get().recorderBehind(orders.recording().recorder()).undoneTrial(null, Setting.MAX_SIZE))
                .hasValueSatisfying(summary -> assertThat(summary).contains("GET /login"));
    }

    @Test
    void aGainThatFailsARouteIsUndone() {
        tryMoreThreads();
        set("tomcat", LOGIN, 20, 10, 40);
        pass(13);

        assertTrial(Outcome.UNDONE, "0% failed before, 50% after");
    }

    @Test
    void aGainThatMakesOthersWaitForConnectionsIsUndone() {
        tryMoreThreads();
        waitMillis.put("hikari", 800);
        pass(13);

        assertTrial(Outcome.UNDONE, "The wait for 'hikari' got worse");
    }

    @Test
    void aBurstOrWorkThatWasIdleOrLessTrafficUndoesNothing() {
        tryMoreThreads();
        set("tomcat", "GET /nightly", 1, 1, 5000);
        pass(5);
        set("tomcat", LOGIN, 20, 20, 9000);
        waitMillis.put("hikari", 9000);
        pass(1);
        set("tomcat", LOGIN, 2, 0, 100);
        waitMillis.clear();
        pass(7);

        assertTrial(Outcome.KEPT, "The change helped.");
    }

    @Test
    void aRouteThatWasAsSlowBeforeUndoesNothing() {
        set("tomcat", LOGIN, 20, 0, 2900);
        tryMoreThreads();
        pass(13);

        assertTrial(Outcome.KEPT, "The change helped.");
    }

    @Test
    void aRouteThatRecoversDecidesForAPoolThatCannotSeeFailures() {
        missing = Set.of(Figure.FAILED_TASK_COUNT);
        set("tomcat", LOGIN, 20, 15, 40);
        tryMoreThreads();
        set("tomcat", LOGIN, 20, 0, 40);
        pass(13);

        assertTrial(Outcome.KEPT, "GET /login in 'tomcat' got better: 5.0 successes a second before, 20.0 after.");
    }

    @Test
    void aRouteThatRecoversAfterAnotherPoolsChangeDecidesNothing() {
        missing = Set.of(Figure.FAILED_TASK_COUNT);
        set("tomcat", LOGIN, 20, 15, 40);
        pools.get("tomcat").change(Map.of("task", "GET /reports", "maxRunning", 7), null);
        tryMoreThreads();
        set("tomcat", LOGIN, 20, 0, 40);
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "It is not known how many tasks succeeded.");
    }

    @Test
    void moreTrafficOnASoundRouteDecidesNothing() {
        missing = Set.of(Figure.FAILED_TASK_COUNT);
        tryMoreThreads();
        set("tomcat", LOGIN, 60, 0, 40);
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "It is not known how many tasks succeeded.");
    }

    @Test
    void aChangeUnderWhichNoMoreFinishIsNotToBeSentAgainWithATimer() {
        missing = Set.of(Figure.FAILED_TASK_COUNT);
        tryMoreThreads();
        set("orders", "export", 40, 0, 400);
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "No more tasks finished, and tasks still wait. The earlier");
    }

    @Test
    void aLimitIsKeptForTheWorkThatItProtectsThoughFewerTasksEnd() {
        crowdOutCheckout();
        set("orders", "export", 2, 0, 400);
        set("orders", "checkout", 10, 0, 10);
        pass(13);

        assertTrial(Outcome.KEPT, "checkout in 'orders' got better: 0.0 successes a second before, 10.0 after.");
    }

    @Test
    void aLimitThatProtectsNothingIsUndone() {
        crowdOutCheckout();
        pass(13);

        assertTrial(Outcome.UNDONE, "The work that it was to protect gained nothing");
        assertThat(executor.settings().tasks()).isEmpty();
    }

    @Test
    void aLimitGetsNoCreditForTheEndOfTheFlood() {
        crowdOutCheckout();
        set("orders", "export", 0, 0, 0);
        set("orders", "checkout", 10, 0, 10);
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "There was no work to hold back.");
    }

    @ParameterizedTest
    @CsvSource({"0, INCONCLUSIVE", "200, KEPT"})
    void aFairQueueGetsCreditOnlyWhileTasksWait(int stillWaiting, Outcome outcome) {
        Semaphore export = new Semaphore(0);
        executor.named("export").execute(export::acquireUninterruptibly);
        await().until(export::hasQueuedThreads);
        crowdOutCheckout(Map.of("queueType", "fair", "trial", true));
        export.release();
        set("orders", "export", 10, 0, 400);
        waiting = stillWaiting;
        set("orders", "checkout", 10, 0, 10);
        pass(13);

        assertTrial(outcome, "checkout in 'orders' got better");
    }

    @Test
    void aRouteThatRecoversWithWhatTheTasksCallDecidesNothing() {
        missing = Set.of(Figure.FAILED_TASK_COUNT);
        set("tomcat", LOGIN, 20, 15, 40);
        tryMoreThreads();
        runMillis = 10;
        set("tomcat", LOGIN, 20, 0, 40);
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "Tasks got faster meanwhile");
    }

    @Test
    void aTimeoutThatEndsNoTaskGetsNoCreditForTasksThatGetFaster() {
        pass(10);
        orders.change(Map.of("queueTimeout", "1s", "trial", true), null);
        set("orders", "export", 100, 0, 10);
        runMillis = 10;
        waiting = 0;
        pass(13);

        assertTrial(Outcome.INCONCLUSIVE, "Tasks got faster meanwhile");
    }

    @Test
    void aLimitOnARouteIsKeptIfTheOtherRequestsNoLongerWaitForAThread() {
        set("tomcat", "GET /report", 5, 0, 2000);
        waitMillis.put("tomcat", 3000);
        pass(10);
        pools.get("tomcat").change(Map.of("task", "GET /report", "maxRunning", 2, "trial", true), null);
        set("tomcat", "GET /report", 1, 0, 2000);
        waitMillis.clear();
        pass(13);

        assertThat(pools.get("tomcat").trial())
                .contains(new Trial(
                        Outcome.KEPT,
                        "The wait for 'tomcat' got better: 3.00 s before, 0.00 s after. The change helped."));
    }

    /** The route usually gets 40 requests a second. Under its limit it holds no more threads than that, and is as fast. */
    @ParameterizedTest
    @CsvSource({"36, 4, INCONCLUSIVE", "44, 20, KEPT"})
    void aLimitNearTheUsualLoadIsKeptOnlyWhileItHoldsBackASurge(int served, int refused, Outcome outcome) {
        past.clear();
        set("tomcat", "GET /report", 40, 0, 250);
        pass(1);
        set("tomcat", "GET /report", 64, 0, 250);
        set("tomcat", LOGIN, 20, 15, 40);
        pass(10);
        pools.get("tomcat").change(Map.of("task", "GET /report", "maxRunning", 12, "trial", true), null);
        set("tomcat", "GET /report", served, 0, 250);
        set("tomcat", LOGIN, 20, 0, 40);
        refuse("GET /report", refused, 13);

        assertTrialOfTomcat(outcome, "GET /login in 'tomcat' got better");
    }

    /** The limit comes so soon that the other route's last seconds still look sound. */
    @ParameterizedTest
    @CsvSource({"0, KEPT", "3, UNDONE"})
    void aLimitOnARouteThatHangsIsKeptIfRequestsNoLongerPileUp(int secondsAfter, Outcome outcome) {
        set("tomcat", "GET /report", 1, 0, 2000);
        oldestWait = Duration.ofSeconds(3);
        pass(10);
        pools.get("tomcat").change(Map.of("task", "GET /report", "maxRunning", 2, "trial", true), null);
        oldestWait = Duration.ofSeconds(secondsAfter);
        pass(13);

        assertThat(pools.get("tomcat").trial()).map(Trial::outcome).contains(outcome);
    }

    /** The queue of {@code orders} has nothing to do with the route. When it is full, the route that feeds it fails. */
    @ParameterizedTest
    @CsvSource({
        "5, 3000, 0, 0, KEPT",
        "5, 0, 10, 10, KEPT",
        "0, 3000, 0, 0, UNDONE",
        "0, 0, 10, 10, UNDONE",
        "5, 0, 0, 10, UNDONE"
    })
    void aLimitIsNotBlamedForAQueueThatWasGrowing(int growth, int wait, int refused, int failed, Outcome outcome) {
        set("tomcat", "GET /notify", 10, 0, 5);
        waiting = 0;
        searchSlowsLogins(() -> waiting += growth);
        limitSearch();
        waitMillis.put("orders", wait);
        refusedByOrders = refused;
        set("tomcat", "GET /notify", 10, failed, 5);
        refuse(SEARCH, 3, 13);

        assertTrialOfTomcat(outcome, outcome == Outcome.KEPT ? "GET /login in 'tomcat' got better" : "got worse");
    }

    @ParameterizedTest
    @CsvSource({"200, KEPT", "0, UNDONE"})
    void aLimitIsNotBlamedForARouteThatWasGettingSlower(int millisMoreEachSecond, Outcome outcome) {
        past.clear();
        set("tomcat", "GET /quote", 10, 0, 50);
        pass(1);
        int[] millis = {500};
        searchSlowsLogins(() -> set("tomcat", "GET /quote", 10, 0, millis[0] += millisMoreEachSecond));
        limitSearch();
        set("tomcat", "GET /quote", 10, 0, 9000);
        refuse(SEARCH, 3, 13);

        assertTrialOfTomcat(outcome, outcome == Outcome.KEPT ? "got better" : "GET /quote in 'tomcat' got worse");
    }

    @Test
    void moreThreadsAreBlamedThoughTheRouteWasGettingSlower() {
        int[] millis = {500};
        searchSlowsLogins(() -> set("tomcat", LOGIN, 20, 0, millis[0] += 200));
        orders.change(RESIZE, null);
        set("orders", "export", 100, 0, 160);
        set("tomcat", LOGIN, 20, 0, 9000);
        pass(13);

        assertTrial(Outcome.UNDONE, "GET /login in 'tomcat' got worse");
    }

    /** Tasks that get slower on more threads do share something. */
    @ParameterizedTest
    @CsvSource({"2, 100, KEPT", "2, 160, UNDONE", "70, 100, UNDONE"})
    void theTroubleThatAnUndoBringsBackIsNotChargedToTheNextTrial(int pause, int millis, Outcome outcome) {
        set("tomcat", "GET /notify", 10, 0, 5);
        waitMillis.put("hikari", 2000);
        searchSlowsLogins(() -> {});
        limitSearch();
        waitMillis.clear();
        set("tomcat", "GET /notify", 10, 10, 5);
        refuse(SEARCH, 3, 8);
        assertTrialOfTomcat(Outcome.UNDONE, "GET /notify");
        pass(pause);

        orders.change(RESIZE, null);
        set("orders", "export", 100, 0, millis);
        runMillis = millis;
        set("tomcat", LOGIN, 20, 0, 20_000);
        waitMillis.put("hikari", 20_000);
        pass(13);

        assertTrial(outcome, outcome == Outcome.KEPT ? "The change helped." : "got worse");
    }

    /** The route served 20 a second. A login that is back at 20 a second outweighs that, and one at 5 does not. */
    @ParameterizedTest
    @CsvSource({"20, 1, KEPT", "5, 1, UNDONE", "5, 15, KEPT"})
    void aLimitMayNotCostItsRouteMoreThanOthersGain(int logins, int served, Outcome outcome) {
        past.clear();
        set("tomcat", SEARCH, 24, 0, 50);
        set("tomcat", LOGIN, logins, 0, 40);
        pass(1);
        set("tomcat", SEARCH, 20, 0, 500);
        set("tomcat", LOGIN, logins, 0, 3000);
        pass(10);
        limitSearch();
        set("tomcat", SEARCH, served, 0, 7000 / served);
        set("tomcat", LOGIN, logins, 0, 40);
        refuse(SEARCH, 24 - served, 13);

        assertTrialOfTomcat(outcome, outcome == Outcome.KEPT ? "got better" : "cost its own route 19.0 successes");
    }

    private void searchSlowsLogins(Runnable eachSecond) {
        set("tomcat", SEARCH, 3, 0, 4000);
        set("tomcat", LOGIN, 20, 0, 3000);
        for (int i = 0; i < 10; i++) {
            eachSecond.run();
            pass(1);
        }
    }

    private void limitSearch() {
        pools.get("tomcat").change(Map.of("task", SEARCH, "maxRunning", 7, "trial", true), null);
        set("tomcat", LOGIN, 20, 0, 40);
    }

    private void refuse(String route, long perSecond, int seconds) {
        for (int i = 0; i < seconds; i++) {
            turnedAway.merge(route, perSecond, Long::sum);
            pass(1);
        }
    }

    private void assertTrialOfTomcat(Outcome outcome, String summary) {
        Trial trial = pools.get("tomcat").trial().orElseThrow();
        assertThat(trial.outcome()).as("%s", trial).isEqualTo(outcome);
        assertThat(trial.summary()).contains(summary);
    }

    private void crowdOutCheckout() {
        crowdOutCheckout(LIMIT);
    }

    private void crowdOutCheckout(Map<String, Object> change) {
        set("orders", "checkout", 10, 0, 10);
        pass(5);
        set("orders", "checkout", 0, 0, 0);
        pass(5);
        orders.change(change, null);
    }

    private void tryMoreThreads() {
        pass(10);
        orders.change(RESIZE, null);
        set("orders", "export", 100, 0, 160);
    }

    private void set(String pool, String name, int ended, int failed, int millis) {
        work.get(pool).put(name, new Runs(ended, failed, millis));
    }

    private void assertTrial(Outcome outcome, String summary) {
        Trial trial = orders.trial().orElseThrow();
        assertThat(trial.outcome()).as("%s", trial).isEqualTo(outcome);
        assertThat(trial.summary()).contains(summary);
    }

    private void pass(int seconds) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            work.forEach((pool, tasks) -> secondsOf(pool).add(new Second(pointOf(pool), Map.copyOf(tasks))));
            orders.trials().check();
            pools.values().forEach(pool -> pool.trials().check());
        }
    }

    private Point pointOf(String pool) {
        boolean own = pool.equals("orders");
        int threads = executor.settings().maxSize();
        int ended = work.get(pool).values().stream().mapToInt(Runs::ended).sum();
        Duration wait = Duration.ofMillis(waitMillis.getOrDefault(pool, 0));
        return new Point(
                now,
                1,
                threads,
                threads,
                threads,
                own ? waiting : 0,
                500,
                ended,
                0,
                own ? refusedByOrders : 0,
                wait,
                Duration.ofMillis(runMillis),
                null,
                null,
                own ? PoolCondition.FULL : PoolCondition.OK,
                own ? missing : Set.of());
    }

    private List<Second> secondsOf(String pool) {
        return past.computeIfAbsent(pool, absent -> new CopyOnWriteArrayList<>());
    }

    @Override
    Recording recordingOf(String pool, ObservedPool adapter) {
        return new Recording(pool, adapter) {
            @Override
            List<Point> timeline() {
                return secondsOf(pool).stream().map(Second::point).toList();
            }

            @Override
            Map<String, Long> turnedAway() {
                return Map.copyOf(turnedAway);
            }

            @Override
            PoolStats lastStats() {
                return PoolStats.builder().oldestWait(oldestWait).build();
            }

            @Override
            Load recent(Duration span) {
                List<Second> all = new ArrayList<>(secondsOf(pool));
                return sum(all.subList((int) Math.max(0, all.size() - span.toSeconds()), all.size()));
            }

            @Override
            public Optional<Load> usual() {
                return secondsOf(pool).stream().findFirst().map(first -> sum(List.of(first)));
            }
        };
    }

    private static Load sum(List<Second> seconds) {
        Map<String, List<Runs>> byName = new HashMap<>();
        seconds.forEach(second -> second.tasks.forEach((name, runs) ->
                byName.computeIfAbsent(name, absent -> new ArrayList<>()).add(runs)));
        Map<String, TaskLoad> tasks = new HashMap<>();
        byName.forEach((name, all) -> {
            double ended = all.stream().mapToInt(Runs::ended).sum();
            double failed = all.stream().mapToInt(Runs::failed).sum();
            double millis =
                    all.stream().mapToInt(runs -> runs.ended * runs.millis).sum();
            Duration mean = ended == 0 ? null : Duration.ofNanos(Math.round(1e6 * millis / ended));
            int span = seconds.size();
            tasks.put(name, new TaskLoad(ended / span, failed / span, mean, millis / 1000 / span, 0));
        });
        return new Load(seconds.size(), 0, 0, 0, 0, 4, null, tasks);
    }
}
