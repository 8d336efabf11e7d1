package dev.executors.internal.scaling;

import static java.util.Comparator.comparingDouble;

import dev.executors.internal.record.Load;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;

/** A discrete-event simulation of a pool. The seed alone decides the arrivals and the work of each task. */
final class Simulator {
    private static final double NEVER = Double.POSITIVE_INFINITY;

    enum Rule {
        ADAPTIVE,
        /** Core threads, then the queue, then up to max. */
        JDK
    }

    private static final class Task {
        double arrived;
        double work;
        double started;
        double ends;
        double failsAfter = NEVER;
    }

    private final Workload workload;
    private final Goal goal;
    private final Rule rule;
    private final SplittableRandom random;
    private final SplittableRandom faults;

    private final ArrayDeque<Task> queue = new ArrayDeque<>();
    private final ArrayDeque<Double> idleSince = new ArrayDeque<>();
    private final PriorityQueue<Task> delayed = new PriorityQueue<>(comparingDouble(task -> task.ends));
    private final ArrayDeque<Task> awaitingResource = new ArrayDeque<>();
    /**
     * Tasks that use the shared resource. Each ends when {@link #service}, the work done for each user of the resource,
     * reaches its {@code ends}.
     */
    private final PriorityQueue<Task> served = new PriorityQueue<>(comparingDouble(task -> task.ends));

    private AdaptivePolicy policy = AdaptivePolicy.start();
    private double now;
    private double service;
    private int limit;
    private int active;

    private long arrivals;
    private long refused;
    private long completed;
    private long failed;
    private long late;
    private double runSum;
    private double runSquares;
    private double cpuSeconds;

    private Simulator(Workload workload, Goal goal, Rule rule, long seed) {
        this.workload = workload;
        this.goal = goal;
        this.rule = rule;
        this.random = new SplittableRandom(seed);
        this.faults = new SplittableRandom(~seed);
        this.limit = rule == Rule.ADAPTIVE ? goal.clamp(0) : goal.maxSize();
        idleSince.addAll(Collections.nCopies(goal.coreSize(), 0.0));
    }

    static Run run(Workload workload, Goal goal, Rule rule, double seconds, long seed) {
        return new Simulator(workload, goal, rule, seed).run(seconds, AdaptivePolicy.SAMPLE_SECONDS);
    }

    static Run fixed(Workload workload, Goal goal, int size, double seconds, long seed) {
        return run(workload, resized(goal, size), Rule.JDK, seconds, seed);
    }

    /** The samples that advice would get from a pool of a fixed size. */
    static List<Load> watch(Workload workload, Goal goal, int size, double seconds, long seed) {
        return new Simulator(workload, resized(goal, size), Rule.JDK, seed)
                .run(seconds, 0.25)
                .samples();
    }

    /** The smallest size that passes, where every larger one passes too. */
    static int smallestSize(IntPredicate passes) {
        int fails = 0;
        int size = 16;
        while (!passes.test(size)) {
            fails = size;
            size *= 2;
        }
        while (size - fails > 1) {
            int middle = (fails + size) / 2;
            if (passes.test(middle)) {
                size = middle;
            } else {
                fails = middle;
            }
        }
        return size;
    }

    static Goal resized(Goal goal, int size) {
        return new Goal(size, size, goal.targetWait(), goal.keepAlive(), goal.queueCapacity(), goal.cores());
    }

    private Run run(double seconds, double interval) {
        List<Run.Tick> ticks = new ArrayList<>();
        double nextArrival = 0;
        while (ticks.size() < Math.round(seconds / interval)) {
            double nextTick = (ticks.size() + 1) * interval;
            double speed = served.isEmpty() ? 0 : workload.resource().speed().applyAsDouble(served.size());
            double delayEnds = delayed.isEmpty() ? NEVER : delayed.peek().ends;
            double serviceEnds = served.isEmpty() ? NEVER : now + Math.max(0, served.peek().ends - service) / speed;
            double next = Math.min(Math.min(nextTick, nextArrival), Math.min(delayEnds, serviceEnds));
            service += (next - now) * speed;
            cpuSeconds +=
                    (next - now) * Math.min(served.size(), workload.resource().processors());
            now = next;
            if (next == serviceEnds) {
                release(served.remove());
            } else if (next == delayEnds) {
                acquire(delayed.remove());
            } else if (next == nextArrival) {
                nextArrival = arrive();
            } else {
                ticks.add(tick(interval));
            }
        }
        return new Run(goal, ticks);
    }

