package dev.executors.boot.adapters.listeners;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;

/**
 * Gives a Kafka container another number of consumers, which it can take only when it starts.
 *
 * <p>A plain stop and start would not do. A stopped container ignores the application's own {@code stop()}, which the
 * start would then undo. And the first consumer to leave would hold the whole group in a rebalance until the slowest had
 * finished. So the consumers are paused, and stopped once all are idle, while their parent stays running. The parent is
 * stopped and started in one hold of its lock.
 */
final class KafkaRestart {
    private static final long POLL_MILLIS = 50;
    private static final long RETRY_MILLIS = 1000;
    private static final int ATTEMPTS = 2;

    private final ConcurrentMessageListenerContainer<?, ?> parent;
    private final IntSupplier wanted;
    private final Lock lock;

    /** The size is asked for late, so that changes which come during the wait share one restart. */
    KafkaRestart(ConcurrentMessageListenerContainer<?, ?> parent, IntSupplier wanted) {
        this.parent = parent;
        this.wanted = wanted;
        lock = Internals.get(Lock.class, parent, "lifecycleLock");
    }

    /** If the new consumers cannot all start, it goes back to the old number, and throws. */
    void run() throws InterruptedException {
        int before = parent.getConcurrency();
        RuntimeException failure = null;
        // An executor may refuse a consumer only because the thread of an old one is not back yet.
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                restart(wanted);
                if (failure == null || parent.isRunning()) {
                    return;
                }
            } catch (RuntimeException e) {
                failure = e;
            }
            Thread.sleep(RETRY_MILLIS);
        }
        restart(() -> before);
        throw Objects.requireNonNull(failure);
    }

    private void restart(IntSupplier size) throws InterruptedException {
        parent.setConcurrency(size.getAsInt());
        List<KafkaChild> old = KafkaChild.allOf(parent);
        if (!parent.isRunning() || old.size() == parent.getConcurrency()) {
            return;
        }
        while (!pause(old)) {
            Thread.sleep(POLL_MILLIS);
        }
        stop(old);
        lock.lock();
        try {
            parent.setConcurrency(size.getAsInt());
            // The application may have stopped it meanwhile, and may have started it again.
            if (parent.isRunning() && KafkaChild.allOf(parent).equals(old)) {
                replace(old);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the wait is over. It asks each time, since the application's {@code resume()} takes it back. */
    private static boolean pause(List<KafkaChild> children) {
        children.stream()
                .map(KafkaChild::container)
                .filter(child -> !child.isPauseRequested())
                .forEach(child -> child.pause());
        return children.stream().allMatch(child -> child.isDrained() || child.isOverdue());
    }

    /** Each commits its offsets and leaves the group. One that is stuck has committed none of what it holds. */
    private void stop(List<KafkaChild> children) throws InterruptedException {
        CountDownLatch stopped = new CountDownLatch(children.size());
        children.forEach(child -> child.container().stop(stopped::countDown));
        var unused = stopped.await(parent.getContainerProperties().getShutdownTimeout(), TimeUnit.MILLISECONDS);
    }

    private void replace(List<KafkaChild> old) {
        // Spring Kafka 3 forgets paused partitions in a restart. No new consumer polls before the lock is released.
        List<TopicPartition> paused = old.stream()
                .flatMap(child ->
                        Internals.list(TopicPartition.class, child.container(), "pauseRequestedPartitions").stream())
                .toList();
        parent.stop(() -> {});
        try {
            parent.start();
        } finally {
            parent.getContainers().forEach(child -> paused.forEach(child::pausePartition));
        }
    }
}
