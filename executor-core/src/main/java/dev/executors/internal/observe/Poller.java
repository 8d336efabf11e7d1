package dev.executors.internal.observe;

import dev.executors.ObservedPool;
import dev.executors.internal.Ticker;
import dev.executors.internal.record.ReadingSchedule.Timer;
import dev.executors.internal.record.Recorder;
import java.lang.ref.WeakReference;

/**
 * Says when, and on which thread, a pool of another kind is read. It cannot say when work comes, so it is polled four times a
 * second while it has some, and once a second otherwise. The polls end when the recorder is stopped or unreachable.
 */
public final class Poller implements Recorder.Schedule {
    private static final long IDLE_POLL_NANOS = 1_000_000_000;

    /** A poll that comes this much before a whole second stands for it. */
    private static final long EARLY_NANOS = 100_000_000;

    private static final Ticker CLOCK = Ticker.system();

    private final PolledPool pool;
    private final Recorder recorder;
    private final Timer timer;
    private final Runnable poll = pollOf(new WeakReference<>(this));
    private volatile boolean stopped;

    // Only polls use these.
    private boolean polledBefore;
    private boolean wasBusy;

    private Poller(PolledPool pool, Timer timer) {
        this.pool = pool;
        this.recorder = new Recorder(pool, this);
        this.timer = timer;
    }

    public static Poller start(String name, ObservedPool pool) {
        return start(new PolledPool(name, pool, CLOCK), Timer.inBackground("executors-poll"));
    }

    static Poller start(PolledPool pool, Timer timer) {
        Poller poller = new Poller(pool, timer);
        timer.schedule(poller.poll, 0);
        return poller;
    }

    public Recorder recorder() {
        return recorder;
    }

    @Override
    public void catchUp() {
        recorder.recordRest();
    }

    @Override
    public void stop() {
        stopped = true;
    }

    /** The pool may well refer to its recorder, so a pending poll must not keep it. */
    private static Runnable pollOf(WeakReference<Poller> reference) {
        return () -> {
            Poller poller = reference.get();
            if (poller != null) {
                poller.pool.guard(poller::poll);
            }
        };
    }

    /** Pools that rest are all polled at the same time, since waking a thread costs more than their polls. */
    private long untilWholeSecond() {
        return IDLE_POLL_NANOS - (pool.ticker().now() + EARLY_NANOS) % IDLE_POLL_NANOS + EARLY_NANOS;
    }

    private void poll() {
        long pause = IDLE_POLL_NANOS;
        try {
            if (stopped) {
                return;
            }
            if (!wasBusy && pool.staysAtRest()) {
                recorder.noteRest();
                pause = untilWholeSecond();
                return;
            }
            recorder.recordRest();
            pool.poll(recorder);
            if (polledBefore) {
                recorder.readIfOlderThan(0);
            } else {
                recorder.restart();
            }
            polledBefore = true;
            recorder.tellListeners();
            wasBusy = recorder.isBusy() || recorder.sawCompletions();
            pause = wasBusy ? Recorder.PERIOD_NANOS : IDLE_POLL_NANOS;
        } finally {
            if (!stopped) {
                timer.schedule(poll, pause);
            }
        }
    }
}
