package dev.executors.diagnosis;

import java.util.ArrayList;
import java.util.List;

/** A verdict, with the evidence and the actions that the rules add to it. */
final class Finding {
    final Verdict verdict;
    final String summary;
    final List<String> evidence = new ArrayList<>();
    final List<String> actions = new ArrayList<>();

    Finding(Verdict verdict, String summary) {
        this.verdict = verdict;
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
}
