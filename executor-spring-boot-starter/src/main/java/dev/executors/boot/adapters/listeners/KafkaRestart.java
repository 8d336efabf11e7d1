package dev.executors.boot.adapters.listeners;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import org.apache.kafka.common.TopicPartition;
import org.springframework.context.ApplicationEventPublisher;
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
    private static final String STARTED = "startedContainers";
    private static final long POLL_MILLIS = 50;
    private static final long RETRY_MILLIS = 1000;
    private static final long MAX_RETRY_MILLIS = 10_000;
    private static final long JOIN_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ConcurrentMessageListenerContainer<?, ?> parent;
    private final IntSupplier wanted;
    private final Lock lock;
    private final AtomicInteger started;

    /** The size is asked for late, so that changes which come during the wait share one restart. */
    KafkaRestart(ConcurrentMessageListenerContainer<?, ?> parent, IntSupplier wanted) {
        this.parent = parent;
        this.wanted = wanted;
        lock = Internals.get(Lock.class, parent, "lifecycleLock");
        started = Internals.get(AtomicInteger.class, parent, STARTED);
    }

    /** @throws UnsafeResize if a field that a restart writes is not there */
    static void requireFields(Object parent) {
        Internals.typeOf(AtomicInteger.class, parent.getClass(), STARTED);
    }

    /**
     * If only some of the new consumers can start, it goes back to the old number, and throws. If none can, as when the
     * brokers' names do not resolve, going back would not help. It then tries for as long as the container is running.
     */
    void run() throws InterruptedException {
        int before = parent.getConcurrency();
        try {
            persist(wanted);
        } catch (RuntimeException e) {
            persist(() -> before);
            throw e;
        }
    }

    private void persist(IntSupplier size) throws InterruptedException {
        for (long attempt = 1; ; attempt++) {
            try {
                restart(size);
                return;
            } catch (RuntimeException e) {
                if (parent.getContainers().stream().noneMatch(child -> child.isRunning())) {
                    ListenerAdapter.log.error(
                            "The listener '%s' has no consumer after a resize. Starting them is tried again."
                                    .formatted(parent.getListenerId()),
                            e);
                } else if (attempt > 1) { // at first an executor may refuse only because an old thread is not back yet
                    throw e;
                }
            }
            Thread.sleep(Math.min(attempt * RETRY_MILLIS, MAX_RETRY_MILLIS));
        }
    }

    private void restart(IntSupplier size) throws InterruptedException {
        parent.setConcurrency(size.getAsInt());
        List<KafkaChild> old = KafkaChild.allOf(parent);
        if (!parent.isRunning() || areJust(old, parent.getConcurrency())) {
            return;
        }
        // One that closes during its first join may not know its member id, and so cannot leave. The whole group would
        // wait out its session. With the brokers down no join completes, so this wait has a limit.
        long joinedBy = System.nanoTime() + JOIN_NANOS;
        while (!pause(old) || (old.stream().anyMatch(KafkaChild::isJoining) && System.nanoTime() - joinedBy < 0)) {
            Thread.sleep(POLL_MILLIS);
            if (areJust(old, size.getAsInt())) {
                callOff(old);
                return;
            }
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

    /** Whether there are so many, and all of them run. */
    private static boolean areJust(List<KafkaChild> children, int size) {
        return children.size() == size
                && children.stream().allMatch(child -> child.container().isRunning());
    }

    /** Returns whether the wait is over. It asks each time, since the application's {@code resume()} takes it back. */
    private static boolean pause(List<KafkaChild> children) {
        children.stream()
                .map(KafkaChild::container)
                .filter(child -> !child.isPauseRequested())
                .forEach(child -> child.pause());
        return children.stream().allMatch(child -> child.isDrained() || child.isOverdue());
    }

    /** The change was undone during the wait, so the consumers need not stay paused for one that is stuck. */
    private void callOff(List<KafkaChild> children) {
        lock.lock();
        try {
            parent.setConcurrency(children.size());
            if (!parent.isPauseRequested()) {
                children.forEach(child -> child.container().resume());
            }
        } finally {
            lock.unlock();
        }
    }

    /** Each commits its offsets and leaves the group. One that is stuck has committed none of what it holds. */
    private void stop(List<KafkaChild> children) throws InterruptedException {
        CountDownLatch stopped = new CountDownLatch(children.size());
        lock.lock();
        try {
            children.forEach(child -> child.container().stop(stopped::countDown));
            // A parent that is stopped while it counts consumers, none of them running, never calls back. The
            // application's shutdown would wait for that until its timeout.
            if (KafkaChild.allOf(parent).equals(children)) {
                started.set(0);
            }
        } finally {
            lock.unlock();
        }
        var unused = stopped.await(parent.getContainerProperties().getShutdownTimeout(), TimeUnit.MILLISECONDS);
    }

    private void replace(List<KafkaChild> old) {
        // Spring Kafka 3 forgets paused partitions in a restart. No new consumer polls before the lock is released.
        List<TopicPartition> paused =
                old.stream().flatMap(child -> child.pausedPartitions().stream()).toList();
        try (KafkaStart start = new KafkaStart(parent)) {
            stopInSilence();
            start.run();
        } finally {
            parent.getContainers().forEach(child -> paused.forEach(child::pausePartition));
        }
    }

    /** While the parent is stopped it ignores the application's {@code stop()}, so no listener of events may take time. */
    private void stopInSilence() {
        ApplicationEventPublisher publisher = parent.getApplicationEventPublisher();
        if (publisher != null) {
            parent.setApplicationEventPublisher(event -> {});
        }
        try {
            parent.stop(() -> {});
        } finally {
            if (publisher != null) {
                parent.setApplicationEventPublisher(publisher);
            }
        }
    }
}
