package dev.executors;

import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each key that has unfinished tasks. A key's {@code hashCode} and {@code equals} are user code, so these
 * queues are found and removed outside the pool's lock.
 */
final class KeyQueues {
    private final ConcurrentHashMap<Key, KeyQueue> queues = new ConcurrentHashMap<>();

    /** Finds the key's queue, and keeps it until a matching {@link KeyQueue#release}. */
    KeyQueue acquire(Object key) {
        return queues.compute(new Key(key, key.hashCode()), (found, existing) -> {
            KeyQueue queue = existing == null ? new KeyQueue(found) : existing;
            queue.users++;
            return queue;
        });
    }

    int size() {
        return queues.size();
    }

    /** Keeps the hash, so that a queue is still removed if its key has been changed. */
    private record Key(Object value, int hash) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && value.equals(key.value);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    final class KeyQueue {
        /** Whether a task with this key is ready or running. Guarded by the pool's lock. */
        boolean busy;

        /** The tasks that wait for that one. Guarded by the pool's lock. */
        final IntrusiveList<TaskNode> waiting = new IntrusiveList<>();

        private final Key key;

        /** Guarded by the map's lock for the key. */
        private int users;

        private KeyQueue(Key key) {
            this.key = key;
        }

        void release() {
            queues.computeIfPresent(key, (found, queue) -> --queue.users == 0 ? null : queue);
        }
    }
}
