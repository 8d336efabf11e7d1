package dev.executors.internal.record;

import dev.executors.PoolRecorder.Trouble;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A listener to a pool's trouble, and what it has not heard yet. One thread at a time tells it; any thread may add news. */
final class Subscription {
    final Consumer<Trouble> listener;

    private final Deque<Trouble> news = new ArrayDeque<>();

    Subscription(Consumer<Trouble> listener) {
        this.listener = listener;
    }

    synchronized void add(Trouble trouble) {
        news.addLast(trouble);
    }

    synchronized @Nullable Trouble next() {
        return news.peekFirst();
    }

    /** No later word takes the place of an end, so it stays if the listener finds the heap full. */
    void tell() {
        for (Trouble next = next(); next != null; next = next()) {
            boolean heard = true;
            try {
                listener.accept(next);
            } catch (OutOfMemoryError full) {
                heard = next.ended() == null;
                throw full;
            } finally {
                if (heard) {
                    removeNext();
                }
            }
        }
    }

    private synchronized void removeNext() {
        news.removeFirst();
    }
}
