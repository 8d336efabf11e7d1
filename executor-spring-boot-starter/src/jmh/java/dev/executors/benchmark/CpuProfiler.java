package dev.executors.benchmark;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** CPU time per operation of the Java threads: all but the harness's own, and the same less the producers. */
public final class CpuProfiler implements InternalProfiler {
    static final String ALL = "cpu";
    static final String POOL = "cpu.pool";
    private static final String CLOSER = "benchmark-closer";

    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private long allBefore;
    private long poolBefore;

    /** JMH tears down before a profiler's last reading, and a thread that has ended has no CPU time to read. */
    static void closeAfterReading(ExecutorService pool) {
        Runnable closeSoon = () -> {
            LockSupport.parkNanos(100_000_000);
            pool.shutdownNow();
        };
        new Thread(closeSoon, CLOSER).start();
    }

    @Override
    public String getDescription() {
        return "CPU time per operation";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        allBefore = cpuNanos(true);
        poolBefore = cpuNanos(false);
    }

    @Override
    public Collection<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        double operations = result.getMetadata().getAllOps();
        return List.of(
                new ScalarResult(ALL, (cpuNanos(true) - allBefore) / operations, "ns/op", AggregationPolicy.AVG),
                new ScalarResult(POOL, (cpuNanos(false) - poolBefore) / operations, "ns/op", AggregationPolicy.AVG));
    }

    private long cpuNanos(boolean withProducers) {
        long sum = 0;
        for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
            if (thread == null
                    || thread.getThreadId() == Thread.currentThread().getId()
                    || thread.getThreadName().equals(CLOSER)) {
                continue;
            }
            if (withProducers || !thread.getThreadName().contains("jmh-worker")) {
                sum += Math.max(0, threads.getThreadCpuTime(thread.getThreadId()));
            }
        }
        return sum;
    }
}
