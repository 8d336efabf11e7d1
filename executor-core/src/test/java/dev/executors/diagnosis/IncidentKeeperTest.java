package dev.executors.diagnosis;

import static dev.executors.diagnosis.Verdict.BLOCKED;
import static dev.executors.diagnosis.Verdict.DEADLOCKED;
import static dev.executors.diagnosis.Verdict.HEALTHY;
import static dev.executors.diagnosis.Verdict.OVERLOADED;
import static dev.executors.diagnosis.Verdict.PAUSED;
import static dev.executors.diagnosis.Verdict.SHUT_DOWN;
import static dev.executors.diagnosis.Verdict.SLOWED;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.executors.DropReason;
import dev.executors.ManagedPool;
import dev.executors.PoolRecorder.Trouble;
import dev.executors.RejectReason;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnoser.Phase;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Look.Course;
import dev.executors.internal.Log;
import dev.executors.internal.record.Excerpt;
import dev.executors.internal.record.Pace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When trouble is diagnosed, which diagnosis is kept and what is logged, on one thread and a clock of the test's. */
class IncidentKeeperTest {
    private final Logger logger = Logger.getLogger("dev.executors.diagnosis");
    private final List<String> lines = new ArrayList<>();
    private final List<Long> lookedAt = new ArrayList<>();
    private final Queue<Runnable> work = new ArrayDeque<>();
    private final ManagedPool pool = ManagedPool.builder("orders").build();

    private long now;
    private long delay;
    private Look next;
    private Diagnosis.Cause cause;
    private Trouble trouble = new Trouble(Instant.EPOCH, null, 0);

    private Pace pace = Pace.FLOWING;
    private String place;
    private boolean heapIsFull;

    private final List<String> events = new ArrayList<>();
    private final Service service = new Service(new WatchedPools.Listener() {
        @Override
        public void diagnosed(Incident incident, Diagnosis diagnosis, String traceId, boolean first) {
            events.add((first ? "began " : "changed ") + diagnosis.verdict());
        }

        @Override
        public void closed(Incident incident) {
            if (heapIsFull) {
                throw new OutOfMemoryError("staged");
            }
            events.add((incident.ended() == null ? "stopped " : "ended ")
                    + incident.diagnosis().verdict());
        }
    });
    private final TroubleLog log = new TroubleLog("orders", () -> now, service);
    private IncidentKeeper keeper = newKeeper();

    private IncidentKeeper newKeeper() {
        return new IncidentKeeper(this::observe, Excerpt::new, log, service, work::add, () -> now, () -> delay);
    }

    private Incident incident() {
        return keeper.incidents().get(0);
    }

    private List<Verdict> causes() {
        return incident().causes().stream()
                .map(phase -> phase.diagnosis().verdict())
                .toList();
    }

    private List<String> beginnings() {
        return lines().stream()
                .filter(line -> !line.contains("has recovered after"))
                .toList();
    }

    @BeforeEach
    void listen() {
        Log.flush(Duration.ofSeconds(20));
        logger.setFilter(line -> !lines.add(line.getMessage()));
    }

    @AfterEach
    void stop() {
        logger.setFilter(null);
        pool.close();
    }

    private List<String> lines() {
        Log.flush(Duration.ofSeconds(20));
        return lines;
    }

    @Test
    void looksAtOnceAndThenLessAndLessOften() {
        lasts(220, look(SLOWED));

        assertThat(lookedAt).containsExactly(0L, 3L, 6L, 12L, 24L, 48L, 96L, 156L, 216L);
        assertThat(lines()).singleElement().asString().startsWith("Pool 'orders' is in trouble. SLOWED");
    }

