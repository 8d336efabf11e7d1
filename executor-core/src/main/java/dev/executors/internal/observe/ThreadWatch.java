package dev.executors.internal.observe;

import dev.executors.internal.Jvm;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells how long the threads of a polled pool have been in their tasks, at the least. A thread that has used no CPU and
 * allocated nothing has not moved, so its task and its stack are the same. Both are asked, because some systems count CPU
 * time in coarse ticks. Asking pauses no thread. Times are in nanoseconds. Thread-safe.
 */
@SuppressWarnings("deprecation") // Thread.threadId needs JDK 19
final class ThreadWatch {
    /** Reading stacks pauses the JVM, so a large pool is read in parts. */
    private static final int STACKS_AT_ONCE = 128;

    /** A time in which a thread has not moved. */
    private static final class Stillness {
        final long cpu;
        final long allocated;
        final long since;

        /** Null until its stack has been read. */
        @Nullable
        Boolean busy;

        Stillness(long cpu, long allocated, long since) {
            this.cpu = cpu;
            this.allocated = allocated;
            this.since = since;
        }
    }

    private final Predicate<List<StackTraceElement>> isBusy;
    private Map<Thread, Stillness> threads = Map.of();

    ThreadWatch(Predicate<List<StackTraceElement>> isBusy) {
        this.isBusy = isBusy;
    }

    /** Takes the pool's present threads, and notes which have moved. */
    synchronized void update(List<Thread> present, long now) {
        Map<Thread, Stillness> next = new LinkedHashMap<>();
        for (Thread thread : present) {
            long cpu = Jvm.cpuNanos(thread);
            long allocated = Jvm.allocatedBytes(thread);
            Stillness before = threads.get(thread);
            // The JVM has neither figure for a virtual thread.
            next.put(
                    thread,
                    before != null && cpu >= 0 && before.cpu == cpu && before.allocated == allocated
                            ? before
                            : new Stillness(cpu, allocated, now));
        }
        threads = next;
    }

    /** For how long at least half of the threads have not moved. It reads no stacks. */
    synchronized long medianStillness(long now) {
        return median(threads.values().stream().mapToLong(still -> now - still.since));
    }

    /** For how long at least half of the threads have been in their tasks. */
    synchronized long medianTaskAge(long now) {
        Map<Thread, Long> busy = busy(now);
        return median(threads.keySet().stream().mapToLong(thread -> busy.getOrDefault(thread, 0L)));
    }

    /** Whether at least half of the threads had moved at the update made now, and can run. It reads no stacks. */
    synchronized boolean mostCompute(long now) {
        long computing = threads.entrySet().stream()
                .filter(entry -> entry.getValue().since >= now && entry.getKey().getState() == Thread.State.RUNNABLE)
                .count();
        return computing > 0 && 2 * computing >= threads.size();
    }

    /** Whether there are threads, and none is in a task. */
    synchronized boolean allIdle() {
        return !threads.isEmpty() && busy(0).isEmpty();
    }

    /** The threads that are in a task, and for how long each has not moved. It reads the stacks of those that have. */
    synchronized Map<Thread, Long> busy(long now) {
        List<Map.Entry<Thread, Stillness>> unread = new ArrayList<>(threads.entrySet());
        unread.removeIf(entry -> entry.getValue().busy != null);
        for (int from = 0; from < unread.size(); from += STACKS_AT_ONCE) {
            readStacks(unread.subList(from, Math.min(unread.size(), from + STACKS_AT_ONCE)));
        }
        Map<Thread, Long> busy = new LinkedHashMap<>();
        threads.forEach((thread, still) -> {
            if (Boolean.TRUE.equals(still.busy)) {
                busy.put(thread, Math.max(0, now - still.since));
            }
        });
        return busy;
    }

    private void readStacks(List<Map.Entry<Thread, Stillness>> batch) {
        long[] ids = batch.stream().mapToLong(entry -> entry.getKey().getId()).toArray();
        var snapshots = Jvm.snapshots(ids, Integer.MAX_VALUE);
        for (int i = 0; i < ids.length; i++) {
            Jvm.Snapshot snapshot = snapshots[i];
            List<StackTraceElement> stack =
                    snapshot == null ? List.of(batch.get(i).getKey().getStackTrace()) : snapshot.stack();
            batch.get(i).getValue().busy = !stack.isEmpty() && isBusy.test(stack);
        }
    }

    private static long median(LongStream values) {
        long[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : Math.max(0, sorted[sorted.length / 2]);
    }
}
