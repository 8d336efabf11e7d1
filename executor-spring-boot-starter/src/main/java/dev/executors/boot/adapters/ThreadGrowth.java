package dev.executors.boot.adapters;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.executors.boot.RegisteredPool;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.FoundPool;
import dev.executors.boot.internal.registry.FoundPool.Opaque;
import dev.executors.internal.Log;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Says once if threads of one name keep growing in number, as when each request makes a pool. It reads their names only
 * when the JVM has many more threads than ever before. One thread at a time calls it.
 */
final class ThreadGrowth {
    private static final Log log = Logs.of(ExistingPools.class);
    private static final Pattern NUMBERS = Pattern.compile("[0-9a-f]{8}[0-9a-f-]*|\\d+");

    /** The growth that is worth a look at the names. */
    private static final int STEP = 50;

    /** A pool that fills at once grows only between one or two pairs of looks. */
    private static final int RISES = 3;

    /** No more than the usual size of a library's own pool. */
    private static final int HARMLESS = 200;

    private static final String REMEDY =
            "Look for code that makes a pool or a thread for each request, and give it one shared pool.";

    private record Count(long first, long last, int rises, boolean logged) {}

    private final Supplier<List<RegisteredPool>> pools;
    private List<FoundPool> leak = List.of();
    private Map<String, Count> counts = Map.of();
    private int nextLook = STEP;

    /** Takes the watched pools, whose growth is no leak. */
    ThreadGrowth(Supplier<List<RegisteredPool>> pools) {
        this.pools = pools;
    }

    /** Gives an entry for the unmanaged executors, once there is a leak. */
    List<FoundPool> look(List<Thread> threads) {
        if (threads.size() < nextLook) {
            return leak;
        }
        nextLook = threads.size() + STEP;
        Map<String, Count> next = new HashMap<>();
        threads.stream()
                .collect(groupingBy(thread -> NUMBERS.matcher(thread.getName()).replaceAll("N"), counting()))
                .forEach((name, now) -> next.put(name, count(name, now)));
        counts = next;
        return leak;
    }

    private Count count(String name, long now) {
        Count before = counts.getOrDefault(name, new Count(now, now, 0, false));
        int rises = before.rises + (now > before.last ? 1 : 0);
        boolean leaks =
                !before.logged && rises >= RISES && now - before.first > HARMLESS && now - watchedThreads() > HARMLESS;
        if (leaks) {
            String reason = "Threads named '%s' keep growing, from %d to %d when this was noticed."
                    .formatted(name.replaceAll("\\p{Cntrl}", " "), before.first, now);
            log.warn(reason + " " + REMEDY);
            leak = List.of(
                    new Opaque("", new Thread(name), reason, REMEDY)); // It gives the type, and is never started.
        }
        return new Count(before.first, now, rises, before.logged || leaks);
    }

    private int watchedThreads() {
        int threads = 0;
        for (RegisteredPool pool : pools.get()) {
            try {
                threads += pool.stats().poolSize();
            } catch (RuntimeException unreadable) {
                // Its recorder says so.
            }
        }
        return threads;
    }
}
