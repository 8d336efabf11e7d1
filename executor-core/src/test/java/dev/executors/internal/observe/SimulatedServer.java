package dev.executors.internal.observe;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.executors.FakeTicker;
import dev.executors.Growth;
import dev.executors.ObservedPool;
import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.internal.observe.WorkInFlight.Kind;
import dev.executors.internal.observe.WorkInFlight.Piece;
import dev.executors.internal.record.Recorder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** A server, or a pool of connections, on a clock that the test moves. Each piece of work parks a thread of its own. */
public final class SimulatedServer implements ObservedPool, WorkInFlight.Source, AutoCloseable {
    private record Event(long at, long order, Runnable action) {}

    /** Steady requests, which the test may change at any time. */
    public static final class Traffic {
        public int millis;
        public boolean stopped;
    }

    public final Recorder recorder;
    public int waiting;

    private final FakeTicker clock = new FakeTicker();
    private final Queue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
    private final List<Runnable> releases = new ArrayList<>();
    private final WorkInFlight work;
    private final int size;
    private long order;

    public SimulatedServer(Kind kind, int size) {
        this.size = size;
        work = new WorkInFlight(kind, clock);
        recorder = Poller.start(new PolledPool("server", this, clock), this::schedule)
                .recorder();
    }

    public Traffic send(String route, int everyMillis, int millis) {
        Traffic traffic = new Traffic();
        traffic.millis = millis;
        repeat(route, everyMillis, traffic);
        return traffic;
    }

    private void repeat(String route, int everyMillis, Traffic traffic) {
        if (!traffic.stopped) {
            serve(route, traffic.millis, new CountDownLatch(1));
            schedule(() -> repeat(route, everyMillis, traffic), MILLISECONDS.toNanos(everyMillis));
        }
    }

    public void serve(String route, int millis, Object blocker) {
        CompletableFuture<Piece> begun = new CompletableFuture<>();
        AtomicBoolean over = new AtomicBoolean();
        Thread thread = new Thread(() -> {
            begun.complete(work.begin(route));
            while (!over.get()) {
                LockSupport.park(blocker);
            }
        });
        thread.start();
        Runnable release = () -> {
            over.set(true);
            LockSupport.unpark(thread);
        };
        releases.add(release);
        Piece piece = begun.join();
        while (!blocker.equals(LockSupport.getBlocker(thread)) || thread.getState() != Thread.State.WAITING) {
            LockSupport.parkNanos(10_000);
        }
        schedule(
                () -> {
                    piece.end(false);
                    release.run();
                },
                piece.admitAs(route) ? MILLISECONDS.toNanos(millis) : 0);
    }

    public void limit(String route, int most) {
        work.setLimits(
                settings().toBuilder().task(route, Setting.MAX_RUNNING, most).build());
    }

    public void pass(int millis) {
        long end = clock.now() + MILLISECONDS.toNanos(millis);
        while (events.element().at <= end) {
            Event event = events.remove();
            clock.advance(Duration.ofNanos(event.at - clock.now()));
            event.action.run();
        }
        clock.advance(Duration.ofNanos(end - clock.now()));
    }

    private void schedule(Runnable action, long nanos) {
        events.add(new Event(clock.now() + nanos, order++, action));
    }

    @Override
    public WorkInFlight work() {
        return work;
    }

    @Override
    public boolean servesRequests() {
        return work.kind() == Kind.ALL_TASKS;
    }

    @Override
    public PoolState state() {
        return PoolState.RUNNING;
    }

    @Override
    public PoolStats stats() {
        return work.counts()
                .threadLimit(size)
                .queueSize(waiting)
                .oldestWait(Duration.ofSeconds(waiting == 0 ? 0 : 2))
                .build();
    }

    @Override
    public PoolSettings settings() {
        return work.withLimits(PoolSettings.fixed(1).toBuilder().maxSize(size).growth(Growth.THREADS_FIRST));
    }

    @Override
    public Set<Setting> changeablePerTask() {
        return Set.of(Setting.MAX_RUNNING);
    }

    @Override
    public void close() {
        releases.forEach(Runnable::run);
    }
}
