package dev.executors.internal.record;

/** How one second went, so coarsely that a change hints at a new cause of trouble. */
public enum Pace {
    /** There was no trouble. */
    CALM,
    /** There was trouble, and no task ended. */
    STOPPED,
    /** There was trouble, and most tasks failed. */
    FAILING,
    /** There was trouble, and tasks succeeded. */
    FLOWING;

    static Pace of(Load second) {
        if (!second.isTroubled()) {
            return CALM;
        }
        return second.endsNothing() ? STOPPED : second.mostFail() ? FAILING : FLOWING;
    }
}
