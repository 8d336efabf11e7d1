package dev.executors;

import org.jspecify.annotations.Nullable;

/** The place in line of a job that has a priority or a key. */
final class Ticket {
    final Job job;
    final int priority;
    final Lanes.@Nullable Lane lane;

    /** Its link among the jobs with the same key or priority. */
    final Chain.Link<Ticket> inLine = new Chain.Link<>(this);

    /** Its link among the tickets in order of arrival. */
    final Chain.Link<Ticket> arrival = new Chain.Link<>(this);

    /** The order of arrival among the jobs that wait for their keys. */
    long sequence;

    long stamp;
    long submitter;

    private Ticket(Job job, int priority, Lanes.@Nullable Lane lane) {
        this.job = job;
        this.priority = priority;
        this.lane = lane;
    }

    static Ticket prioritized(Job job, int priority) {
        return new Ticket(job, priority, null);
    }

    static Ticket keyed(Job job, Lanes.Lane lane) {
        return new Ticket(job, 0, lane);
    }
}
