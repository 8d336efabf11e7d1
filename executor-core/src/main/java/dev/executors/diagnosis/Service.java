package dev.executors.diagnosis;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.internal.Log;
import java.util.ArrayDeque;
import java.util.Deque;

/** What the incidents of all pools of one service share: where they are told, and the memory for their details. */
final class Service {
    static final String LOGGER = "dev.executors.diagnosis";

    /** Only so many ended incidents keep their stacks and seconds, however many pools there are. */
    static final int DETAILED = 100;

    final Log log = Log.named(LOGGER);
    final TroubleLog.Told told = new TroubleLog.Told();
    final WatchedPools.Listener listener;

    /** Oldest first. */
    @GuardedBy("this")
    private final Deque<IncidentKeeper.Spell> detailed = new ArrayDeque<>(0);

    Service() {
        this(new WatchedPools.Listener() {});
    }

    Service(WatchedPools.Listener listener) {
        this.listener = listener;
    }

    synchronized void keep(IncidentKeeper.Spell ended) {
        detailed.addLast(ended);
        if (detailed.size() > DETAILED) {
            detailed.removeFirst().dropDetails();
        }
    }

    synchronized void forget(IncidentKeeper.Spell spell) {
        detailed.remove(spell);
        spell.dropDetails();
    }
}
