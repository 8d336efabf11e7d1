package dev.executors;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pool's lock: the locks of the queue's head and tail, held together. Its holder can defer actions that must not run
 * under it, such as waking a thread or calling user code. They run on the same thread, just after it unlocks.
 *
 * <p>What is written under this lock may be read under either end's alone. One end's lock alone guards these:
 *
 * <ul>
 *   <li>The tail's: the ring's tail, the {@link ArrivalStamps}, the {@link DelayHeap}, and the counts of accepted, rejected and dropped
 *       tasks.
 *   <li>The head's: the ring's head and holes, a worker's present task, and the counts of completed and failed tasks. It is also
 *       enough to take from the {@link PriorityQueues}, and for a fair queue's worker to pass on its thread.
 * </ul>
 *
 * A slot of the ring is filled under the tail's lock with release, and read under the head's with acquire.
 *
 * <p>It implements {@link Lock} so that Error Prone can check {@code @GuardedBy}.
 */
final class PoolLock implements Lock {
    /** Calls that need a few kilobytes of stack, which is more than any step under the lock does. */
    private static final int STACK_CHECK_CALLS = 96;

    final QueueEnd tail = new QueueEnd();
    final QueueEnd head = new QueueEnd();

    private final Runnable beforeUnlock;
    private final Consumer<Runnable> actionRunner;

    // Guarded by this lock.
    private @Nullable Parker toWake;
    private @Nullable List<Runnable> signals;
    private @Nullable List<Runnable> actions;
    private @Nullable Consumer<Runnable> actionTaker;
    private boolean stackChecked;

    /**
     * How often the lock was released. Written under it. A thread that took the lock may read this again at any time: the
     * number is the same only if that thread still holds the lock.
     */
    long releases;

    /**
     * @param beforeUnlock runs at the end of each hold, while the lock is still held
     * @param actionRunner runs a deferred action, and keeps its failure from the next
     */
    PoolLock(Runnable beforeUnlock, Consumer<Runnable> actionRunner) {
        this.beforeUnlock = beforeUnlock;
        this.actionRunner = actionRunner;
    }

    /** A caller that is about to run out of stack fails here, and not half way through a change. */
    @Override
    public void lock() {
        useStack(STACK_CHECK_CALLS, 1, 2, 3, 4);
        lockWithoutStackCheck();
        stackChecked = true;
    }

    /**
     * For code that runs for each task, where the check would cost too much. It is then made only before an action is
     * deferred.
     */
    void lockWithoutStackCheck() {
        // A virtual thread that waited while it held one end would lose its carrier, and hold up everyone else.
        while (!lockBoth(tail, head) && !lockBoth(head, tail)) {
            Thread.onSpinWait();
        }
        stackChecked = false;
    }

    /** For a worker between two tasks. */
    void lockOnShallowStack() {
        lockWithoutStackCheck();
        stackChecked = true;
    }

    private static boolean lockBoth(QueueEnd first, QueueEnd second) {
        if (!first.tryLock()) {
            first.lock();
        }
        try {
            if (second.tryLock()) {
                return true;
            }
            first.unlock();
            return false;
        } catch (Throwable thrown) {
            first.locked = 0;
            throw thrown;
        }
    }

    /** Throws a {@link StackOverflowError} now, unless the stack has room for any step that may follow in this hold. */
    void checkStack() {
        assert isHeld();
        if (!stackChecked) {
            useStack(STACK_CHECK_CALLS, 1, 2, 3, 4);
            stackChecked = true;
        }
    }

    /** The arguments are used after the call, so that each compiled frame has to hold them. */
    private static long useStack(int calls, long a, long b, long c, long d) {
        return calls == 0 ? a : useStack(calls - 1, b, c, d, a + calls) * a ^ b ^ c ^ d;
    }

    @Override
    public void unlock() {
        try {
            beforeUnlock.run();
        } finally {
            release();
        }
    }

    private void release() {
        Parker parker = toWake;
        List<Runnable> first = signals;
        List<Runnable> last = actions;
        Consumer<Runnable> taker = actionTaker;
        if (parker != null || first != null || last != null || taker != null) {
            actionTaker = null;
            toWake = null;
            signals = null;
            actions = null;
        }
        releases++;
        QueueEnd held = head;
        try {
            head.unlock();
            held = tail;
            tail.unlock();
        } catch (StackOverflowError e) {
            held.locked = 0;
            if (held != tail) {
                tail.locked = 0;
            }
        }
        if (parker != null) {
            parker.unpark();
        }
        if (first != null) {
            first.forEach(actionRunner);
        }
        if (last != null && taker != null) {
            taker.accept(() -> last.forEach(actionRunner));
        } else if (last != null) {
            last.forEach(actionRunner);
        }
    }

    /** Has this hold's unlock pass on the actions of {@link #afterUnlock}, instead of running them. */
    void handActionsTo(Consumer<Runnable> taker) {
        assert isHeld();
        actionTaker = taker;
    }

    // The next three can fail for lack of memory or stack, so call them before the change that relies on them.

    /** Ends a thread's sleep after the unlock. The first wake-up in a hold allocates nothing. */
    void wake(Parker parker) {
        checkStack();
        if (toWake == null) {
            toWake = parker;
        } else {
            signalAfterUnlock(parker::unpark);
        }
        parker.wakeAt = 0;
    }

    /** Defers an action that cannot block. It runs before those of {@link #afterUnlock}. */
    void signalAfterUnlock(Runnable signal) {
        checkStack();
        signals = with(signals, signal);
    }

    /** Defers an action that may call user code. */
    void afterUnlock(Runnable action) {
        checkStack();
        actions = with(actions, action);
    }

    private static List<Runnable> with(@Nullable List<Runnable> list, Runnable added) {
        List<Runnable> longer = list != null ? list : new ArrayList<>();
        longer.add(added);
        return longer;
    }

    /** For assertions only. */
    boolean isHeld() {
        return head.isHeld() && tail.isHeld();
    }

    /** For assertions only. */
    boolean isPartlyHeld() {
        return head.isHeld() || tail.isHeld();
    }

    @Override
    public void lockInterruptibly() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean tryLock() {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException();
    }
}