    @Test
    void aQueueWithNoBoundIsLoggedAgainEachTimeThatItHasDoubled() {
        for (int second = 0; second < 160; second++) {
            int queue = second < 12 ? 0 : 100 + 10 * second;
            lasts(1, new Look(diagnosis(SLOWED, MoreThreads.UNKNOWN), Course.LASTS, false, 8, 8, queue, null));
        }

        assertThat(lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("is in trouble. SLOWED"),
                        line -> assertThat(line)
                                .matches("Pool 'orders' .* no bound, and has grown to 220 tasks; \\d+% of the heap .*")
                                .endsWith("Give the queue of 'orders' a capacity, or its tasks fill the heap."),
                        line -> assertThat(line).contains("580 tasks"),
                        line -> assertThat(line).contains("1660 tasks"));
        assertThat(events).containsExactly("began SLOWED");
    }

    @Test
    void theFirstLookIsLoggedIfTheSecondMustWaitLongForTheBudget() {
        delay = SECONDS.toNanos(9);
        lasts(3, look(SLOWED));
        assertThat(lines()).isEmpty();

        lasts(1, look(OVERLOADED));
        assertThat(lines()).singleElement().asString().contains("SLOWED");

        lasts(100, look(SLOWED));
        assertThat(lines()).hasSize(1);
    }

    @Test
    void anEndThatFoundTheHeapFullIsToldOnceWhenItComesAgain() {
        lasts(10, look(BLOCKED));
        Trouble ended = new Trouble(trouble.began(), Instant.EPOCH.plusNanos(now), 0);
        heapIsFull = true;
        assertThatThrownBy(() -> keeper.troubleSeen(ended, Pace.CALM)).isInstanceOf(OutOfMemoryError.class);

        heapIsFull = false;
        keeper.troubleSeen(ended, Pace.CALM);

        assertThat(events).containsExactly("began BLOCKED", "ended BLOCKED");
        assertThat(lines()).hasSize(2).last().asString().contains("has recovered");
    }

    @Test
    void aPoolHasOneLookWaitingHoweverBusyTheThreadsAre() {
        for (int i = 0; i < 100; i++) {
            now += SECONDS.toNanos(1);
            keeper.troubleSeen(trouble, pace);
        }

        assertThat(work).hasSize(1);
    }

    @Test
    void neitherHealthNorTheRecoveryReplacesTheCause() {
        lasts(2, look(SLOWED));
        lasts(3, look(OVERLOADED));
        lasts(3, new Look(diagnosis(SLOWED, MoreThreads.UNKNOWN), Course.DRAINS, false, 8, 8, 0, null));
        lasts(60, look(HEALTHY));

        assertThat(incident().diagnosis().time()).isEqualTo(Instant.EPOCH);
    }

    @Test
    void overloadThenFirstAidThenAHangAreTwoCausesAndTheHangIsSeenSoon() {
        lasts(100, look(OVERLOADED));
        lasts(60, look(PAUSED));
        assertThat(keeper.verdictOr(Optional.empty())).contains(OVERLOADED);

        pace = Pace.STOPPED;
        lasts(15, new Look(diagnosis(BLOCKED, MoreThreads.WOULD_NOT_HELP), Course.LASTS, true, 32, 32, 0, "abc"));
        assertThat(keeper.verdictOr(Optional.empty())).contains(BLOCKED);
        endsAndReturnsAfter(1);

        assertThat(causes()).containsExactly(OVERLOADED, BLOCKED);
        assertThat(incident().causes())
                .extracting(Phase::time)
                .containsExactly(Instant.EPOCH, Instant.ofEpochSecond(171));
        assertThat(incident().traceId()).isEqualTo("abc");
        assertThat(events).containsExactly("began OVERLOADED", "changed BLOCKED", "ended BLOCKED");
        assertThat(lines())
                .hasSize(3)
                .last()
                .isEqualTo(
                        "Pool 'orders' has recovered after 2m. At 1970-01-01T00:00:00Z it was overloaded. At 1970-01-01T00:02:51Z it was blocked.");
        assertThat(keeper.verdictOr(Optional.of(HEALTHY))).contains(HEALTHY);
    }

