package dev.executors.boot.internal.registry;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Point;
import dev.executors.boot.Trial;
import dev.executors.boot.Trial.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/** A pool with Poisson arrivals in simulated time, which is resized on trial at time 0. Times are in seconds. */
final class SimulatedPool {
    /** What the tasks call. */
    interface Dependency {
        Run call(SimulatedPool pool);
    }

    record Run(double seconds, boolean fails) {}

    record Result(Trial trial, double seconds) {}

    private record Running(double end, Run run) {}

    final SplittableRandom random;
    double now;

    private final PriorityQueue<Running> running = new PriorityQueue<>(Comparator.comparingDouble(Running::end));
    private final PriorityQueue<Double> serversFreeAt = new PriorityQueue<>();
    private final List<Point> points = new ArrayList<>();
    private int threads = 8;
    private int threadsOnTrial = 32;
    private int capacity = 200;
    private double lead = 20;
    private DoubleUnaryOperator arrivalRate = time -> 143;
    private Dependency dependency = pool -> ok(0.2);
    private int waiting;
    private double nextArrival;
    private double nextReading;
    private int readings;
    private int mostActive;
    private int mostWaiting;
    private long arrivals;
    private long completed;
    private long failed;
    private long turnedAway;
    private double runSeconds;

    SimulatedPool(long seed) {
        random = new SplittableRandom(seed);
    }

    SimulatedPool resize(int from, int to) {
        threads = from;
        threadsOnTrial = to;
        return this;
    }

    SimulatedPool queue(int capacity, int backlog) {
        this.capacity = capacity;
        waiting = backlog;
        return this;
    }

    /** How long the pool has run when the trial starts. */
    SimulatedPool lead(double seconds) {
        lead = seconds;
        return this;
    }

    SimulatedPool arrivals(DoubleUnaryOperator perSecondAtTime) {
        arrivalRate = perSecondAtTime;
        return this;
    }

    SimulatedPool calls(Dependency dependency) {
        this.dependency = dependency;
        return this;
    }

    static Run ok(double seconds) {
        return new Run(seconds, false);
    }

    int active() {
        return running.size();
    }

    double exponential(double mean) {
        return mean * random.nextExponential();
    }

    double logNormal(double mean, double sigma) {
        return mean * Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
    }

    /** A call of a dependency that serves only so many callers at once, in their order. */
    Run served(int servers, double seconds) {
        double start = serversFreeAt.size() < servers ? now : Math.max(now, serversFreeAt.remove());
        serversFreeAt.add(start + seconds);
        return ok(start + seconds - now);
    }

    Result runTrial() {
        now = -lead;
        nextArrival = now;
        nextReading = now + random.nextDouble() / 4;
        readings = random.nextInt(4);
        runUntil(0);
        TrialJudge judge = new TrialJudge(List.copyOf(points));
        points.clear();
        boolean grows = threadsOnTrial > threads;
        threads = threadsOnTrial;
        for (int second = 1; ; second++) {
            runUntil(second);
            Trial trial = judge.judge(points, Duration.ofSeconds(second), grows);
            if (trial.outcome() != Outcome.RUNNING) {
                return new Result(trial, second);
            }
        }
    }

    private void runUntil(double end) {
        while (true) {
            for (; waiting > 0 && active() < threads; waiting--) {
                Run run = dependency.call(this);
                running.add(new Running(now + run.seconds, run));
            }
            double nextEnd = running.isEmpty() ? Double.MAX_VALUE : running.peek().end;
            now = Math.min(Math.min(end, nextEnd), Math.min(nextArrival, nextReading));
            if (now == end) {
                return;
            } else if (now == nextEnd) {
                complete(running.remove().run);
            } else if (now == nextArrival) {
                arrive();
            } else {
                read();
            }
        }
    }

    private void complete(Run run) {
        completed++;
        failed += run.fails ? 1 : 0;
        runSeconds += run.seconds;
    }

    private void arrive() {
        double rate = arrivalRate.applyAsDouble(now);
        nextArrival = now + (rate == 0 ? 0.01 : exponential(1 / rate));
        if (rate > 0) {
            arrivals++;
            if (waiting < capacity || active() < threads) {
                waiting++;
            } else {
                turnedAway++;
            }
        }
    }

    /** As in the recorder, a point has the highest of four readings. */
    private void read() {
        mostActive = Math.max(mostActive, active());
        mostWaiting = Math.max(mostWaiting, waiting);
        nextReading += 0.25;
        if (++readings % 4 == 0) {
            addPoint();
        }
    }

    private void addPoint() {
        Instant end = Instant.ofEpochMilli((long) (now * 1000));
        Duration meanRun = completed == 0 ? null : Duration.ofNanos((long) (runSeconds / completed * 1e9));
        points.add(new Point(
                end,
                1,
                Math.max(threads, mostActive),
                threads,
                mostActive,
                mostWaiting,
                arrivals,
                completed,
                failed,
                turnedAway,
                null,
                meanRun,
                null,
                null,
                PoolCondition.OK,
                Set.of()));
        arrivals = completed = failed = turnedAway = 0;
        runSeconds = 0;
        mostActive = mostWaiting = 0;
    }
}
