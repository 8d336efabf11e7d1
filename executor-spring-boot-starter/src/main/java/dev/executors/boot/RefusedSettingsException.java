package dev.executors.boot;

import java.util.List;
import java.util.stream.Collectors;

/** A refusal of a configuration or of a change, with every problem that was found. Nothing has changed. */
public sealed class RefusedSettingsException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final Problem[] problems;

    /** Takes at least one problem. */
    public RefusedSettingsException(List<Problem> problems) {
        super(problems.stream().map(Problem::message).collect(Collectors.joining(" ")));
        this.problems = problems.toArray(Problem[]::new);
    }

    /** The problems, at least one. */
    public List<Problem> problems() {
        return List.of(problems);
    }

    /** The pool has changed since the revision that the request was made for. */
    public static final class Conflict extends RefusedSettingsException {
        private static final long serialVersionUID = 1L;

        /** Takes the revision in the request, and that of the pool. */
        public Conflict(long expected, long actual) {
            super(List.of(Problem.of(
                    "revision",
                    expected,
                    "is not the pool's revision, which is " + actual,
                    "Read the pool again, and decide whether the change is still right.")));
        }
    }
}
