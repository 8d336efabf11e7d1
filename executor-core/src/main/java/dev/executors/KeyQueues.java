package dev.executors;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each key that has unfinished tasks. A key's {@code hashCode} and {@code equals} are user code, so these
 * queues are found and removed outside the pool's lock.
 */
final class KeyQueues {
    private final ConcurrentHashMap<Key, KeyQueue> queues = new ConcurrentHashMap<>();

    /**
     * Finds the key's queue, and keeps it until a matching {@link KeyQueue#release}. The map's {@code compute} would be
     * shorter, but a stack overflow inside it can leave the key unusable for good.
     */
    KeyQueue acquire(Object value) {
        Key key = new Key(value, value.hashCode());
        while (true) {
            KeyQueue queue = queues.get(key);
            if (queue == null) {
                KeyQueue added = new KeyQueue(key);
                if (queues.putIfAbsent(key, added) == null) {
                    return added;
                }
            } else if (queue.users.getAndUpdate(users -> users == 0 ? 0 : users + 1) > 0) {
                return queue;
            } else {
                queues.remove(queue.key, queue);
            }
        }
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

        /** Tasks that have acquired it. Once this is 0 it stays 0, and the key needs a new queue. */
        private final AtomicInteger users = new AtomicInteger(1);

        private KeyQueue(Key key) {
            this.key = key;
        }

        void release() {
            if (users.decrementAndGet() == 0) {
                queues.remove(key, this);
            }
        }
    }
}