    @Test
    void twoHangsThreeSecondsApartAreTwoCauses() {
        place = "Mailer.send";
        lasts(8, look(BLOCKED));
        pace = Pace.CALM;
        lasts(3, look(HEALTHY));
        pace = Pace.STOPPED;
        place = "Ledger.post";
        lasts(1, look(BLOCKED));

        assertThat(incident().causes())
                .extracting(
                        phase -> phase.diagnosis().stacks().get(0).frame(),
                        phase -> phase.time().getEpochSecond())
                .containsExactly(tuple("Mailer.send", 0L), tuple("Ledger.post", 11L));
    }

    @Test
    void aLesserCauseCountsOnceItIsSeenTwice() {
        lasts(24, look(BLOCKED));
        lasts(1, look(OVERLOADED));
        assertThat(causes()).containsExactly(BLOCKED);

        lasts(3, look(OVERLOADED));
        assertThat(causes()).containsExactly(BLOCKED, OVERLOADED);
        assertThat(incident().diagnosis().verdict()).isEqualTo(BLOCKED);
        assertThat(keeper.verdictOr(Optional.empty())).contains(OVERLOADED);
    }

    @Test
    void aLookThatSawTheEndReplacesNothing() {
        place = "Mailer.send";
        lasts(2, look(BLOCKED));
        place = "Quick.task";
        lasts(3, new Look(diagnosis(BLOCKED, MoreThreads.UNKNOWN), Course.ENDS, true, 8, 8, 0, null));

        assertThat(incident().causes()).hasSize(1);
        assertThat(incident().diagnosis().time()).isEqualTo(Instant.EPOCH);
    }

    @Test
    void aDayOfTroubleThatSwingsIsNewsTwiceAndOneThatWandersKeepsEightCauses() {
        for (int i = 0; i < 144; i++) {
            lasts(600, look(i % 2 == 0 ? OVERLOADED : SLOWED));
        }
        assertThat(events).containsExactly("began OVERLOADED", "changed SLOWED");

        for (int i = 0; i < 20; i++) {
            place = "place" + i;
            lasts(70, look(BLOCKED));
        }
        assertThat(causes()).hasSize(8).startsWith(OVERLOADED);
        assertThat(incident().diagnosis().stacks().get(0).frame()).isEqualTo("place19");
    }

    @Test
    void anOpenIncidentIsWrittenOutOnceAndNothingFollows() {
        lasts(1, look(SLOWED));
        keeper.writeOut();
        lasts(30, look(BLOCKED));
        keeper.close();

        assertThat(events).containsExactly("began SLOWED", "stopped SLOWED");
        assertThat(lines()).singleElement().asString().contains("is still in trouble at the stop", "SLOWED");
    }

    @Test
    void anEndIsNotLoggedWithoutItsBeginningAndABlipIsNoIncident() {
        lasts(2, look(SLOWED));
        endsAndReturnsAfter(10);
        lasts(1, look(HEALTHY));
        assertThat(keeper.verdictOr(Optional.of(HEALTHY))).isEmpty();
        endsAndReturnsAfter(10);

        assertThat(keeper.incidents()).hasSize(1);
        assertThat(events).containsExactly("began SLOWED", "ended SLOWED");
        assertThat(lines()).isEmpty();
    }

    @Test
    void onlyTheLatestIncidentsOfAllPoolsKeepTheirStacks() {
        place = "Mailer.send";
        List<IncidentKeeper> keepers = new ArrayList<>();
        for (int pools = 0; pools < 10; pools++) {
            keeper = newKeeper();
            keepers.add(keeper);
            for (int i = 0; i < 30; i++) {
                lasts(1, look(BLOCKED));
                endsAndReturnsAfter(10);
            }
        }

        List<Incident> all =
                keepers.stream().flatMap(each -> each.incidents().stream()).toList();
        assertThat(all)
                .hasSize(200)
                .extracting(Incident::id)
                .doesNotHaveDuplicates()
                .allMatch(id -> id.matches("[0-9a-f-]+"));
        assertThat(all)
                .filteredOn(each -> !each.diagnosis().stacks().isEmpty())
                .hasSizeBetween(Service.DETAILED - 1, Service.DETAILED)
                .contains(incident());
    }

