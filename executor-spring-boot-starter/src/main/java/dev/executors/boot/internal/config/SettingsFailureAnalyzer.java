package dev.executors.boot.internal.config;

import dev.executors.boot.Problem;
import dev.executors.boot.RefusedSettingsException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Explains a start that bad settings stopped. */
final class SettingsFailureAnalyzer extends AbstractFailureAnalyzer<RefusedSettingsException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, RefusedSettingsException refusal) {
        List<Problem> problems = refusal.problems();
        boolean one = problems.size() == 1;
        StringBuilder text = new StringBuilder(
                "The configuration of executors has " + (one ? "a fault:" : problems.size() + " faults:"));
        for (Problem problem : problems) {
            text.append(System.lineSeparator());
            line(text, "Key", problem.key());
            line(text, "Value", problem.value());
            line(text, "Origin", problem.origin());
            line(text, "Problem", "It " + problem.cause() + ".");
            line(text, "Fix", problem.fix());
        }
        return new FailureAnalysis(
                text.toString(), one ? problems.get(0).fix() : "Correct each of these keys.", refusal);
    }

    private static void line(StringBuilder text, String label, @Nullable String value) {
        if (value != null && !value.isEmpty()) {
            text.append("%n    %-8s %s".formatted(label + ":", value));
        }
    }
}
