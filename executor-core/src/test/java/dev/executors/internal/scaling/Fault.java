package dev.executors.internal.scaling;

/**
 * What goes wrong with the calls that start in a span of time.
 *
 * @param share the part of those calls that it strikes
 * @param seconds see {@link Kind}
 */
record Fault(Kind kind, double from, double to, double share, double seconds) {
    static final Fault NONE = fails(0, 0, 0);

    enum Kind {
        /** The call returns, and succeeds, so many seconds after the fault has ended. */
        HANGS,
        /** The call fails after so many seconds. */
        FAILS,
        /** The call runs as usual, and fails if that took over so many seconds. */
        DEADLINE
    }

    static Fault hangs(double from, double to) {
        return new Fault(Kind.HANGS, from, to, 1, 0);
    }

    /** The calls never return, as on a connection that was lost and has no timeout. */
    static Fault losesCalls(double from, double to) {
        return new Fault(Kind.HANGS, from, to, 1, 1e9);
    }

    static Fault fails(double from, double to, double after) {
        return new Fault(Kind.FAILS, from, to, 1, after);
    }

    static Fault deadline(double seconds) {
        return new Fault(Kind.DEADLINE, 0, Double.POSITIVE_INFINITY, 1, seconds);
    }

    Fault striking(double part) {
        return new Fault(kind, from, to, part, seconds);
    }
}
