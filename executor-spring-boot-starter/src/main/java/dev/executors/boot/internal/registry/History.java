package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.boot.PoolChange.Source;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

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

    private static Source group(PoolChange change) {
        return switch (change.source()) {
            case OPERATOR, RESET, REVERT, TRIAL -> Source.OPERATOR;
            case RELOAD, APPLICATION, ADAPTIVE -> change.source();
        };
    }
}
