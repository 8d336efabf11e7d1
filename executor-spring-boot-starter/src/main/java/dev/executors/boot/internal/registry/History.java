package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** A pool's latest changes. Each source has its own limit, so automatic changes never push out those of an operator. */
final class History {
    static final int KEPT = 100;

    private final Deque<PoolChange> newestFirst = new ArrayDeque<>();

    synchronized void add(PoolChange change) {
        newestFirst.addFirst(change);
        int alike = 0;
        for (var older = newestFirst.iterator(); older.hasNext(); ) {
            if (group(older.next()) == group(change) && ++alike > KEPT) {
                older.remove();
            }
        }
    }

    synchronized List<PoolChange> list() {
        return List.copyOf(newestFirst);
    }

    /** What last changed the value of any of these settings. */
    synchronized Source lastSourceOf(Set<SettingKey> keys) {
        return newestFirst.stream()
                .filter(change -> change.differences().stream()
                        .anyMatch(value -> keys.stream().anyMatch(key -> key.isIn(value))))
                .map(PoolChange::source)
                .findFirst()
                .orElse(Source.CONFIGURATION);
    }

    private static Source group(PoolChange change) {
        return switch (change.source()) {
            case OPERATOR, RESET, REVERT, TRIAL -> Source.OPERATOR;
            case CONFIGURATION, RELOAD, APPLICATION, FIRST_AID, ADAPTIVE -> change.source();
        };
    }
}
