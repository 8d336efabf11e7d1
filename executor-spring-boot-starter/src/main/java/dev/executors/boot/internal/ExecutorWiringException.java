package dev.executors.boot.internal;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** The application's code and its pools do not fit together. */
public final class ExecutorWiringException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final String description;
    private final String action;

    public ExecutorWiringException(String description, String action) {
        super(description + " " + action);
        this.description = description;
        this.action = action;
    }

    public static final class Analyzer extends AbstractFailureAnalyzer<ExecutorWiringException> {
        @Override
        protected FailureAnalysis analyze(Throwable failure, ExecutorWiringException cause) {
            return new FailureAnalysis(cause.description, cause.action, cause);
        }
    }
}
