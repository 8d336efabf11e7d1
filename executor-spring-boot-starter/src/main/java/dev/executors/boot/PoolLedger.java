package dev.executors.boot;

import dev.executors.PoolSettings;
import dev.executors.Setting;
import dev.executors.boot.PoolChange.Difference;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.internal.Spelling;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one pool's layers in step with the pool. Requests, reloads and reverts all end in {@link #commit}.
 *
 * <p>The pool is the authority on what is in force, because Java code can change it directly. So every access goes
 * through {@link #current}, which first turns such a change into overrides and a line of history.
 */
final class PoolLedger {
    private final String name;
    private final PoolAdapter pool;
    private final Journal journal;
    private final History history = new History();

    // Written under the journal's lock.
    private volatile PoolLayers layers;
    private volatile long revision;
    private boolean applying;
    private @Nullable Future<?> alarm;

    /** Who made a change, and why. */
    record Cause(
            Source source,
            @Nullable String user,
            @Nullable String reason,
            @Nullable Instant revertAt) {
        static Cause of(Source source, @Nullable String reason) {
            return new Cause(source, null, reason, null);
        }
    }

    PoolLedger(String name, PoolAdapter pool, Journal journal) {
        this.name = name;
        this.pool = pool;
        this.journal = journal;
        PoolSettings settings = pool.settings();
        layers = new PoolLayers(settings, Overrides.NONE, settings);
    }

    /** Runs an action under the lock, with the layers up to date. */
    <T> T current(Supplier<T> action) {
        return journal.locked(() -> {
            if (!applying) {
                noteDirectChange();
                revertIfDue();
            }
            return action.get();
        });
    }

    /** Notes a direct change. Its maker never waits for us, since it may hold a lock that a pool's listener needs. */
    void catchUp() {
        journal.lockedSoon(() -> current(this::layers));
    }

    /** The layers, up to date unless that would mean waiting: a change calls the pool's listeners, which may be slow. */
    PoolLayers latest() {
        journal.lockedIfFree(() -> current(this::layers));
        return layers;
    }

    PoolLayers layers() {
        return layers;
    }

    long revision() {
        return revision;
    }

    List<PoolChange> history() {
        return history.list();
    }

    /** Puts in force what a plan makes of the layers. If a direct change gets in between, it plans again on top of that. */
    void commit(UnaryOperator<PoolLayers> plan, Cause cause) {
        PoolLayers next = plan.apply(layers);
        while (!replace(layers.merged(), next.merged())) {
            noteDirectChange();
            next = plan.apply(layers);
        }
        record(next, cause);
        noteDirectChange();
    }

    private boolean replace(PoolSettings expected, PoolSettings next) {
        // The pool calls its listeners, ours included, before apply returns.
        applying = true;
        try {
            if (pool instanceof ManagedAdapter managed) {
                return managed.executor().apply(expected, next);
            }
            if (!differences(expected, next).isEmpty()) {
                pool.apply(next);
            }
            return true;
        } catch (IllegalArgumentException e) {
            throw PoolLayers.refusedBy(pool, e);
        } finally {
            applying = false;
        }
    }

    void noteAdaptiveMove(int from, int to, String reason) {
        List<Difference> move = List.of(new Difference("threadLimit", from, to));
        history.add(new PoolChange(name, journal.now(), revision, Source.ADAPTIVE, null, reason, move, null));
    }

    private void noteDirectChange() {
        PoolSettings actual = pool.settings();
        PoolSettings configured = layers.configured();
        Overrides overrides = layers.overrides();
        for (Setting setting : Setting.values()) {
            Object value = actual.get(setting);
            if (value != null && !value.equals(layers.merged().get(setting))) {
                boolean leftOut = !actual.given().containsKey(setting)
                        && !configured.given().containsKey(setting);
                overrides = leftOut ? overrides.without(Set.of(setting)) : overrides.with(Map.of(setting, value), null);
            }
        }
        record(
                new PoolLayers(configured, overrides.differingFrom(configured), actual),
                Cause.of(Source.APPLICATION, null));
    }

    private void revertIfDue() {
        Instant now = journal.now();
        Overrides overrides = layers.overrides();
        if (overrides.firstDeadline().filter(deadline -> !deadline.isAfter(now)).isEmpty()) {
            return;
        }
        try {
            commit(
                    from -> PoolLayers.merge(
                            pool, from.configured(), from.overrides().expiredAt(now), Map.of()),
                    Cause.of(Source.REVERT, null));
        } catch (RuntimeException e) {
            // A later timed change rests on this one, and both end together; or a direct change does, or an adapter
            // failed.
            if (overrides.firstDeadlineAfter(now).isEmpty()) {
                record(
                        new PoolLayers(layers.configured(), overrides.with(overrides.values(), null), layers.merged()),
                        Cause.of(Source.REVERT, "The timed change stays, as it cannot be undone: " + e.getMessage()));
            }
        }
    }

    private void record(PoolLayers next, Cause cause) {
        List<Difference> differences = differences(layers.merged(), next.merged());
        boolean overridesChanged = !next.overrides().equals(layers.overrides());
        layers = next;
        if (overridesChanged || !differences.isEmpty()) {
            long nextRevision = revision + 1;
            revision = nextRevision;
            PoolChange change = new PoolChange(
                    name,
                    journal.now(),
                    nextRevision,
                    cause.source(),
                    cause.user(),
                    cause.reason(),
                    differences,
                    cause.revertAt());
            history.add(change);
            journal.announce(change);
            setAlarm(Instant.MIN);
        }
    }

    private void setAlarm(Instant after) {
        if (alarm != null) {
            alarm.cancel(false);
        }
        alarm = layers.overrides()
                .firstDeadlineAfter(after)
                .map(deadline -> journal.at(deadline, this::ring))
                .orElse(null);
    }

    /** Sets the next alarm even if nothing is due, as when the clock was set back. */
    private void ring() {
        current(() -> {
            setAlarm(journal.now());
            revertIfDue();
            return layers;
        });
    }

    static List<Difference> differences(PoolSettings before, PoolSettings after) {
        List<Difference> differences = new ArrayList<>();
        for (Setting setting : Setting.values()) {
            Object from = before.get(setting);
            Object to = after.get(setting);
            if (from != null && to != null && !from.equals(to)) {
                differences.add(new Difference(Spelling.camelCase(setting), from, to));
            }
        }
        return List.copyOf(differences);
    }
}