    @Test
    void laterFiguresReplaceEarlyOnesAndLaterStillOnlyAGraverVerdictDoes() {
        lasts(100, look(OVERLOADED));
        assertThat(incident().diagnosis().time()).isEqualTo(Instant.ofEpochSecond(12));

        lasts(60, look(DEADLOCKED));
        assertThat(incident().diagnosis().verdict()).isEqualTo(DEADLOCKED);
    }

    @Test
    void callsThatSeemedToHangAreReconsideredOnlyIfTheyStaySlow() {
        lasts(2, new Look(diagnosis(BLOCKED, MoreThreads.UNKNOWN), Course.LASTS, true, 8, 8, 0, null));
        lasts(3, look(OVERLOADED));
        assertThat(incident().diagnosis().verdict()).isEqualTo(BLOCKED);

        lasts(3, new Look(diagnosis(SLOWED, MoreThreads.UNKNOWN), Course.LASTS, true, 8, 8, 0, null));
        assertThat(incident().diagnosis().verdict()).isEqualTo(SLOWED);
    }

    @Test
    void aBriefBacklogIsNeitherKeptAsHealthyNorLogged() {
        lasts(6, look(HEALTHY));

        assertThat(incident().diagnosis()).isNull();
        assertThat(lines()).isEmpty();
    }

    @Test
    void troubleThatComesBackIsLoggedAgainOnlyAfterAMinuteOrWithAnotherVerdict() {
        for (Verdict verdict : List.of(OVERLOADED, OVERLOADED, SLOWED)) {
            lasts(10, look(verdict));
            endsAndReturnsAfter(10);
        }
        assertThat(beginnings()).hasSize(2).first().asString().endsWith("raise its target-wait.");
        assertThat(lines()).hasSize(4);

        endsAndReturnsAfter(60);
        lasts(10, look(SLOWED));
        assertThat(beginnings()).hasSize(3);
    }

    @Test
    void troubleThatKeepsComingBackIsLoggedOnceAMinute() {
        for (int i = 0; i < 3; i++) {
            lasts(10, look(OVERLOADED));
            endsAndReturnsAfter(30);
        }

        assertThat(beginnings()).hasSize(2);
    }

    @Test
    void theFirstRefusalIsLoggedAtOnceAlsoInTroubleThatWasLoggedBefore() {
        lasts(30, look(SLOWED));
        log.taskRejected(pool, this, RejectReason.FULL);
        lasts(1, look(SLOWED));

        assertThat(lines())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("Pool 'orders' has begun to turn tasks away: it was full. SLOWED");
    }

    @Test
    void refusalsAreLoggedAgainAfterAQuietMinute() {
        for (int i = 0; i < 5; i++) {
            log.taskRejected(pool, this, RejectReason.FULL);
            lasts(59, look(SLOWED));
        }
        lasts(1, look(SLOWED));
        log.taskRejected(pool, this, RejectReason.SHUTDOWN);
        log.taskRejected(pool, this, RejectReason.CALLER_RAN);
        log.taskDropped(pool, this, DropReason.CANCELLED);
        lasts(1, look(SLOWED));
        assertThat(lines()).hasSize(1);

        log.taskDropped(pool, this, DropReason.EVICTED);
        lasts(1, look(SLOWED));
        assertThat(lines()).hasSize(2);
    }

    @Test
    void aCauseThatHasPassedIsNotTakenForABurst() {
        pool.pause();
        log.taskRejected(pool, this, RejectReason.FULL);
        pool.resume();
        lasts(60, look(HEALTHY));
        log.taskRejected(pool, this, RejectReason.NO_THREAD);
        lasts(60, look(HEALTHY));
        log.taskDropped(pool, this, DropReason.EXPIRED);
        lasts(60, look(HEALTHY));
        log.taskRejected(pool, this, RejectReason.FULL);
        lasts(1, look(SHUT_DOWN));

        assertThat(lines()).hasSize(4);
        assertThat(lines().get(0)).endsWith("it was paused and full. It recovered before a diagnosis could be made.");
        assertThat(lines().get(1)).endsWith("could not start one. It recovered before a diagnosis could be made.");
        assertThat(lines().get(2)).contains("longer than queue-timeout").doesNotContain("queue-capacity");
        assertThat(lines().get(3)).endsWith("it was full. It was then shut down, before a diagnosis could be made.");
    }

