package dev.executors.boot;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A pool that counts only its threads, until a test gives it other counts. */
public final class SparseAdapter implements PoolAdapter {
    public static final String NOTE = "The <b>consumers</b> restart.";

    public volatile Supplier<PoolStats> counts = () -> sizes().build();
    public volatile Runnable beforeSettings = () -> {};
    public volatile Consumer<PoolSettings> beforeApply = next -> {};
    private volatile PoolSettings settings = PoolSettings.fixed(4);

    public PoolStats.Builder sizes() {
        return PoolStats.builder().poolSize(3).threadLimit(settings.maxSize());
    }

    @Override
    public String kind() {
        return "sparse";
    }

    @Override
    public PoolState state() {
        return PoolState.RUNNING;
    }

    @Override
    public PoolStats stats() {
        return counts.get();
    }

    @Override
    public PoolSettings settings() {
        beforeSettings.run();
        return settings;
    }

    @Override
    public Set<Setting> changeable() {
        return Set.of(Setting.CORE_SIZE, Setting.MAX_SIZE);
    }

    @Override
    public List<String> notes(PoolSettings next) {
        return next.maxSize() == settings.maxSize() ? List.of() : List.of(NOTE);
    }

    @Override
    public void apply(PoolSettings next) {
        beforeApply.accept(next);
        settings = next;
    }
}
