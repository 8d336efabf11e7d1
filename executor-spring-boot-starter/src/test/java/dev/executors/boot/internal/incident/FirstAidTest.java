package dev.executors.boot.internal.incident;

import static dev.executors.Setting.CORE_SIZE;
import static dev.executors.Setting.MAX_RUNNING;
import static dev.executors.Setting.MAX_SIZE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.TaskAction;
import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.RefusedSettingsException;
import dev.executors.boot.RegisteredPool;
import dev.executors.boot.Trial.Outcome;
import dev.executors.boot.internal.registry.SimulatedService;
import dev.executors.boot.internal.registry.SimulatedService.Dependency;
import dev.executors.boot.internal.registry.SimulatedService.Pool;
import dev.executors.boot.internal.registry.Treatment;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Verdict;
import dev.executors.internal.BackgroundThreads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * First aid and the registry's trials in simulated time. In place of the diagnosis stands one that is as eager as can be: at any
 * trouble it offers a limit on a server's slowest route, and twice the threads to any other pool.
 */
class FirstAidTest {
    private static final String LOGIN = "GET /login";
    private static final String REPORT = "GET /report";
    private static final String INVOICE = "GET /invoice";

    private final List<Instance> instances = new ArrayList<>();
    private final Instance one = new Instance(1);
    private final Dependency database = new Dependency(10);
    private double reportSeconds = 0.04;
    private double orderSeconds = 0.02;
    private Dependency supplier = new Dependency(1000);

    private final class Instance {
        final SimulatedService service = new SimulatedService();
        final Pool tomcat = service.add("tomcat", "tomcat", 200);
        final Pool orders = service.add("orders", "executor", 8);
        Executor threads = Runnable::run;
        final FirstAid aid =
                new FirstAid(service.registry, this::diagnose, look -> threads.execute(look), service::nanoTime);
        final SplittableRandom random;
        Function<RegisteredPool, List<Change>> offers = pool -> List.of(eager(pool));
        Runnable traffic = () -> {};

        Instance(long seed) {
            random = new SplittableRandom(seed);
            instances.add(this);
            aid.start(BackgroundThreads.job("never", () -> {}));
        }

        Change eager(RegisteredPool pool) {
            int threads = 2 * pool.settings().maxSize();
            return pool.name().equals("tomcat")
                    ? change("tomcat", tomcat.slowest(), Map.of(MAX_RUNNING, 7))
                    : change(pool.name(), null, Map.of(CORE_SIZE, threads, MAX_SIZE, threads));
        }

        Optional<Diagnosis> diagnose(RegisteredPool pool) {
            return Optional.of(new Diagnosis(
                    pool.name(),
                    Instant.now(),
                    Verdict.SLOWED,
                    MoreThreads.UNKNOWN,
                    "It is slow.",
                    null,
                    List.of(),
                    List.of(),
                    offers.apply(pool),
                    List.of(),
                    List.of(),
                    List.of()));
        }

        /** Poisson arrivals for one step. */
        void send(Pool pool, String name, double perSecond, DoubleUnaryOperator call) {
            for (double at = random.nextExponential();
                    at < perSecond * SimulatedService.STEP;
                    at += random.nextExponential()) {
                pool.submit(name, call);
            }
        }
    }

    private static Change change(String pool, String task, Map<Setting, Object> settings) {
        return new Change("Try it", pool, task, settings, null, false, null);
    }

    @AfterEach
    void close() {
        instances.forEach(instance -> instance.service.close());
    }

    @Test
    void aLimitWaitsForTheExcessToEndLastsAsLongAsTheOutageAndThenGoes() {
        slowDownTheReports();
        pass(40);
        long served = one.tomcat.inTime.get(LOGIN);

        pass(1500);
        assertThat(one.tomcat.registered.trial().orElseThrow().outcome()).isEqualTo(Outcome.KEPT);
        assertThat(one.tomcat.inTime.get(LOGIN) - served).isGreaterThan((long) (0.95 * 5 * 1500));
        assertThat(reasons(one.tomcat))
                .containsExactly("It is slow.", "It is still needed.", "It is still needed.", "It is still needed.");

        reportSeconds = 0.04;
        pass(70);
        assertThat(one.tomcat.settings().tasks()).isEmpty();
        assertThat(reasons(one.tomcat))
                .endsWith("It is no longer needed. Meanwhile " + one.tomcat.refused()
                        + " of GET /report were turned away.");
    }