    @Test
    void aLookThatThrowsIsReportedAndTheNextIsMade() {
        lasts(1, null);
        lasts(3, look(SLOWED));

        assertThat(lines()).containsExactly("Pool 'orders' is in trouble, and could not be diagnosed.");
        assertThat(incident().diagnosis().verdict()).isEqualTo(SLOWED);
    }

    @Test
    void aCulpritIsLoggedAtTheSecondLookAndOnceForAllPools() {
        cause = new Diagnosis.Cause("tomcat", "GET /reports");
        lasts(3, look(BLOCKED));
        assertThat(lines()).isEmpty();

        lasts(30, look(BLOCKED));
        new TroubleLog("dataSource", () -> now, service).lastingTrouble(incident(), next, false);

        assertThat(lines()).singleElement().asString().startsWith("Pool 'orders' is in trouble.");
    }

    @Test
    void aCulpritThatIsFoundLaterIsLoggedAndKeptAndSoIsTheCollector() {
        lasts(30, look(BLOCKED));
        cause = new Diagnosis.Cause("tomcat", "GET /reports");
        lasts(30, look(BLOCKED));
        assertThat(incident().diagnosis().cause()).isEqualTo(cause);
        cause = null;
        lasts(60, look(Verdict.SHORT_OF_MEMORY));

        assertThat(lines()).hasSize(3).last().asString().contains("SHORT_OF_MEMORY");
    }

    @Test
    void anEndThatFoundTheHeapFullIsToldOnceWhenTheRecorderRepeatsIt() {
        lasts(10, look(BLOCKED));
        heapIsFull = true;
        assertThatThrownBy(() -> endsAndReturnsAfter(0)).isInstanceOf(OutOfMemoryError.class);
        heapIsFull = false;
        endsAndReturnsAfter(0);

        assertThat(events).containsExactly("began BLOCKED", "ended BLOCKED");
        assertThat(lines()).filteredOn(line -> line.contains("has recovered")).hasSize(1);
    }

    private Look observe() {
        lookedAt.add(NANOSECONDS.toSeconds(now));
        Diagnosis seen = next.diagnosis();
        return new Look(
                diagnosis(seen.verdict(), seen.moreThreads()),
                next.course(),
                next.longTasks(),
                next.coreSize(),
                next.maxSize(),
                next.growingQueue(),
                next.traceId());
    }

    private void lasts(int seconds, Look look) {
        next = look;
        for (int i = 0; i < seconds; i++) {
            keeper.troubleSeen(trouble, pace);
            while (!work.isEmpty()) {
                work.remove().run();
            }
            now += SECONDS.toNanos(1);
        }
    }

    private void endsAndReturnsAfter(int seconds) {
        keeper.troubleSeen(new Trouble(trouble.began(), Instant.EPOCH.plusNanos(now), 0), Pace.CALM);
        now += SECONDS.toNanos(seconds);
        trouble = new Trouble(Instant.EPOCH.plusNanos(now), null, 0);
    }

    private Look look(Verdict verdict) {
        return new Look(diagnosis(verdict, MoreThreads.UNKNOWN), Course.LASTS, false, 8, 8, 0, null);
    }

    private Diagnosis diagnosis(Verdict verdict, MoreThreads moreThreads) {
        return new Diagnosis(
                "orders",
                Instant.EPOCH.plusNanos(now),
                verdict,
                moreThreads,
                verdict.name(),
                cause,
                List.of(),
                List.of(),
                List.of(),
                place == null
                        ? List.of()
                        : List.of(new Diagnosis.StackGroup(8, List.of(), "waiting", place, List.of(place), null)),
                List.of(),
                List.of());
    }
}
