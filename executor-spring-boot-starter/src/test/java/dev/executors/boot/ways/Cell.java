package dev.executors.boot.ways;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.executors.DropReason;
import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.PoolListener;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.RejectReason;
import dev.executors.RejectionPolicy;
import dev.executors.Setting;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.springframework.core.NestedExceptionUtils;

/** Sends one task by one way, has it meet one fate, and tells what its caller learned and what the pool counted. */
final class Cell implements PoolListener {
    private static final Duration AT_ONCE = Duration.ofMillis(1);

    enum Fate {
        SUCCESS,
        FAILURE,
        ABORT,
        CALLER_RUNS,
        DISCARD,
        DISCARD_OLDEST,
        BLOCK,
        BLOCK_TIMEOUT,
        QUEUE_TIMEOUT,
        RUN_TIMEOUT,
        CANCEL_QUEUED,
        CANCEL_RUNNING,
        DECORATOR_THROWS,
        FORCED_STOP
    }

    private final Shop shop;
    private final ManagedPool pool;
    private final Way way;

    /** Holds the pool's only thread, whatever interrupts it, until the test lets go. */
    private final Semaphore gate = new Semaphore(0);

    private final AtomicInteger runs = new AtomicInteger();
    private final List<String> fatesOfExtras = new CopyOnWriteArrayList<>();
    private CompletableFuture<Future<?>> sent;

    Cell(Shop shop, Way way) {
        this.shop = shop;
        this.pool = shop.orders();
        this.way = way;
    }

    /** A caller that is not to get the task's result must learn why while the thread is still held. */
    String play(Fate fate, boolean learnsAtOnce) throws Exception {
        PoolSettings settings = pool.settings();
        PoolStats before = pool.stats();
        pool.addListener(this);
        try {
            stage(fate);
            if (!learnsAtOnce) {
                gate.release();
            }
            String learned = learned();
            gate.release();
            until(() -> pool.stats().activeCount() + pool.stats().queueSize() == 0);
            Counts counts = Counts.between(before, pool.stats());
            fatesOfExtras.forEach(extra -> counts.add(extra, -1));
            return learned + " " + counts + " " + runs;
        } finally {
            gate.release();
            shop.bean(Shop.Tenants.class).refusing = false;
            pool.removeListener(this);
            pool.apply(settings);
        }
    }

    private void stage(Fate fate) throws Exception {
        switch (fate) {
            case SUCCESS -> send(() -> {});
            case FAILURE ->
                send(() -> {
                    throw new IllegalStateException("own");
                });
            case ABORT, CALLER_RUNS, DISCARD ->
                sendToFullPool(s -> s.rejectionPolicy(RejectionPolicy.valueOf(fate.name())));
            case BLOCK_TIMEOUT ->
                sendToFullPool(s -> s.rejectionPolicy(RejectionPolicy.BLOCK).blockTimeout(AT_ONCE));
            case BLOCK -> {
                holdThread(s -> s.queueCapacity(0).rejectionPolicy(RejectionPolicy.BLOCK));
                Shop.Tenants tenants = shop.bean(Shop.Tenants.class);
                tenants.lastSubmitter = null;
                send(() -> {});
                until(() -> tenants.lastSubmitter != null
                        && tenants.lastSubmitter.getState() == Thread.State.TIMED_WAITING);
            }
            case DISCARD_OLDEST -> {
                enqueue(s -> s.queueCapacity(1).rejectionPolicy(RejectionPolicy.DISCARD_OLDEST));
                pool.execute(new Extra(() -> {}));
            }
            case QUEUE_TIMEOUT -> {
                enqueue(s -> {});
                Future<?> younger = pool.submit(new Extra(() -> {}));
                pool.reconfigure(s -> s.queueTimeout(AT_ONCE));
                until(() -> younger.isDone() && fatesOfExtras.contains("expired"));
            }
            case RUN_TIMEOUT -> {
                pool.reconfigure(s -> s.runTimeout(Duration.ofHours(1)));
                startHeld();
                until(() -> pool.activity().running().get(0).runningFor().compareTo(AT_ONCE) > 0);
                pool.reconfigure(s -> s.runTimeout(AT_ONCE)); // acts before it returns
            }
            case CANCEL_QUEUED -> {
                enqueue(s -> {});
                cancel();
            }
            case CANCEL_RUNNING -> {
                startHeld();
                cancel();
            }
            case DECORATOR_THROWS -> {
                shop.bean(Shop.Tenants.class).refusing = true;
                send(() -> {});
            }
            case FORCED_STOP -> {
                enqueue(s -> {});
                pool.shutdownNow();
            }
        }
    }