    @ParameterizedTest
    @CsvSource({"10, KEPT, 2", "1000, INCONCLUSIVE, 0"})
    void theLimitsOfTwoNamesAreOneTrial(double seconds, Outcome outcome, int inForce) {
        slowDownTwoRoutes();
        reportSeconds = seconds;
        pass(90);

        assertThat(one.tomcat.registered.trial().orElseThrow().outcome()).isEqualTo(outcome);
        assertThat(one.tomcat.settings().tasks()).hasSize(inForce);
        assertThat(reasons(one.tomcat)).hasSize(2);
    }

    /** Tried by turns, each would fail alone, and be paused while the other is tried. */
    @Test
    void aLimitWaitsForThePauseOfTheOtherName() {
        slowDownTwoRoutes();
        offerLimits(REPORT);
        for (int second = 0; second < 90 && !hasBeenUndone(one.tomcat); second++) {
            pass(1);
        }
        assertThat(hasBeenUndone(one.tomcat)).isTrue();

        offerLimits(INVOICE, REPORT);
        pass(55);
        assertThat(reasons(one.tomcat)).hasSize(1);
        pass(15);
        assertThat(one.tomcat.settings().tasks()).containsOnlyKeys(INVOICE, REPORT);
    }

    @ParameterizedTest
    @CsvSource({REPORT + "," + INVOICE, INVOICE + "," + REPORT})
    void anOverrideOfOneNameStandsAndTheOtherIsTried(String overridden, String other) {
        slowDownTwoRoutes();
        one.tomcat.registered.change(Map.of("task", overridden, "maxRunning", 4), "ann");
        pass(25);

        assertThat(one.tomcat.registered.snapshot().tasks().get(overridden).overrides())
                .isEqualTo(Map.of(MAX_RUNNING, 4));
        assertThat(one.tomcat.settings().tasks()).containsOnlyKeys(overridden, other);
    }

    @Test
    void aLimitThatCannotActIsUndone() {
        slowDownTheReports();
        reportSeconds = 1000;
        pass(80);

        assertThat(one.tomcat.registered.trial().orElseThrow().summary()).contains("could not act", "are back");
        assertThat(one.tomcat.settings().tasks()).isEmpty();
    }

    /** At 50 a second the usual reports reach the limit now and then. */
    @ParameterizedTest
    @ValueSource(doubles = {1.5, 50})
    void aLimitGetsNoCreditForAnOutageThatEndsByItself(double reportsPerSecond) {
        one.traffic = () -> {
            DoubleUnaryOperator locked = start -> (start > 20 ? Math.max(start, 26) : start) + 0.08;
            one.send(one.tomcat, LOGIN, 5, locked);
            one.send(one.tomcat, REPORT, reportsPerSecond, locked);
        };
        one.offers = pool -> List.of(change("tomcat", REPORT, Map.of(MAX_RUNNING, 7)));
        pass(50);

        assertThat(one.tomcat.registered.trial().orElseThrow().summary()).contains("ended by itself", "are back");
        assertThat(one.tomcat.settings().tasks()).isEmpty();
    }

    /** The reports are as quick as ever under the limit, and hold fewer threads than it allows. */
    @Test
    void aLimitThatRefusesBurstsHelped() {
        one.traffic = () -> {
            one.send(one.tomcat, LOGIN, 5, database.call(0.01));
            long step = Math.round(one.service.now() / SimulatedService.STEP);
            for (int i = 0; step % 80 == 0 && i < (step > 400 ? 12 : 1); i++) {
                boolean jams = step > 400 && one.tomcat.settings().tasks().isEmpty();
                one.tomcat.submit(REPORT, database.call(jams ? 8 : 0.08));
            }
        };
        offerLimits(REPORT);
        pass(70);

        assertThat(one.tomcat.registered.trial().orElseThrow().outcome()).isEqualTo(Outcome.KEPT);
    }

