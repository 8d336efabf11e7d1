package dev.executors.internal.record;

import dev.executors.internal.Jvm;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Measures the CPU time that a pool's threads use between two readings. The JVM has no CPU time for virtual threads,
 * and reading thousands of threads is too slow, so in those cases it uses the CPU time of the whole process. Not
 * thread-safe.
 */
public final class CpuMeter {
    private static final int MAX_THREADS = 1024;
    private static final long SHARED_NANOS = 10_000_000;

    private static long shared;
    private static long sharedAt = System.nanoTime() - SHARED_NANOS;

    private final RecordedPool pool;
    private Map<Thread, Long> byThread = Map.of();
    private boolean measuredPerThread;
    private long processNanos;

    public CpuMeter(RecordedPool pool) {
        this.pool = pool;
        Jvm.cpuNanos(
                Thread.currentThread()); // Its classes get one try to initialize, and a reading may find the heap full.
    }

    /**
     * The CPU seconds used since the last reading.
     *
     * @param activeShare the fraction of that time in which the pool had work; the process's CPU time is scaled by it
     */
    public double read(double activeShare) {
        if (pool.isResting()) {
            return 0;
        }
        long processBefore = processNanos;
        Map<Thread, Long> before = byThread;
        boolean comparable = measuredPerThread;
        measuredPerThread = readThreadTimes();
        if (!measuredPerThread || !comparable) {
            processNanos = Jvm.processCpuNanos();
            return (processNanos - processBefore) / 1e9 * activeShare;
        }
        processNanos = recentProcessNanos();
        long used = 0;
        for (var thread : byThread.entrySet()) {
            used += thread.getValue() - before.getOrDefault(thread.getKey(), 0L);
        }
        return used / 1e9;
    }

    /** Whether the last reading was of the pool's own threads. */
    public boolean measuredPerThread() {
        return measuredPerThread;
    }

    /** The pool has done nothing since the last reading, so what the process has used meanwhile is not its own. */
    void rest() {
        processNanos = recentProcessNanos();
    }

    /** The system adds up all threads for this figure, so pools that need it only as a starting point share one reading. */
    private static synchronized long recentProcessNanos() {
        long now = System.nanoTime();
        if (now - sharedAt >= SHARED_NANOS) {
            shared = Jvm.processCpuNanos();
            sharedAt = now;
        }
        return shared;
    }

    private boolean readThreadTimes() {
        byThread = new HashMap<>();
        List<Thread> threads = pool.cpuThreads();
        if (threads == null || threads.size() > MAX_THREADS) {
            return false;
        }
        for (Thread thread : threads) {
            long nanos = Jvm.cpuNanos(thread);
            if (nanos >= 0) {
                byThread.put(thread, nanos);
            }
        }
        return threads.isEmpty() || !byThread.isEmpty();
    }
}
