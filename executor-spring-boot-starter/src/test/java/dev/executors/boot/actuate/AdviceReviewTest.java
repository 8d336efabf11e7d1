package dev.executors.boot.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.executors.PoolSettings;
import dev.executors.boot.PoolChange;
import dev.executors.boot.Trial;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.diagnosis.Verdict;
import dev.executors.scaling.Advice;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The pool has 8 threads. An empty last column means that the advice stands. */
class AdviceReviewTest {

    @ParameterizedTest
    @CsvSource({
        "NOT_NEEDED, RESIZE, 2,",
        "PROBABLY_HELP, RESIZE, 30,",
        "PROBABLY_HELP, RESIZE, 2, TOO_LITTLE_DATA",
        "PROBABLY_HELP, KEEP, 8, TOO_LITTLE_DATA",
        "UNKNOWN, RESIZE, 30, TOO_LITTLE_DATA",
        "UNKNOWN, KEEP, 8, TOO_LITTLE_DATA",
        "WOULD_NOT_HELP, RESIZE, 30, MORE_THREADS_WOULD_NOT_HELP",
        "WOULD_NOT_HELP, KEEP, 8, MORE_THREADS_WOULD_NOT_HELP"
    })
    void adviceDefersToAPresentDiagnosis(MoreThreads found, Advice.Verdict advised, int size, Advice.Verdict shown) {
        Optional<Advice> instead = AdviceReview.beside(diagnosis(found), advice(advised, size), PoolSettings.fixed(8));

        assertThat(instead.map(Advice::verdict)).isEqualTo(Optional.ofNullable(shown));
        assertThat(instead.map(Advice::sizes)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"PROBABLY_HELP,", "UNKNOWN, TOO_LITTLE_DATA", "WOULD_NOT_HELP, TOO_LITTLE_DATA"})
    void sizesAreNotTakenFromAnIncidentThatThreadsMayNotCure(MoreThreads found, Advice.Verdict shown) {
        Incident incident =
                new Incident("1", Instant.EPOCH, Instant.EPOCH.plusSeconds(60), 0, diagnosis(found), List.of(), null);

        Optional<Advice> instead = AdviceReview.after(incident, advice(Advice.Verdict.RESIZE, 30));

        assertThat(instead.map(Advice::verdict)).isEqualTo(Optional.ofNullable(shown));
        assertThat(instead.map(Advice::sizes)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "UNDONE, 16, 30, MORE_THREADS_WOULD_NOT_HELP",
        "UNDONE, 16, 2,",
        "UNDONE, 4, 30,",
        "INCONCLUSIVE, 16, 30,"
    })
    void threadsThatATrialHasJustRefutedAreNotAdvised(
            Trial.Outcome outcome, int tried, int size, Advice.Verdict shown) {
        var back = List.of(new PoolChange.Difference("maxSize", tried, 8));
        var undo = new PoolChange(
                "orders", Instant.EPOCH, 2, PoolChange.Source.TRIAL, null, "", back, null, outcome, null);

        Optional<Advice> instead = AdviceReview.after(undo, advice(Advice.Verdict.RESIZE, size), PoolSettings.fixed(8));

        assertThat(instead.map(Advice::verdict)).isEqualTo(Optional.ofNullable(shown));
        assertThat(instead.map(Advice::sizes)).isEmpty();
    }

    private static Advice advice(Advice.Verdict verdict, int size) {
        return new Advice(verdict, "", List.of(), null, new Advice.Sizes(size, size, 100));
    }

    private static Diagnosis diagnosis(MoreThreads found) {
        return new Diagnosis(
                "orders",
                Instant.EPOCH,
                Verdict.SLOWED,
                found,
                "",
                null,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
