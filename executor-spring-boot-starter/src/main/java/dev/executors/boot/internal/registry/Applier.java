package dev.executors.boot.internal.registry;

import static dev.executors.boot.internal.registry.RegistryClock.NEVER;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.boot.PoolAdapter;
import dev.executors.boot.PoolChange.Source;
import dev.executors.boot.PoolRegistry;
import dev.executors.boot.internal.Logs;
import dev.executors.boot.internal.registry.DefaultRegisteredPool.Cause;
import dev.executors.internal.Log;
import dev.executors.internal.hooks.Hooks.Update;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives one pool its settings, and finds out which it really has. Java code may have changed them, or a call may be unfinished. */
final class Applier {
    private static final Log log = Logs.of(PoolRegistry.class);

    private final DefaultRegisteredPool pool;
    private final PoolAdapter adapter;
    private final RegistryClock clock;

    // Written under the pool's lock.
    private volatile @Nullable LooseEnd looseEnd;

    Applier(DefaultRegisteredPool pool) {
        this.pool = pool;
        this.adapter = pool.adapter();
        this.clock = pool.clock();
    }

    /** Puts in force what a plan makes of the layers. If a direct change comes between, it plans again. */
    PoolLayers putInForce(LockHold hold, UnaryOperator<PoolLayers> plan, long until, boolean trial) {
        PoolLayers next = plan.apply(pool.layers());
        while (!apply(hold, pool.layers().merged(), next.merged(), until, trial)) {
            next = plan.apply(noteDirectChange(hold));
        }
        return next;
    }

    private boolean apply(LockHold hold, PoolSettings expected, PoolSettings next, long until, boolean trial) {
        if (adapter instanceof ManagedAdapter managed) {
            boolean committed = hold.commit(List.of(new Update(managed.executor(), expected, next)));
            if (committed) {
                hold.addNotes(notes(expected, next));
            }
            return committed;
        }
        try {
            PoolSettings present = pool.reverts().isUnfinished() ? adapter.settings() : expected;
            if (!PoolLayers.differences(present, next).isEmpty()) {
                List<String> notes = notes(present, next);
                // A pool that does not run may be about to start, which would belie its notes.
                boolean logged = !notes.isEmpty() && mayBeRunning();
                callAdapter(hold, next, until, trial);
                hold.addNotes(notes);
                if (logged) {
                    notes.forEach(note -> hold.afterUnlock(() -> log.info("Pool '" + pool.name() + "': " + note)));
                }
            }
            return true;
        } catch (IllegalArgumentException e) {
            throw PoolLayers.refusal(adapter, e);
        }
    }

    private void callAdapter(LockHold hold, PoolSettings next, long until, boolean trial) {
        looseEnd = null;
        if (until == NEVER && !trial) {
            adapter.apply(next);
            return;
        }
        try {
            adapter.apply(next);
            looseEnd = new LooseEnd(adapter instanceof BackgroundAdapter ? null : next, until, trial, clock.now());
        } catch (RuntimeException | Error failure) {
            looseEnd = new LooseEnd(null, Math.min(until, clock.now()), false, clock.now());
            lookForResult(hold);
            throw failure;
        } finally {
            pool.reverts().lookSoon();
        }
    }

    boolean hasLooseEnd() {
        return looseEnd != null;
    }

    /** The sooner a call's result is seen, the less can a change by Java code pass for it. */
    void lookForResult(LockHold hold) {
        try {
            if (hasLooseEnd()) {
                noteDirectChange(hold);
            }
        } catch (RuntimeException | Error unreadable) {
            // The timer looks again.
        }
    }

    boolean isApplying() {
        return adapter instanceof BackgroundAdapter background && background.isApplying();
    }

    boolean mayBeRunning() {
        try {
            return adapter.state() == PoolState.RUNNING;
        } catch (RuntimeException | Error unknown) {
            return true;
        }
    }

    /** A failure to describe a change must not prevent it: it may be the revert that ends an outage. */
    List<String> notes(PoolSettings now, PoolSettings next) {
        try {
            List<String> notes = new ArrayList<>();
            if (now.maxSize() == 1 && next.maxSize() > 1 && adapter.mayRelyOnOrder()) {
                notes.add(
                        "With one thread, the pool ran its tasks in order. With more they can overlap and overtake each other.");
            }
            if (!PoolLayers.differences(now, next).isEmpty()) {
                notes.addAll(List.copyOf(adapter.notes(next)));
            }
            return notes;
        } catch (RuntimeException | Error e) {
            log.warn("Pool '" + pool.name() + "' could not say what a change would do", e);
            return List.of("The pool could not say what this change does. The log says why.");
        }
    }

    /** Records a direct change, if there was one, and returns the layers. */
    PoolLayers noteDirectChange(LockHold hold) {
        LooseEnd call = looseEnd;
        boolean over = call != null && !isApplying(); // first, so that the settings are then the call's result
        PoolSettings actual = adapter.settings();
        long until = NEVER;
        boolean onTrial = false;
        if (call != null && call.explains(actual)) {
            onTrial = call.trial() && pool.trials().isRunning();
            until = pool.isRetired() || (call.trial() && !onTrial) ? Math.min(call.until(), clock.now()) : call.until();
        }
        if (call != null && over && (call.explains(actual) || call.isGivenUpAt(clock.now()))) {
            looseEnd = null;
        }
        if (!pool.reverts().explains(actual)) {
            pool.record(hold, pool.layers().explaining(actual, until), Cause.of(Source.APPLICATION, null));
            if (onTrial) {
                pool.trials().took(pool.layers().overrides());
            }
        }
        return pool.layers();
    }
}
