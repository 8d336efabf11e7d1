package dev.executors.boot.internal.registry;

import dev.executors.Setting;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.Problem;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.ConfiguredKeys.Reloaded;
import dev.executors.boot.internal.registry.ReloadStatus.Shadowed;
import dev.executors.internal.Log;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows which of one pool's reloaded values are outranked, and logs when that begins and ends. */
final class Shadows {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final PoolAdapter adapter;
    private final History history;
    private final RegistryClock clock;

    // Written under the pool's lock.
    private volatile List<Shadowed> shadowed = List.of();

    Shadows(PoolAdapter adapter, History history, RegistryClock clock) {
        this.adapter = adapter;
        this.history = history;
        this.clock = clock;
    }

    List<Shadowed> list() {
        return shadowed;
    }

    void update(LockHold hold, Map<SettingKey, Reloaded> reloaded, PoolLayers layers) {
        List<Shadowed> before = shadowed;
        List<Shadowed> now = reloaded.isEmpty() ? List.of() : find(reloaded, layers);
        shadowed = now;
        for (Shadowed each : now) {
            // Java code may move an override many times a second, so a new value in force is no news.
            if (before.stream().noneMatch(old -> isSameCase(old, each))) {
                String cause = "is not in force: the pool has " + each.inForce() + ", from " + each.by();
                String line = Problem.of(each.key(), each.value(), cause, "").message();
                hold.afterUnlock(() -> log.warn("The reloaded " + line));
            }
        }
        for (Shadowed old : before) {
            if (now.stream().noneMatch(each -> each.key().equals(old.key()))) {
                String line = Problem.of(old.key(), null, "is no longer outranked", "")
                        .message();
                hold.afterUnlock(() -> log.info("The reloaded " + line));
            }
        }
    }

    private static boolean isSameCase(Shadowed one, Shadowed other) {
        return one.key().equals(other.key())
                && one.value().equals(other.value())
                && one.by().equals(other.by());
    }

    private List<Shadowed> find(Map<SettingKey, Reloaded> reloaded, PoolLayers layers) {
        List<Shadowed> found = new ArrayList<>();
        layers.valuesInUse(adapter).forEach((key, inForce) -> {
            Reloaded wanted = reloaded.get(key);
            if (wanted != null && !inForce.equals(wanted.value())) {
                String by = outranking(key, wanted, layers);
                if (by != null) {
                    found.add(new Shadowed(wanted.key(), wanted.shown(), Setting.format(inForce), by));
                }
            }
        });
        return List.copyOf(found);
    }

    private @Nullable String outranking(SettingKey key, Reloaded wanted, PoolLayers layers) {
        if (!layers.overrides().values().containsKey(key)) {
            return wanted.outrankedBy();
        }
        Instant until = layers.overrides().deadlines(clock::wallTimeAt).get(key);
        String override =
                (history.lastSourceOf(Set.of(key)) == Source.APPLICATION ? "an override by Java code" : "an override")
                        + (until == null ? "" : " until " + until);
        return wanted.outrankedBy() == null ? override : override + ", and beneath it " + wanted.outrankedBy();
    }
}
