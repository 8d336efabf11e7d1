package dev.executors.diagnosis;

import dev.executors.diagnosis.Diagnosis.Cause;
import dev.executors.diagnosis.Diagnosis.Change;
import dev.executors.diagnosis.Diagnosis.MoreThreads;
import dev.executors.internal.record.Recorder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A verdict, with the evidence, actions and changes that the rules add to it. */
final class Finding {
    final Verdict verdict;
    final List<String> evidence = new ArrayList<>();
    final List<String> actions = new ArrayList<>();
    final List<Change> changes = new ArrayList<>();
    String summary;
    MoreThreads moreThreads;

    @Nullable
    Cause cause;

    /** The pool at the end of the chain, if its tasks are what is awaited. Only its own diagnosis can say what it needs. */
    @Nullable
    Recorder awaitedPool;

    /** The actions that only explain a change, and so must go if that is ruled out. */
    private final Map<String, Change> advice = new HashMap<>();

    Finding(Verdict verdict, MoreThreads moreThreads, String summary) {
        this.verdict = verdict;
        this.moreThreads = moreThreads;
        this.summary = summary;
    }

    Finding addEvidence(String fact) {
        evidence.add(fact);
        return this;
    }

    Finding addAction(String action) {
        actions.add(action);
        return this;
    }

    Finding addChange(Change change) {
        changes.add(change);
        return this;
    }

    Finding advise(String action, Change change) {
        advice.put(action, change);
        return addAction(action).addChange(change);
    }

    /** Takes back the advice to make such changes. */
    void withdraw(Predicate<Change> ruledOut) {
        actions.removeIf(action -> advice.containsKey(action) && ruledOut.test(advice.get(action)));
    }

    /** Adds what restrains a culprit. That comes before the threads, which the culprit would take too. */
    void putFirst(String action, Change... change) {
        actions.add(0, action);
        List.of(change).forEach(each -> advice.put(action, each));
        changes.addAll(0, List.of(change));
        if (moreThreads == MoreThreads.PROBABLY_HELP) {
            moreThreads = MoreThreads.UNKNOWN;
        }
    }
}
