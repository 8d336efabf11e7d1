package dev.executors.internal.record;

import static java.util.Objects.requireNonNull;

import dev.executors.internal.BackgroundThreads;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Says when, and on which thread, one of our own pools is read: four times a second while it has work, and not at all while it
 * is idle. The pool wakes it when something happens.
 */
public final class ReadingSchedule implements Recorder.Schedule {
    private static final long DUE_NANOS = Recorder.PERIOD_NANOS - Math.round(Recorder.TOLERANCE * 1e9);
    private static final long STALE_NANOS = 1_000_000_000;

    /** Runs a task after some nanoseconds. */
    public interface Timer {
        void schedule(Runnable task, long nanos);

        /** A timer for one pool's readings, which run one at a time. One that blocks holds up no other pool's. */
        static Timer inBackground(String name) {
            AtomicReference<Runnable> next = new AtomicReference<>(() -> {});
            BackgroundThreads.Job job =
                    BackgroundThreads.job(name, () -> requireNonNull(next.get()).run());
            return (task, nanos) -> {
                next.set(task);
                job.runAfter(nanos);
            };
        }
    }

    private final Recorder recorder;
    private final RecordedPool pool;
    private final Timer timer;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Runnable reading = readingOf(new WeakReference<>(this));
    private volatile boolean stopped;

    public ReadingSchedule(RecordedPool pool, Timer timer) {
        this.recorder = new Recorder(pool, this);
        this.pool = pool;
        this.timer = timer;
    }

    public Recorder recorder() {
        return recorder;
    }

    /** A pending reading must not keep a pool that was paused and then forgotten. */
    private static Runnable readingOf(WeakReference<ReadingSchedule> reference) {
        return () -> {
            ReadingSchedule schedule = reference.get();
            if (schedule != null) {
                schedule.pool.guard(schedule::read);
            }
        };
    }

    /** Schedules a reading, unless one is pending. */
    public void wake() {
        if (!scheduled.get() && !stopped && scheduled.compareAndSet(false, true)) {
            boolean done = false;
            try {
                timer.schedule(reading, Recorder.PERIOD_NANOS);
                done = true;
            } finally {
                if (!done) {
                    scheduled.set(false);
                }
            }
        }
    }

    /** Nobody reads an idle pool, so its record ends when it became idle. This adds the time since, on the caller's thread. */
    @Override
    public void catchUp() {
        if (!scheduled.get() && recorder.readIfOlderThan(STALE_NANOS) && recorder.isBusy()) {
            wake();
        }
    }

    @Override
    public void stop() {
        stopped = true;
    }

    private void read() {
        // Cleared first, so that a task that starts after the reading schedules the next one itself.
        scheduled.set(false);
        boolean more = true;
        try {
            pool.deliverTimes();
            boolean current = recorder.readIfOlderThan(DUE_NANOS);
            recorder.tellListeners();
            more = !current || recorder.isBusy() || recorder.hasLooseEnds() || pool.mayWorkUnheard();
        } finally {
            if (more) {
                wake();
            }
        }
    }
}
