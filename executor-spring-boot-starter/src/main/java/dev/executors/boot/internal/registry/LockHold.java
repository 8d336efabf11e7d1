package dev.executors.boot.internal.registry;

import dev.executors.boot.PoolChange;
import dev.executors.internal.hooks.Hooks;
import dev.executors.internal.hooks.Hooks.Update;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One hold of a lock, and the work that must wait until the lock is released. A method that takes a hold runs
 * under its lock.
 *
 * <p>That work calls listeners, which may block. So it runs on the calling thread only if the caller asked for the
 * change. A caller that merely came across a change, such as a reader, leaves it to a background thread.
 */
final class LockHold implements AutoCloseable {
    private final ReentrantLock lock;
    private final RegistryRuntime runtime;
    private final List<Runnable> afterUnlock = new ArrayList<>();
    private final List<Runnable> completions = new ArrayList<>();
    private final List<PoolChange> changes = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private @Nullable Executor finisher;

    private LockHold(ReentrantLock lock, RegistryRuntime runtime) {
        this.lock = lock;
        this.runtime = runtime;
    }

    static LockHold begin(ReentrantLock lock, RegistryRuntime runtime) {
        LockHold hold = new LockHold(lock, runtime);
        lock.lock();
        return hold;
    }

    /** Gives null if the lock is held, even by this thread. */
    static @Nullable LockHold tryBegin(ReentrantLock lock, RegistryRuntime runtime) {
        LockHold hold = new LockHold(lock, runtime);
        return !lock.isHeldByCurrentThread() && lock.tryLock() ? hold : null;
    }

    /** Changes all the pools, or none if one of them no longer has the expected settings. */
    boolean commit(List<Update> updates) {
        Optional<Runnable> completion = Hooks.get().commitAll(updates);
        completion.ifPresent(completions::add);
        return completion.isPresent();
    }

    void announce(PoolChange change) {
        changes.add(change);
    }

    void addNotes(List<String> added) {
        notes.addAll(added);
    }

    /** What adapters have said about the changes made so far. */
    List<String> notes() {
        return List.copyOf(notes);
    }

    void afterUnlock(Runnable action) {
        afterUnlock.add(action);
    }

    void finishOnThisThread() {
        finishOn(Runnable::run);
    }

    /** For a hold that is made on behalf of another thread. */
    void finishOn(Executor asker) {
        finisher = asker;
    }

    @Override
    public void close() {
        lock.unlock();
        if (finisher != null) {
            finisher.execute(this::finish);
        } else if (!afterUnlock.isEmpty() || !completions.isEmpty() || !changes.isEmpty()) {
            runtime.inBackground("The announcement of " + changes, this::finish);
        }
    }

    private void finish() {
        try {
            afterUnlock.forEach(Runnable::run);
        } finally {
            runtime.announce(changes, () -> completions.forEach(Runnable::run));
        }
    }
}
