package dev.executors;

import dev.executors.Outage.Arrival;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Plays an incident on the real gates, in simulated time. */
final class OutageSimulation {
    private record Run(long end, long nanos, TaskNode node) {}

    private final PriorityQueues ready = new PriorityQueues();
    private final TaskGates gates = new TaskGates(new TaskNames(), ready);
    private final PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparingLong(Run::end));
    private final Outage outage;
    private long now;
    private int counted;
    private int inTime;

    /** Of the tasks that count. */
    int refused;

    /** Of the tasks that ended during the incident. */
    double busySeconds;

    OutageSimulation(Outage outage, long seed) {
        this.outage = outage;
        PoolSettings fair = PoolSettings.builder().queueType(QueueType.FAIR).build();
        gates.configure(new EffectiveSettings(fair, false, false), false, 0);
        gates.setThreads(outage.threads(), false, false);
        for (Arrival arrival : outage.arrivals(seed)) {
            runUntil(arrival.at());
            submit(arrival);
        }
        runUntil(Outage.LENGTH + Outage.PATIENCE);
    }

    double shareInTime() {
        return (double) inTime / counted;
    }

    private long time(double seconds) {
        return Math.round((seconds + outage.calm()) * 1e9);
    }

    private void submit(Arrival arrival) {
        counted += arrival.counts() ? 1 : 0;
        Job job = new Job(arrival);
        job.node = new TaskNode(job, 0, null, arrival.source().group());
        if (gates.areOpenTo(job) || gates.haveRoomFor(job, gates.held(), Outage.CAPACITY)) {
            gates.assign(job.node);
            gates.enter(job.node);
            startTasks();
        } else {
            gates.noteRefusal(job);
            refused += arrival.counts() ? 1 : 0;
        }
    }

    private void runUntil(double seconds) {
        while (true) {
            long end = runs.isEmpty() ? Long.MAX_VALUE : runs.peek().end;
            long next = Math.min(end, gates.nextReview());
            now = Math.max(now, Math.min(next, time(seconds)));
            if (next > time(seconds)) {
                return;
            } else if (next == end) {
                Run run = runs.remove();
                gates.release(run.node, run.nanos, true);
                busySeconds += now > time(0) && now < time(Outage.LENGTH) ? run.nanos / 1e9 : 0;
            }
            if (now >= gates.nextReview()) {
                gates.review(List.of(), now);
            }
            startTasks();
        }
    }

    private void startTasks() {
        gates.open();
        for (TaskNode node = ready.peek(); node != null; node = ready.peek()) {
            ready.remove(node);
            Arrival arrival = (Arrival) node.job.submitted;
            inTime += arrival.counts() && now <= time(arrival.at() + Outage.PATIENCE) ? 1 : 0;
            long nanos = Math.round(arrival.takes() * 1e9);
            runs.add(new Run(now + nanos, nanos, node));
        }
        if (runs.size() > outage.threads()) {
            throw new AssertionError("More tasks run than there are threads.");
        }
    }
}