    private void holdThread(Consumer<PoolSettings.Builder> settings) {
        pool.execute(new Extra(gate::acquireUninterruptibly));
        until(gate::hasQueuedThreads);
        pool.reconfigure(settings);
    }

    private void sendToFullPool(Consumer<PoolSettings.Builder> settings) {
        holdThread(settings.andThen(s -> s.queueCapacity(0)));
        long rejected = pool.stats().rejectedTaskCount();
        send(() -> {});
        until(() -> pool.stats().rejectedTaskCount() > rejected);
    }

    private void enqueue(Consumer<PoolSettings.Builder> settings) {
        holdThread(settings);
        send(() -> {});
        until(() -> pool.stats().queueSize() == 1 && hasReturned());
    }

    private void startHeld() {
        send(gate::acquireUninterruptibly);
        until(() -> gate.hasQueuedThreads() && hasReturned());
    }

    /** Whether the call that submitted has ended, and so holds its future. A server's thread then waits for more work. */
    private boolean hasReturned() {
        Thread submitter = shop.bean(Shop.Tenants.class).lastSubmitter;
        return sent.isDone()
                && List.of(submitter.getStackTrace()).stream()
                        .noneMatch(frame -> frame.getClassName().startsWith("org.springframework."));
    }

    private void cancel() {
        way.cancel(shop, sent.join());
    }

    /** On a thread of its own, since a policy may block it. */
    private void send(Runnable work) {
        Runnable task = () -> {
            runs.incrementAndGet();
            work.run();
        };
        sent = CompletableFuture.supplyAsync(() -> way.send(shop, task), call -> new Thread(call).start());
    }

    private String learned() throws InterruptedException {
        try {
            Future<?> future = sent.get(30, SECONDS);
            if (future == null) {
                return "nothing";
            }
            return future.get(30, SECONDS) instanceof HttpResponse<?> response ? "" + response.statusCode() : "result";
        } catch (TimeoutException e) {
            return "HANGS";
        } catch (ExecutionException | CancellationException e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            if (cause instanceof CancellationException) {
                return "cancelled";
            } else if (cause instanceof TimeoutException) {
                return "timeout";
            }
            return cause instanceof RejectedExecutionException
                    ? "rejected"
                    : String.valueOf(cause.getMessage()).replace(' ', '-');
        }
    }

    static void until(Callable<Boolean> condition) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .atMost(30, SECONDS)
                .dontCatchUncaughtExceptions()
                .until(condition);
    }

    /** A task that only sets the stage. Its fate is taken out of the counts. */
    private record Extra(Runnable work) implements Runnable {
        @Override
        public void run() {
            work.run();
        }
    }

    private void note(Object task, String fate) {
        if (task instanceof Extra) {
            fatesOfExtras.add(fate);
        }
    }

    @Override
    public void afterTask(ManagedExecutor from, Object task, Throwable failure) {
        note(task, failure == null ? "succeeded" : "failed");
    }

    @Override
    public void taskRejected(ManagedExecutor from, Object task, RejectReason reason) {
        note(task, Setting.format(reason));
    }

    @Override
    public void taskDropped(ManagedExecutor from, Object task, DropReason reason) {
        note(task, Setting.format(reason));
    }
}
