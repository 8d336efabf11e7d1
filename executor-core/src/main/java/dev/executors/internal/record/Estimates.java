package dev.executors.internal.record;

/** Of a pool that cannot time its tasks: the runs that ended and the waits that ended, and how many of those waits were too long. */
public record Estimates(Total runs, Total waits, long late) {

    /** Some tasks, and the seconds that they took together. */
    public record Total(long count, double seconds) {
        public static final Total NONE = new Total(0, 0);
    }
}
