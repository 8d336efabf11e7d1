package dev.executors.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Runs all background work, on daemon threads that the whole JVM shares. A thread has the name of the job that it runs.
 *
 * <p>One thread runs the jobs that are due, one after another, while a second stands by. If a job blocks, the second takes
 * over and starts a third. So any job may call application code, and one that hangs costs one thread.
 *
 * <p>Nothing that a job throws ends a thread or the job. A full heap does not either, which is why this uses a monitor and
 * reuses its jobs: the JDK's locks and schedulers allocate in order to wait or to schedule.
 */
public final class BackgroundThreads {
    private static final String IDLE_NAME = "executors-background";

    /** A job that runs for longer than this is taken to block. */
    private static final long BLOCKED_NANOS = MILLISECONDS.toNanos(10);

    /** No job waits for longer than this behind jobs that are each quick. */
    private static final long LATE_NANOS = MILLISECONDS.toNanos(250);

    /** Long delays end at the nearest multiple of this, so that one wake-up serves many jobs. */
    private static final long GRID_NANOS = MILLISECONDS.toNanos(50);

    private static final long RETRY_NANOS = SECONDS.toNanos(1);
    private static final long LINGER_NANOS = SECONDS.toNanos(5);
    private static final long QUIET_NANOS = MINUTES.toNanos(10);

    /** The due time of a job that somebody may be waiting for. It comes first, and waits for no other job. */
    private static final long AT_ONCE = -1;

    private static final Ticker CLOCK = Ticker.system();
    private static final Object LOCK = new Object();

    // Guarded by LOCK.
    private static final PriorityQueue<Job> QUEUE =
            new PriorityQueue<>(Comparator.<Job>comparingLong(job -> job.due).thenComparingLong(job -> job.arrival));
    private static long arrivals;
    private static int threads;
    private static int idleThreads;
    private static long lastTakenAt;

    /** When a job last left fewer than two threads idle. */
    private static long lastShortAt;

    private BackgroundThreads() {}

    /** Makes a job, which does not run until it is told to. If its work throws, that is logged and tried again in a second. */
    public static Job job(String name, Runnable work) {
        return new Job(name, work, Ticker.NEVER, RETRY_NANOS);
    }

    /** Starts a job that runs until it is stopped, with so many nanoseconds before each run. */
    public static Job every(String name, long nanos, Runnable work) {
        Job job = new Job(name, work, nanos, nanos).withCallersClassLoader();
        job.runAfter(nanos);
        return job;
    }

    /** Runs work once, and logs its failure. If the JVM has no thread to give, the caller runs it. */
    public static void run(String name, Runnable work) {
        once(name, work).runNowOrHere();
    }

    /** Makes a job that is not tried again if it fails. */
    public static Job once(String name, Runnable work) {
        return new Job(name, work, Ticker.NEVER, Ticker.NEVER);
    }

    /** Whether the caller is one of these threads, and so may wait for ever at the cost of its own job only. */
    public static boolean includeCurrentThread() {
        return Thread.currentThread() instanceof Runner;
    }

    /** Work that can be run again and again, and never runs twice at a time. Thread-safe. */
    public static final class Job {
        private final String name;
        private final Runnable work;
        private final long afterSuccess;
        private final long afterFailure;
        private volatile @Nullable ClassLoader loader = BackgroundThreads.class.getClassLoader();
        private volatile long quietUntil;

        // Guarded by LOCK. A job that has a due time is in the queue, unless it runs.
        private long due = Ticker.NEVER;
        private long arrival;
        private boolean running;
        private boolean stopped;

        private Job(String name, Runnable work, long afterSuccess, long afterFailure) {
            this.name = name;
            this.work = work;
            this.afterSuccess = afterSuccess;
            this.afterFailure = afterFailure;
        }

        /** For work that loads the application's classes. Any other job keeps nothing of the application that made it. */
        public Job withCallersClassLoader() {
            loader = Thread.currentThread().getContextClassLoader();
            return this;
        }

        /**
         * Sets the next run, in place of any that is pending. {@link Ticker#NEVER} sets none.
         *
         * @throws OutOfMemoryError if there is no background thread, and none can be started
         */
        public void runAfter(long nanos) {
            synchronized (LOCK) {
                long next = stopped ? Ticker.NEVER : dueAfter(nanos);
                if (running) {
                    due = next;
                } else {
                    enqueue(this, next);
                }
            }
        }

        /** Runs it as soon as a run that is under way has ended. If the JVM has no thread to give, the caller runs it. */
        public void runNowOrHere() {
            try {
                runAfter(0);
            } catch (OutOfMemoryError noThread) {
                // A process that has run out of threads is just when its pools are looked at.
                attempt();
            }
        }

        /** Ends it for good. A run that is under way is not interrupted. */
        public void stop() {
            synchronized (LOCK) {
                stopped = true;
                runAfter(Ticker.NEVER);
            }
        }

