package dev.executors.internal.observe;

import static java.util.function.Function.identity;

import dev.executors.internal.Jvm;
import dev.executors.internal.Stacks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Tells how long the threads of a polled pool have been in their tasks, at the least. A thread that has used no CPU and
 * allocated nothing has not moved, so its task and its stack are the same. Both are asked, because some systems count CPU
 * time in coarse ticks. Asking pauses no thread. Of a large pool only a sample is watched. Times are in nanoseconds. Thread-safe.
 */
final class ThreadWatch {
    /** Covers a web server of the usual size. */
    static final int MAX_WATCHED = 256;

    private static final long READ_INTERVAL_NANOS = 1_000_000_000;

    /** A time in which a thread has not moved. */
    private static final class Stillness {
        final long cpu;
        final long allocated;
        final long since;

        /** Whether its stack has been read in this time. */
        boolean read;

        /** Whether it was in a task when its stack was last read, in this time or before. */
        boolean busy;

        Stillness(long cpu, long allocated, long since, boolean busy) {
            this.cpu = cpu;
            this.allocated = allocated;
            this.since = since;
            this.busy = busy;
        }
    }

    private final Predicate<List<StackTraceElement>> isBusy;
    private Map<Thread, Stillness> threads = Map.of();
    private long nextReadAt;

    ThreadWatch(Predicate<List<StackTraceElement>> isBusy) {
        this.isBusy = isBusy;
    }

    /** Takes the pool's present threads, and notes which have moved. */
    synchronized void update(List<Thread> present, long now) {
        Map<Thread, Stillness> next = new LinkedHashMap<>();
        for (Thread thread : Stacks.sample(present, identity(), MAX_WATCHED)) {
            long cpu = Jvm.cpuNanos(thread);
            long allocated = Jvm.allocatedBytes(thread);
            Stillness before = threads.get(thread);
            // The JVM has neither figure for a virtual thread.
            next.put(
                    thread,
                    before != null && cpu >= 0 && before.cpu == cpu && before.allocated == allocated
                            ? before
                            : new Stillness(cpu, allocated, now, before != null && before.busy));
        }
        threads = next;
    }

    /** For how long the thread has not moved; 0 if it is not watched. */
    synchronized long stillness(Thread thread, long now) {
        Stillness still = threads.get(thread);
        return still == null ? 0 : Math.max(0, now - still.since);
    }

    /** For how long at least half of the threads have not moved. It reads no stacks. */
    synchronized long medianStillness(long now) {
        return median(threads.values().stream().mapToLong(still -> now - still.since));
    }

    /** For how long at least half of the threads have been in their tasks. */
    synchronized long medianTaskAge(long now) {
        return median(readSample(now).stream().mapToLong(still -> still.read && still.busy ? now - still.since : 0));
    }

    /** Whether at least half of the threads had moved at the update made now, and can run. It reads no stacks. */
    synchronized boolean mostCompute(long now) {
        long computing = threads.entrySet().stream()
                .filter(entry -> entry.getValue().since >= now && entry.getKey().getState() == Thread.State.RUNNABLE)
                .count();
        return computing > 0 && 2 * computing >= threads.size();
    }

    /** Whether there are threads, and none is known to be in a task. */
    synchronized boolean allIdle(long now) {
        return !threads.isEmpty() && readSample(now).stream().noneMatch(still -> still.busy);
    }

    /** Reads the stacks of those that have moved, at most once a second and only if the budget can spare it. */
    private List<Stillness> readSample(long now) {
        List<Map.Entry<Thread, Stillness>> sample =
                Stacks.sample(List.copyOf(threads.entrySet()), Map.Entry::getKey, Stacks.SAMPLE);
        List<Map.Entry<Thread, Stillness>> unread =
                sample.stream().filter(entry -> !entry.getValue().read).toList();
        if (!unread.isEmpty() && now >= nextReadAt && Stacks.hasSpare()) {
            nextReadAt = now + READ_INTERVAL_NANOS;
            var snapshots = Stacks.read(unread.stream().map(Map.Entry::getKey).toList());
            for (int i = 0; i < unread.size(); i++) {
                Stillness still = unread.get(i).getValue();
                still.busy = snapshots.get(i).isInTask(isBusy);
                still.read = true;
            }
        }
        return sample.stream().map(Map.Entry::getValue).toList();
    }

    private static long median(LongStream values) {
        long[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : Math.max(0, sorted[sorted.length / 2]);
    }
}
