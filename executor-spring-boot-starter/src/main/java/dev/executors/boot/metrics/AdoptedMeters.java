package dev.executors.boot.metrics;

import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.TaskStats;
import dev.executors.boot.internal.registry.AdapterCaller;
import dev.executors.boot.internal.registry.DefaultRegisteredPool;
import dev.executors.internal.BackgroundThreads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The meters of a pool behind an adapter: one for each figure that it keeps, unless somebody else publishes that figure.
 * A figure that shows later, as when a pool starts, gets its meter then.
 */
final class AdoptedMeters implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final String SIZES = "sizes";
    private static final String DELAYS = "delays";

    private final DefaultRegisteredPool pool;
    private final OtherMeters others;
    private final Meters<AdoptedMeters> meters;
    private final Consumer<String> giveWay;
    private final Set<Object> figuresSeen = ConcurrentHashMap.newKeySet();

    // From the latest reading. A pool that cannot be read has no settings, and stays as overridden as it was.
    private volatile @Nullable PoolSettings settings;
    private volatile boolean overridden;

    private record Reading(PoolStats stats, PoolSettings settings, boolean overridden) {}

    /** Takes the executor behind the adapter, if it is known. */
    AdoptedMeters(DefaultRegisteredPool pool, @Nullable Object executor, MeterRegistry registry, OtherMeters others) {
        this.pool = pool;
        this.others = others;
        String name = pool.name();
        // HikariCP publishes its own figures, and the alerts on ours would take its connections for threads.
        boolean connections = pool.kind().equals("hikari");
        Predicate<String> isTaken = meter ->
                (connections && !meter.equals(RegisteredMeters.OVERRIDDEN)) || others.has(meter, name, executor);
        this.meters = new Meters<>(registry, name, this, AdoptedMeters::readForScrape, isTaken);
        this.giveWay = meters::removeIfTaken;
    }

    AdoptedMeters bind() {
        others.listeners.add(giveWay);
        PoolStats stats = read();
        meters.readingGauge(
                RegisteredMeters.OVERRIDDEN, null, RegisteredMeters.OVERRIDDEN_MEANS, self -> self.overridden ? 1 : 0);
        if (pool.recording().taskStats().isPresent()) {
            meters.taskCounter(
                    StatsMeters.REJECTED,
                    Tags.of("reason", "limit"),
                    StatsMeters.REJECTED_MEANS,
                    AdoptedMeters::overLimit);
        }
        if (stats != null && showsMore(stats)) {
            register(stats);
        }
        return this;
    }

    /** A server's stats leave out the requests that a route's limit turned away. */
    private double overLimit() {
        return pool.recording().taskStats().orElse(List.of()).stream()
                .mapToDouble(TaskStats::turnedAway)
                .sum();
    }

    private void register(PoolStats stats) {
        new StatsMeters<>(meters, stats).register(self -> self.settings, figuresSeen.contains(DELAYS));
    }

    private @Nullable PoolStats readForScrape() {
        PoolStats stats = read();
        if (stats != null && showsMore(stats)) {
            // Not on this thread, which may hold a lock of the registry.
            BackgroundThreads.run("executors-meters", () -> register(stats));
        }
        return stats;
    }

    private @Nullable PoolStats read() {
        try {
            Reading reading = AdapterCaller.readFor(
                    "the meters",
                    PATIENCE,
                    pool,
                    () -> new Reading(pool.stats(), pool.settings(), pool.differsFromConfiguration()));
            settings = reading.settings;
            overridden = reading.overridden;
            return reading.stats;
        } catch (AdapterCaller.Unreadable logged) {
            settings = null;
            return null;
        }
    }

    /** Notes what a reading has, and says whether any of it is new. */
    private boolean showsMore(PoolStats stats) {
        Set<Object> figures = new HashSet<>(EnumSet.allOf(PoolStats.Figure.class));
        figures.removeAll(stats.missing());
        figures.add(SIZES);
        figures.addAll(stats.rejected().keySet());
        figures.addAll(stats.dropped().keySet());
        if (stats.delayedCount() > 0) {
            figures.add(DELAYS);
        }
        return figuresSeen.addAll(figures);
    }

    @Override
    public void close() {
        others.listeners.remove(giveWay);
        meters.close();
    }
}