    /** Admits a batch of geometric size, and gives the time of the next. */
    private double arrive() {
        double rate = workload.rate().applyAsDouble(now);
        if (rate == 0) {
            return now + 0.01;
        }
        do {
            Task task = new Task();
            task.arrived = now;
            task.work = workload.spread().draw(random);
            admit(task);
        } while (workload.batch() > 1 && random.nextDouble() * workload.batch() > 1);
        return now + random.nextExponential() * workload.batch() / rate;
    }

    private void admit(Task task) {
        arrivals++;
        boolean full = queue.size() >= goal.queueCapacity();
        int mayStartUpTo = rule == Rule.ADAPTIVE || full ? limit : goal.clamp(0);
        if (active < limit && (idleSince.pollFirst() != null || active < mayStartUpTo)) {
            start(task);
        } else if (full) {
            refused++;
        } else {
            queue.add(task);
        }
    }

    private void start(Task task) {
        active++;
        late += now - task.arrived > goal.targetWait() ? 1 : 0;
        task.started = now;
        task.ends = now + task.work * workload.delay().applyAsDouble(now);
        Fault fault = workload.fault();
        if (now >= fault.from() && now < fault.to() && (fault.share() == 1 || faults.nextDouble() < fault.share())) {
            switch (fault.kind()) {
                case HANGS -> task.ends += fault.to() + fault.seconds() - now;
                case FAILS -> {
                    task.ends = now + fault.seconds();
                    task.work = 0;
                    task.failsAfter = -1;
                }
                case DEADLINE -> task.failsAfter = fault.seconds();
            }
        }
        delayed.add(task);
    }

    private void acquire(Task task) {
        if (workload.shared() == 0) {
            finish(task);
        } else if (served.size() < workload.resource().slots()) {
            task.ends = service + task.work * workload.shared();
            served.add(task);
        } else {
            awaitingResource.add(task);
        }
    }

    private void release(Task task) {
        if (!awaitingResource.isEmpty()) {
            acquire(awaitingResource.remove());
        }
        finish(task);
    }

    private void finish(Task task) {
        double ran = now - task.started;
        active--;
        completed++;
        failed += ran > task.failsAfter ? 1 : 0;
        runSum += ran;
        runSquares += ran * ran;
        if (active + idleSince.size() < limit) { // or else this thread retires
            idleSince.addFirst(now);
        }
        if (active < limit && !queue.isEmpty() && idleSince.pollFirst() != null) {
            start(queue.remove());
        }
    }

    private Run.Tick tick(double interval) {
        while (!idleSince.isEmpty()
                && active + idleSince.size() > goal.coreSize()
                && now - idleSince.peekLast() >= goal.keepAlive()) {
            idleSince.removeLast();
        }
        Load sample = Samples.of(
                interval,
                arrivals,
                refused,
                completed,
                failed,
                new Samples.Times(completed, runSum, runSquares, late),
                cpuSeconds,
                limit,
                active,
                queue.size(),
                queue.isEmpty() ? 0 : now - queue.peek().arrived);
        arrivals = refused = completed = failed = late = 0;
        runSum = runSquares = cpuSeconds = 0;
        int threads = active + idleSince.size();
        if (rule == Rule.ADAPTIVE) {
            policy = policy.next(sample, goal);
            limit = policy.size();
            while (active + idleSince.size() > limit && !idleSince.isEmpty()) {
                idleSince.removeLast();
            }
            while (active < limit && !queue.isEmpty()) {
                idleSince.pollFirst();
                start(queue.remove());
            }
        }
        return new Run.Tick(now, sample, threads, policy.reason());
    }
}
