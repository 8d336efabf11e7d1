package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.internal.Spelling;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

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

    /** Whether the latest change of the setting's value came from that source. */
    synchronized boolean wasLastSetBy(SettingKey key, Source source) {
        String name = Spelling.camelCase(key.setting());
        return newestFirst.stream()
                .filter(change -> change.differences().stream()
                        .anyMatch(difference ->
                                difference.key().equals(name) && Objects.equals(difference.task(), key.task())))
                .limit(1)
                .anyMatch(change -> change.source() == source);
    }

    private static Source group(PoolChange change) {
        return switch (change.source()) {
            case OPERATOR, RESET, REVERT, TRIAL, FIRST_AID -> Source.OPERATOR;
            case RELOAD, APPLICATION, ADAPTIVE -> change.source();
        };
    }
}