    /** The logins would be quicker under the limit, but at half a second they were well in time. */
    @ParameterizedTest
    @CsvSource({"0.5, UNDONE", "1.5, KEPT"})
    void aPeakIsNotRefusedForLongBecauseSomethingElseHangs(double login, Outcome outcome) {
        one.offers = pool -> List.of(change("tomcat", REPORT, Map.of(MAX_RUNNING, 7)));
        one.traffic = () -> {
            boolean peak = one.service.now() > 20;
            one.send(
                    one.tomcat,
                    LOGIN,
                    5,
                    start -> start + (peak && one.tomcat.settings().tasks().isEmpty() ? login : 0.01));
            one.send(one.tomcat, REPORT, peak ? 100 : 10, start -> start + 0.1);
            one.send(one.tomcat, "GET /quotes", 2, start -> start + (peak ? 10 : 0.01));
        };
        pass(50);

        assertThat(one.tomcat.registered.trial().orElseThrow().outcome()).isEqualTo(outcome);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 3, 4, 5, 6})
    void twoUnrelatedTroublesAreBothCured(long seed) {
        Instance it = new Instance(seed);
        it.offers = pool -> List.of(
                pool.name().equals("tomcat") ? change("tomcat", REPORT, Map.of(MAX_RUNNING, 7)) : it.eager(pool));
        it.traffic = () -> {
            it.send(it.tomcat, LOGIN, 20, database.call(0.01));
            it.send(it.tomcat, REPORT, 6, database.call(it.service.now() > 20 ? 3 : 0.03));
            it.send(it.orders, "notify", 6, supplier.call(it.service.now() > 20 ? 2 : 0.03));
        };
        pass(75);

        for (Pool pool : List.of(it.tomcat, it.orders)) {
            assertThat(pool.registered.history())
                    .extracting(PoolChange::trial)
                    .as("%s", pool.registered.history())
                    .contains(Outcome.KEPT)
                    .doesNotContain(Outcome.UNDONE);
        }
    }

    @Test
    void aLimitGoesSoonAfterItsRouteIsBackToUsual() {
        one.offers = pool -> List.of(change("tomcat", REPORT, Map.of(MAX_RUNNING, 7)));
        slowDownTheReports();
        reportSeconds = 10;
        pass(60);
        assertThat(one.tomcat.settings().tasks()).containsOnlyKeys(REPORT);

        reportSeconds = 0.04;
        pass(12 + 10); // the last slow ones end first

        assertThat(one.tomcat.settings().tasks()).isEmpty();
    }

    /** The reports stay at their limit. They wait for the connections that invoices hold, or hang at something else. */
    @ParameterizedTest
    @CsvSource({"0, 0", "1000, 1"})
    void aLimitIsNotKeptForARouteThatOnlyWaitsForConnections(double elsewhere, int inForce) {
        Map<String, Double> held = limitReportsThatHoldConnections(elsewhere);
        held.putAll(Map.of(REPORT, 0.01, INVOICE, elsewhere == 0 ? 4.0 : 1.8));
        pass(18);

        assertThat(one.tomcat.settings().tasks()).hasSize(inForce);
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 8, 9, 10, 11, 12, 13})
    void aLimitThatIsLeftOverGoesBeforeTheNextIsTried(int diagnosedAfter) {
        limitReportsThatHoldConnections(0).putAll(Map.of(REPORT, 0.01, INVOICE, 4.0));
        pass(diagnosedAfter);
        offerLimits(INVOICE);
        pass(6);
        assertThat(one.tomcat.settings().tasks()).containsOnlyKeys(INVOICE);

        pass(45);
        assertThat(one.tomcat.registered.trial().orElseThrow().outcome()).isEqualTo(Outcome.KEPT);
    }

    /** Gives the seconds for which each route holds a connection, to be changed. */
    private Map<String, Double> limitReportsThatHoldConnections(double elsewhere) {
        Pool connections = one.service.add("dataSource", "hikari", 10);
        Map<String, Double> held = new TreeMap<>(Map.of(LOGIN, 0.01, REPORT, 0.01, INVOICE, 0.01));
        offerLimits(REPORT);
        one.traffic = () -> held.forEach((route, seconds) -> one.send(one.tomcat, route, 6, start -> {
            connections.submit(route, lent -> lent + seconds);
            boolean hangs = route.equals(REPORT) && held.get(INVOICE) > 1;
            return database.call(seconds).applyAsDouble(start) + (hangs ? elsewhere : 0);
        }));
        pass(20);
        held.put(REPORT, 5.0);
        pass(60);
        assertThat(one.tomcat.settings().tasks()).containsOnlyKeys(REPORT);
        one.offers = pool -> List.of();
        return held;
    }

    @Test
    void aRouteIsNotLimitedForTheDistressOfAnUnrelatedPool() {
        one.offers = pool -> pool.name().equals("tomcat") ? List.of(one.eager(pool)) : List.of();
        one.traffic = () -> {
            one.send(one.tomcat, LOGIN, 5, start -> start + 0.01);
            one.send(one.tomcat, REPORT, 5, supplier.call(reportSeconds));
            one.send(one.orders, "notify", 5, supplier.call(reportSeconds));
        };
        pass(20);
        reportSeconds = 5;
        pass(40);

        assertThat(reasons(one.tomcat)).isEmpty();
    }

    /** One tenant's calls hang, and take all of the limit. The invoices are in distress for the same reason. */
    @Test
    void aLimitThatShutsOutTheSoundCallsOfItsRouteEndsEarly() {
        one.offers = pool -> List.of(change("tomcat", REPORT, Map.of(MAX_RUNNING, 10)));
        one.traffic = () -> {
            double bad = one.service.now() > 20 ? 20 : 0.05;
            one.send(one.tomcat, LOGIN, 10, start -> start + 0.01);
            one.send(one.tomcat, REPORT, 20, start -> start + 0.05);
            one.send(one.tomcat, REPORT, 4, start -> start + bad);
            one.send(one.tomcat, INVOICE, 2, start -> start + bad);
        };
        pass(80);

        assertThat(one.tomcat.registered.trial().orElseThrow().summary()).contains("cost its own route", "are back");
        assertThat(one.tomcat.refused()).isLessThan(24 * 10);
    }

    @Test
    void threadsStayWhileTheyAreNeeded() {
        slowDownTheOrders();
        pass(700);
        assertThat(one.orders.settings().maxSize()).isEqualTo(16);
        assertThat(reasons(one.orders)).containsExactly("It is slow.", "It is still needed.");

        orderSeconds = 0.02;
        pass(40);
        assertThat(one.orders.registered.snapshot().overrides()).isEmpty();
    }

    @Test
    void eachTrialThatIsUndoneDoublesThePause() {
        supplier = new Dependency(8);
        slowDownTheOrders();
        List<Integer> trials = new ArrayList<>();
        for (int minute = 1; minute <= 10; minute++) {
            pass(60);
            trials.add(reasons(one.orders).size());
        }

        assertThat(trials).containsExactly(1, 2, 2, 3, 3, 3, 3, 4, 4, 4);
        assertThat(one.orders.settings().maxSize()).isEqualTo(8);
    }

    @Test
    void oneTrialRunsAtATime() {
        slowDownTheReports();
        Runnable reports = one.traffic;
        one.traffic = () -> {
            reports.run();
            one.send(one.orders, "fulfil", 100, supplier.call(0.12));
        };
        for (int second = 0; second < 80; second++) {
            pass(1);
            assertThat(one.service.registry.pools())
                    .filteredOn(pool -> pool.trial()
                            .filter(trial -> trial.outcome() == Outcome.RUNNING)
                            .isPresent())
                    .hasSizeLessThan(2);
        }

        assertThat(List.of(reasons(one.tomcat), reasons(one.orders))).noneMatch(List::isEmpty);
    }

    /** A pool that cannot limit one name is made smaller. Its own rate falls, and is not what counts. */
    @Test
    void aSmallerPoolIsJudgedByTheWorkThatItProtects() {
        Pool indexing = one.service.add("indexing", "executor", 40);
        one.offers = pool -> List.of(change("indexing", null, Map.of(CORE_SIZE, 7, MAX_SIZE, 7)));
        one.traffic = () -> one.send(one.tomcat, LOGIN, 5, database.call(0.01));
        pass(20);
        for (int i = 0; i < 1500; i++) {
            indexing.submit("reindex", database.call(1));
        }
        pass(100);
        assertThat(indexing.registered.trial().orElseThrow().summary()).contains("GET /login in 'tomcat' got better");
        assertThat(indexing.settings().maxSize()).isEqualTo(7);

        pass(160);
        assertThat(indexing.settings().maxSize()).isEqualTo(40);
    }

    @Test
    void aReloadedSizeIsNotOutrankedForLong() {
        slowDownTheOrders();
        pass(60);

        one.service.reloadMaxSize("orders", 12);
        pass(3);

        assertThat(one.orders.settings().maxSize()).isEqualTo(12);
    }

    @Test
    void anOverrideOfEitherSizeKeepsItAway() {
        one.orders.registered.change(Map.of("coreSize", 7), "ann");
        one.offers = pool -> List.of(change("orders", null, Map.of(MAX_SIZE, 16)));
        slowDownTheOrders();
        pass(60);

        assertThat(reasons(one.orders)).isEmpty();
    }

    @Test
    void anOverrideBetweenTheCheckAndTheChangeStands() {
        Treatment treatment = new Treatment(one.orders.registered, one.eager(one.orders.registered));
        one.orders.registered.change(Map.of("maxSize", 9), "ann");

        assertThatThrownBy(() -> treatment.begin("It is slow.")).isInstanceOf(RefusedSettingsException.Conflict.class);
        assertThat(one.orders.settings().maxSize()).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 60})
    void anOverrideDuringOrAfterTheTrialStands(int second) {
        slowDownTheOrders();
        pass(second);
        assertThat(one.orders.settings().maxSize()).isEqualTo(16);

        one.orders.registered.change(Map.of("coreSize", 16, "maxSize", 16), "ann");
        orderSeconds = 0.02;
        pass(700);

        assertThat(one.orders.settings().maxSize()).isEqualTo(16);
        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void aValueThatWasNeverJudgedEndsWhenAnOperatorEndsItsTrial() {
        slowDownTheOrders();
        pass(12);

        one.orders.registered.change(Map.of("maxSize", 20), "ann");
        pass(3);

        assertThat(one.orders.registered.snapshot().overrides()).isEqualTo(Map.of(MAX_SIZE, 20));
    }

    @Test
    void whatAnOperatorTakesAwayStaysAway() {
        slowDownTheOrders();
        pass(60);

        one.orders.registered.reset(Map.of(), "ann");
        pass(900);

        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void aChangeIsStillTendedAfterAnOperatorsTrialOfOtherSizesIsUndone() {
        slowDownTheOrders();
        pass(100);

        one.orders.registered.change(Map.of("coreSize", 32, "maxSize", 32, "trial", true), "ann");
        pass(700);

        assertThat(one.orders.registered.trial().orElseThrow().summary()).contains("are back");
        assertThat(one.orders.settings().maxSize()).isEqualTo(16);
        assertThat(reasons(one.orders)).containsExactly("It is slow.", "It is still needed.");
    }

    @Test
    void aResizeThatWasUndoneIsNotTriedAgainByItsOtherSize() {
        supplier = new Dependency(8);
        slowDownTheOrders();
        pass(12);
        assertThat(one.orders.settings().maxSize()).isEqualTo(16);

        one.offers = pool -> List.of(change("orders", null, Map.of(MAX_SIZE, 16)));
        pass(48);

        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void aListenerThatHangsHoldsUpNothing() {
        CompletableFuture<PoolChange> heard = new CompletableFuture<>();
        CompletableFuture<Void> chat = new CompletableFuture<>();
        one.service.listener = change -> {
            if (change.source() == Source.FIRST_AID) {
                heard.complete(change);
                chat.join();
            }
        };
        slowDownTheOrders();
        try {
            assertTimeoutPreemptively(Duration.ofMinutes(1), () -> {
                pass(60);
                orderSeconds = 0.02;
                pass(40);
                heard.get();
            });
        } finally {
            chat.complete(null);
        }

        assertThat(reasons(one.orders)).containsExactly("It is slow.", "It is no longer needed.");
    }

    @Test
    void anAdaptersErrorIsFollowedByAPause() {
        AtomicInteger calls = new AtomicInteger();
        one.orders.onCheck = () -> {
            calls.incrementAndGet();
            throw new NoSuchMethodError("setMaxThreads");
        };
        slowDownTheOrders();
        pass(55);
        assertThat(calls).hasValue(1);

        one.orders.onCheck = () -> {};
        pass(25);
        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void aLookThatFoundNoMemoryIsNotTheLast() {
        one.threads = look -> {
            throw new OutOfMemoryError("staged");
        };
        slowDownTheOrders();
        assertThatThrownBy(() -> pass(12)).hasMessage("staged");

        one.threads = Runnable::run;
        pass(12);

        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void itNeverInterruptsDropsPausesOrAddsConnectionsOrConsumers() {
        Pool connections = one.service.add("dataSource", "hikari", 8);
        Pool listener = one.service.addListener("payments", 8);
        one.offers = pool -> !pool.name().equals("orders")
                ? List.of(one.eager(pool))
                : List.of(
                        new Change("Interrupt", "orders", "fulfil", Map.of(), TaskAction.INTERRUPT, false, null),
                        change("orders", "fulfil", Map.of(MAX_RUNNING, 4, Setting.RUN_TIMEOUT, Duration.ofSeconds(5))),
                        change("orders", null, Map.of(Setting.QUEUE_TIMEOUT, Duration.ofSeconds(1))),
                        change("orders", null, Map.of(Setting.PAUSED, true)),
                        one.eager(pool));
        one.traffic = () -> List.of(one.orders, connections, listener)
                .forEach(pool -> one.send(pool, "fulfil", 100, supplier.call(0.12)));
        pass(120);

        assertThat(reasons(connections)).isEmpty();
        assertThat(reasons(listener)).isEmpty();
        assertThat(one.orders.registered.snapshot().overrides()).isEqualTo(Map.of(CORE_SIZE, 16, MAX_SIZE, 16));
    }

    @Test
    void aPoolThatNeverKeptUpIsLeftAloneForAMinute() {
        one.traffic = () -> one.send(one.orders, "fulfil", 100, supplier.call(0.12));

        pass(59);
        assertThat(reasons(one.orders)).isEmpty();
        pass(5);
        assertThat(reasons(one.orders)).hasSize(1);
    }

    @Test
    void aDiagnosisThatEndsAfterTheStopChangesNothing() {
        one.offers = pool -> {
            one.aid.stop();
            return List.of(one.eager(pool));
        };
        slowDownTheOrders();
        pass(30);

        assertThat(reasons(one.orders)).isEmpty();
    }

    /** Each tries its threads while the others do not, and so wins a larger share. */
    @Test
    void threeInstancesKeepNoThreadsOnADatabaseThatIsAtItsLimit() {
        List<Instance> three = List.of(one, new Instance(2), new Instance(3));
        for (Instance each : three) {
            double floodAt = 30 + 25 * three.indexOf(each);
            each.traffic =
                    () -> each.send(each.orders, "fulfil", each.service.now() < floodAt ? 20 : 150, database.call(0.1));
        }
        pass(600);

        for (Instance each : three) {
            assertThat(each.orders.registered.history())
                    .isNotEmpty()
                    .noneMatch(change -> change.trial() == Outcome.KEPT);
        }
        assertThat(three.get(2).orders.registered.history())
                .extracting(PoolChange::reason)
                .anyMatch(reason -> reason.contains("other instances"));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void anHourOfHealthyLoadLeavesNoChangeAndIsServedAsWell(long seed) {
        instances.clear();
        one.service.close();
        Instance aided = healthy(seed);
        Instance alone = healthy(seed);
        alone.aid.stop();
        pass(3600);

        for (RegisteredPool pool : aided.service.registry.pools()) {
            System.out.println(pool.name() + ": "
                    + pool.history().stream()
                            .map(PoolChange::trial)
                            .filter(Objects::nonNull)
                            .toList());
            assertThat(pool.snapshot().overrides()).isEmpty();
            assertThat(pool.settings()).extracting(PoolSettings::tasks).isEqualTo(Map.of());
        }
        System.out.println(List.of(aided.tomcat.inTime, alone.tomcat.inTime, aided.orders.inTime, alone.orders.inTime));
        assertThat(aided.tomcat.refused()).isZero();
        assertThat(aided.service.registry.find("batch").orElseThrow().history()).isEmpty();
        alone.tomcat.inTime.forEach((route, served) ->
                assertThat(aided.tomcat.inTime.get(route)).isGreaterThanOrEqualTo((long) (0.999 * served)));
        assertThat(aided.orders.inTime.get("fulfil")).isGreaterThanOrEqualTo(alone.orders.inTime.get("fulfil"));
    }

    /** A cold start, a day's ramp, peaks on one route, bursts of orders, a batch each quarter, and two jobs due each minute. */
    private Instance healthy(long seed) {
        Instance it = new Instance(seed);
        Pool batch = it.service.add("batch", "executor", 4);
        Pool cron = it.service.add("cron", "scheduler", 1);
        Dependency own = new Dependency(10);
        it.traffic = () -> {
            double now = it.service.now();
            long step = Math.round(now / SimulatedService.STEP);
            double cold = 1 + 15 * Math.max(0, 1 - now / 25);
            double day = 0.2 + 0.8 * Math.sin(Math.PI * now / 3600);
            it.send(it.tomcat, LOGIN, 5, own.call(0.01 * cold));
            it.send(it.tomcat, REPORT, now % 300 > 290 ? 105 : 40 * day, own.call(0.1 * cold));
            it.send(it.orders, "fulfil", 55 * day, start -> start + 0.1 * cold);
            int burst = it.random.nextDouble() < SimulatedService.STEP / 120 ? it.random.nextInt(50, 300) : 0;
            for (int i = 0; i < burst; i++) {
                it.orders.submit("fulfil", start -> start + 0.1);
            }
            for (int i = 0; step % 18_000 == 8000 && i < 3000; i++) {
                batch.submit("reindex", start -> start + 0.2);
            }
            if (step % 1200 == 0) {
                List.of("invoice", "purge").forEach(job -> cron.submit(job, start -> start + 3));
            }
        };
        return it;
    }

    private void slowDownTheReports() {
        one.traffic = () -> {
            one.send(one.tomcat, LOGIN, 5, database.call(0.01));
            one.send(one.tomcat, REPORT, 1.5, database.call(reportSeconds));
        };
        pass(20);
        reportSeconds = 20;
    }

    private void slowDownTwoRoutes() {
        offerLimits(REPORT, INVOICE);
        one.traffic = () -> {
            one.send(one.tomcat, LOGIN, 5, database.call(0.01));
            List.of(REPORT, INVOICE).forEach(name -> one.send(one.tomcat, name, 1.5, database.call(reportSeconds)));
        };
        pass(20);
        reportSeconds = 10;
    }

    private void offerLimits(String... routes) {
        one.offers = pool -> Stream.of(routes)
                .map(name -> change("tomcat", name, Map.of(MAX_RUNNING, 3)))
                .toList();
    }

    private static boolean hasBeenUndone(Pool pool) {
        return pool.registered
                .trial()
                .filter(trial -> trial.summary().contains("are back"))
                .isPresent();
    }

    private void slowDownTheOrders() {
        one.traffic = () -> one.send(one.orders, "fulfil", 100, supplier.call(orderSeconds));
        pass(20);
        orderSeconds = 0.12;
    }

    private void pass(int seconds) {
        for (long steps = Math.round(seconds / SimulatedService.STEP); steps > 0; steps--) {
            for (Instance instance : instances) {
                instance.traffic.run();
                if (instance.service.step()) {
                    instance.aid.tick();
                }
            }
        }
    }

    /** Those of first aid's entries in the history, oldest first. */
    private static List<String> reasons(Pool pool) {
        List<String> reasons = new ArrayList<>();
        pool.registered.history().stream()
                .filter(change -> change.source() == Source.FIRST_AID)
                .forEach(change -> reasons.add(0, change.reason()));
        return reasons;
    }
}