        private boolean attempt() {
            try {
                work.run();
                return true;
            } catch (Throwable failure) {
                if (CLOCK.now() >= quietUntil) {
                    String sequel =
                            afterFailure == Ticker.NEVER ? "" : " It goes on, and logs no more failures for 10m.";
                    Log.named("dev.executors").error("The background job " + name + " has failed." + sequel, failure);
                    quietUntil = CLOCK.now() + QUIET_NANOS;
                }
                return false;
            }
        }
    }

    private static long dueAfter(long nanos) {
        if (nanos <= 0) {
            return AT_ONCE;
        }
        if (nanos < 5 * GRID_NANOS) {
            return CLOCK.now() + nanos;
        }
        long due = Ticker.plus(CLOCK.now() + GRID_NANOS / 2, nanos);
        return due == Ticker.NEVER ? due : due - due % GRID_NANOS;
    }

    private static void enqueue(Job job, long due) {
        if (due != Ticker.NEVER) {
            ensureIdleThread();
        }
        boolean wasFirst = job.equals(QUEUE.peek());
        if (job.due != Ticker.NEVER) {
            QUEUE.remove(job);
        }
        job.due = due;
        job.arrival = arrivals++;
        try {
            if (due != Ticker.NEVER) {
                QUEUE.add(job);
            }
        } catch (Error noRoom) {
            job.due = Ticker.NEVER;
            throw noRoom;
        }
        if (wasFirst || job.equals(QUEUE.peek())) {
            LOCK.notifyAll();
        }
    }

    /** If the JVM has no thread to spare, those that exist must do. */
    private static void ensureIdleThread() {
        try {
            if (idleThreads == 0) {
                new Runner().start();
                threads++;
                idleThreads++;
            }
        } catch (OutOfMemoryError noThread) {
            if (threads == 0) {
                throw noThread;
            }
        }
    }

    private static final class Runner extends Thread {
        /** The job that this thread has taken and not yet given back, and when that is to run again. */
        private @Nullable Job held;

        private long again;

        Runner() {
            super(null, null, IDLE_NAME, 0, false);
            setDaemon(true);
            setContextClassLoader(BackgroundThreads.class.getClassLoader());
        }

        @Override
        public void run() {
            boolean failed = false;
            while (true) {
                try {
                    if (failed) {
                        Thread.sleep(10);
                    }
                    if (!runNext()) {
                        return;
                    }
                    failed = false;
                } catch (Throwable noMemoryOrInterrupt) {
                    // Each step can be taken again. No call belongs here, since even linking one needs memory.
                    failed = true;
                }
            }
        }

        /** A method of its own, so that no variable keeps a finished job while the thread waits. */
        private boolean runNext() throws InterruptedException {
            Job job = next();
            if (job == null) {
                return false;
            }
            again = job.afterFailure;
            become(job.name, job.loader);
            again = job.attempt() ? job.afterSuccess : job.afterFailure;
            return true;
        }

        private void become(String name, @Nullable ClassLoader loader) {
            Thread.interrupted();
            setContextClassLoader(loader);
            if (!getName().equals(name)) {
                setName(name);
            }
        }

        /** Waits for a job. Gives null if this thread is not needed any more. */
        private @Nullable Job next() throws InterruptedException {
            synchronized (LOCK) {
                boolean justFinished = giveBack();
                while (true) {
                    long now = CLOCK.now();
                    long startAt = startOfFirst(justFinished);
                    if (startAt <= now) {
                        return take(now);
                    }
                    boolean spare = idleThreads > 2 || QUEUE.isEmpty();
                    long endAt = spare ? lastShortAt + LINGER_NANOS : Ticker.NEVER;
                    if (endAt <= now) {
                        threads--;
                        idleThreads--;
                        return null;
                    }
                    justFinished = false;
                    become(IDLE_NAME, BackgroundThreads.class.getClassLoader());
                    NANOSECONDS.timedWait(LOCK, Math.min(startAt, endAt) - now);
                }
            }
        }

        /** A thread that stands by leaves the first job to a thread that has only just taken one. */
        private long startOfFirst(boolean justFinished) {
            Job first = QUEUE.peek();
            if (first == null) {
                return Ticker.NEVER;
            } else if (justFinished || first.due == AT_ONCE || idleThreads == threads) {
                return first.due;
            }
            return Math.max(first.due, Math.min(lastTakenAt + BLOCKED_NANOS, Ticker.plus(first.due, LATE_NANOS)));
        }

        private Job take(long now) {
            Job job = QUEUE.remove();
            held = job;
            job.running = true;
            job.due = Ticker.NEVER;
            lastTakenAt = now;
            if (--idleThreads < 2) {
                lastShortAt = now;
            }
            if (!QUEUE.isEmpty()) {
                ensureIdleThread();
            }
            return job;
        }

        private boolean giveBack() {
            Job job = held;
            if (job == null) {
                return false;
            }
            if (job.due == Ticker.NEVER && !job.stopped) {
                job.due = dueAfter(again);
            }
            if (job.due != Ticker.NEVER) {
                job.arrival = arrivals++;
                QUEUE.add(job);
            }
            job.running = false;
            held = null;
            idleThreads++;
            if (job.equals(QUEUE.peek())) {
                LOCK.notifyAll();
            }
            return true;
        }
    }
}
