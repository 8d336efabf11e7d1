package dev.executors.internal.scaling;

import dev.executors.internal.record.Load;

/**
 * Erlang's delay formula, with corrections for bursts (Hayward's peakedness) and for uneven run times (Allen and
 * Cunneen).
 *
 * @param runVariation see {@link Load#runVariation}
 * @param burstiness see {@link Bursts#burstiness}
 */
record QueueModel(double arrivalRate, double runTime, double runVariation, double burstiness) {

    /** Threads that are busy on average, by Little's law. */
    double busyThreads() {
        return arrivalRate * runTime;
    }

    QueueModel atRate(double rate) {
        return new QueueModel(rate, runTime, runVariation, burstiness);
    }

    /** The fewest threads at which at most this share of tasks waits too long or finds the queue full. */
    int threadsFor(double lateShare, double targetWait, int queueCapacity) {
        int tooFew = (int) Math.min(busyThreads(), Integer.MAX_VALUE - 1);
        int enough = Integer.MAX_VALUE;
        while (enough - tooFew > 1) {
            int threads = tooFew + (enough - tooFew) / 2;
            if (shareWaiting(threads, Math.min(targetWait, queueCapacity * runTime / threads)) <= lateShare) {
                enough = threads;
            } else {
                tooFew = threads;
            }
        }
        return enough;
    }

    /** The share of tasks that wait longer than this. */
    double shareWaiting(int threads, double longerThan) {
        if (threads <= busyThreads()) {
            return 1;
        }
        return busyThreads() == 0
                ? 0
                : shareQueued(threads, longerThan) * Math.exp(-longerThan / meanWaitOfQueued(threads));
    }

    /** The queue length that only this share of arriving tasks finds exceeded. */
    double backlogMetBy(double share, int threads) {
        double tasksPerSecond = threads / runTime;
        return Math.max(0, Math.log(shareQueued(threads, 0) / share)) * meanWaitOfQueued(threads) * tasksPerSecond;
    }

    private double meanWaitOfQueued(int threads) {
        // One long task delays the queue less when there are many threads, so high variation counts for less.
        double variation = runVariation <= 1 ? runVariation : Math.pow(runVariation, 1 / Math.sqrt(threads));
        return Math.max(0.1, (burstiness + variation) / 2) * runTime / (threads - busyThreads());
    }

    /** Erlang C: the share of tasks that find every thread busy. */
    private double shareQueued(int threads, double horizon) {
        double peakedness = Math.max(0.25, 1 + (burstiness - 1) / (1 + Math.min(1, runVariation)));
        // A task in a burst also waits for the earlier tasks of the same burst.
        double ownBurst = 0.8 * Math.max(0, burstiness - 1) * runTime / (runTime + horizon);
        double servers = Math.max(busyThreads(), threads - ownBurst) / peakedness;
        double load = busyThreads() / peakedness;
        // Erlang B: 1/B = 1 + n/a + n(n-1)/a^2 + ... The terms soon become negligible, so the sum stops early.
        double inverseLoss = 1;
        double term = 1;
        for (double n = servers; n > 0 && term > 1e-9 * inverseLoss && inverseLoss < 1e15; n--) {
            term *= n >= 1 ? n / load : n / (load + 1 - n);
            inverseLoss += term;
        }
        double utilisation = load / servers;
        return 1 / (utilisation + (1 - utilisation) * inverseLoss);
    }
}
