package dev.executors.boot.internal.incident;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.boot.CapturedLog;
import dev.executors.boot.PoolIncident;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.mock.env.MockEnvironment;

@ExtendWith(CapturedLog.class)
class IncidentEventsTest {
    private static final Diagnosis DIAGNOSIS = new Diagnosis(
            "orders",
            Instant.EPOCH,
            Verdict.BLOCKED,
            Diagnosis.MoreThreads.UNKNOWN,
            "",
            null,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of());

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> entered = new CompletableFuture<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();
    private final IncidentEvents events = new IncidentEvents(this::listen, () -> "shop@host");

    private void listen(PoolIncident event) {
        switch (event.id()) {
            case "hangs" -> {
                entered.complete(null);
                release.join();
            }
            case "throws" -> throw new AssertionError("The chat is down");
            default -> heard.add(event.id());
        }
    }

    private void begin(String id) {
        events.diagnosed(new Incident(id, Instant.EPOCH, null, 0, DIAGNOSIS, List.of(), null), DIAGNOSIS, null, true);
    }

    @AfterEach
    void letGo() {
        release.complete(null);
    }

    @Test
    void thoseFromBeforeTheStartWaitAndAListenerThatThrowsLosesNoLaterOne(CapturedOutput output) {
        begin("1");
        begin("throws");
        begin("2");
        events.start();
        events.close(Duration.ofMinutes(1));

        assertThat(heard).containsExactly("1", "2");
        assertThat(output)
                .contains("A listener failed on the incident throws", "The chat is down")
                .doesNotContain("too slow");
    }

    @Test
    void behindAHungListenerTheLatestAreKeptInOrderAndTheLossIsSaid(CapturedOutput output) throws Exception {
        events.start();
        begin("hangs");
        entered.get(1, MINUTES);
        List<String> ids = IntStream.range(0, IncidentEvents.MAX_WAITING + 7)
                .mapToObj(String::valueOf)
                .toList();
        ids.forEach(this::begin);
        assertThat(output).containsOnlyOnce("does not keep up");

        release.complete(null);
        events.close(Duration.ofMinutes(1));

        assertThat(heard).isEqualTo(ids.subList(7, ids.size()));
        assertThat(output).containsOnlyOnce("too slow for 7 of its events");
    }

    @Test
    void aHungListenerDoesNotHoldUpTheStop(CapturedOutput output) throws Exception {
        events.start();
        begin("hangs");
        begin("1");
        entered.get(1, MINUTES);

        events.close(Duration.ofMillis(10));
        events.close(Duration.ZERO);

        assertThat(output).containsOnlyOnce("too slow").contains("for 2 of its events");
    }

    /** A property source may ask a server, and the caller is the recorder, with the pool's incidents locked. */
    @Test
    void theInstanceIsNotLookedUpByWhoeverTellsOfAnIncident() {
        IncidentEvents named = new IncidentEvents(
                event -> heard.add(event.instance()),
                () -> Thread.currentThread().getName());
        named.start();

        named.closed(new Incident("1", Instant.EPOCH, Instant.EPOCH, 0, DIAGNOSIS, List.of(), null));
        named.close(Duration.ofMinutes(1));

        assertThat(heard).containsExactly("executors-incident");
    }

    @Test
    void anEventThatAFullHeapKeptFromBeingMadeComesLaterAndInOrder() {
        IncidentEvents starved = new IncidentEvents(event -> heard.add(event.id()), () -> {
            if (entered.complete(null)) {
                throw new OutOfMemoryError("staged");
            }
            return "shop@host";
        });
        starved.closed(new Incident("1", Instant.EPOCH, Instant.EPOCH, 0, DIAGNOSIS, List.of(), null));
        starved.closed(new Incident("2", Instant.EPOCH, Instant.EPOCH, 0, DIAGNOSIS, List.of(), null));
        starved.start();
        starved.close(Duration.ofMinutes(1));

        assertThat(heard).containsExactly("1", "2");
    }

    @Test
    void theInstanceIsTheApplicationItsHostAndItsPort() {
        MockEnvironment environment = new MockEnvironment();
        assertThat(InstanceName.of(environment)).matches("application@\\S+");

        environment
                .withProperty("spring.application.name", "shop")
                .withProperty("HOSTNAME", "shop-x2k")
                .withProperty("local.server.port", "8080");
        assertThat(InstanceName.of(environment)).isEqualTo("shop@shop-x2k:8080");
    }
}
