package dev.executors.boot.internal.incident;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.executors.boot.PoolIncident;
import dev.executors.boot.PoolIncident.Stage;
import dev.executors.boot.internal.Logs;
import dev.executors.diagnosis.Diagnoser.Incident;
import dev.executors.diagnosis.Diagnosis;
import dev.executors.diagnosis.WatchedPools;
import dev.executors.internal.BackgroundThreads;
import dev.executors.internal.Log;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Publishes each {@link PoolIncident}, in order, in a background job. A listener that hangs costs one thread, and holds up only later events. */
final class IncidentEvents implements WatchedPools.Listener {
    /** Enough for 500 pools that fail together. Beyond it the oldest are dropped, as the latest say how things stand. */
    static final int MAX_WAITING = 1000;

    private static final Log log = Logs.of(PoolIncident.class);

    private final Consumer<PoolIncident> publisher;
    private final Supplier<String> instance;
    private final BackgroundThreads.Job job =
            BackgroundThreads.job("executors-incident", this::publishAll).withCallersClassLoader();

    /** Each is made by the job, since the instance's name comes from property sources, which may block. It never has to grow. */
    @GuardedBy("this")
    private final Deque<Supplier<PoolIncident>> waiting = new ArrayDeque<>(MAX_WAITING + 1);

    /** Until the context has started, its listeners may not exist. */
    @GuardedBy("this")
    private boolean started;

    @GuardedBy("this")
    private boolean closed;

    @GuardedBy("this")
    private boolean publishing;

    /** Since the backlog was last empty. */
    @GuardedBy("this")
    private long dropped;

    IncidentEvents(Consumer<PoolIncident> publisher, Supplier<String> instance) {
        this.publisher = publisher;
        this.instance = instance;
    }

    @Override
    public void diagnosed(Incident incident, Diagnosis diagnosis, @Nullable String traceId, boolean first) {
        add(first ? Stage.BEGAN : Stage.CHANGED, incident, diagnosis, traceId);
    }

    @Override
    public void closed(Incident incident) {
        add(
                incident.ended() == null ? Stage.STOPPED : Stage.ENDED,
                incident,
                Objects.requireNonNull(incident.diagnosis()),
                incident.traceId());
    }

    private synchronized void add(Stage stage, Incident incident, Diagnosis diagnosis, @Nullable String traceId) {
        if (closed) {
            return;
        }
        // First, since it may fail for lack of memory, and an end is then told again.
        if (started) {
            job.runAfter(0);
        }
        if (waiting.size() >= MAX_WAITING) {
            waiting.removeFirst();
            if (dropped++ == 0) {
                log.warn(
                        "A listener of PoolIncident does not keep up, so the oldest events are dropped. See the thread executors-incident in a thread dump, and give its call a timeout.");
            }
        }
        waiting.addLast(() -> new PoolIncident(
                incident.id(),
                stage,
                diagnosis.pool(),
                instance.get(),
                incident.began(),
                incident.ended(),
                diagnosis,
                traceId));
    }

    synchronized void start() {
        started = true;
        if (!waiting.isEmpty()) {
            job.runAfter(0);
        }
    }

    private void publishAll() {
        for (var next = next(); next != null; next = next()) {
            PoolIncident event = make(next);
            try {
                publisher.accept(event);
            } catch (Throwable failure) {
                log.warn(
                        "A listener failed on the incident " + event.id() + " of pool '" + event.pool() + "'", failure);
            }
        }
    }

    /** If the heap is full, the event waits for the job's next try. */
    private PoolIncident make(Supplier<PoolIncident> event) {
        try {
            return event.get();
        } catch (OutOfMemoryError full) {
            synchronized (this) {
                if (!closed) {
                    waiting.addFirst(event);
                }
            }
            throw full;
        }
    }

    private synchronized @Nullable Supplier<PoolIncident> next() {
        publishing = !waiting.isEmpty();
        if (!publishing) {
            reportLoss();
            notifyAll();
        }
        return waiting.pollFirst();
    }

    /** Waits so long at most for the listeners, and then publishes no more. */
    synchronized void close(Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            while (started && (publishing || !waiting.isEmpty()) && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        dropped += waiting.size() + (publishing && !closed ? 1 : 0);
        closed = true;
        waiting.clear();
        reportLoss();
    }

    @GuardedBy("this")
    private void reportLoss() {
        if (dropped > 0) {
            log.warn("The listeners of PoolIncident were too slow for " + dropped + " of its events.");
            dropped = 0;
        }
    }
}
