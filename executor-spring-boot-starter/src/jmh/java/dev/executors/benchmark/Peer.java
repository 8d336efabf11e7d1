package dev.executors.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.executors.ManagedExecutor;
import dev.executors.ManagedPool;
import dev.executors.PoolListener;
import dev.executors.PoolSettings;
import dev.executors.SizingAdvisor;
import dev.executors.boot.metrics.PoolMetrics;
import dev.executors.diagnosis.Diagnoser;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.util.BlockingArrayQueue;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jboss.threads.EnhancedQueueExecutor;

/** The pools that are compared, each with a fixed number of threads and the same bound on its queue. */
public enum Peer {
    OURS,
    JDK_LINKED,
    JDK_ARRAY,
    JBOSS,
    JETTY,
    FORK_JOIN;

    ExecutorService open(int threads, int capacity) {
        return switch (this) {
            case OURS -> ours(PoolSettings.builder().coreSize(threads).queueCapacity(capacity));
            case JDK_LINKED -> jdk(threads, new LinkedBlockingQueue<>(capacity));
            case JDK_ARRAY -> jdk(threads, new ArrayBlockingQueue<>(capacity));
            case JBOSS ->
                new EnhancedQueueExecutor.Builder()
                        .setCorePoolSize(threads)
                        .setMaximumPoolSize(threads)
                        .setMaximumQueueSize(capacity)
                        .setRegisterMBean(false)
                        .build();
            case JETTY -> new Jetty(threads, capacity);
            case FORK_JOIN -> new ForkJoinPool(threads);
        };
    }

    static ManagedPool ours(PoolSettings.Builder settings) {
        return monitored(ManagedPool.builder("ours").settings(settings.build()).build());
    }

    /** As in the starter: with meters, diagnosis and advice, and a listener that stands for the registry's. */
    static <E extends ManagedExecutor> E monitored(E pool) {
        new PoolMetrics(pool).bindTo(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        Diagnoser.watch(pool);
        SizingAdvisor.watch(pool);
        pool.addListener(new PoolListener() {});
        return pool;
    }

    private static ExecutorService jdk(int threads, BlockingQueue<Runnable> queue) {
        return new ThreadPoolExecutor(threads, threads, 60, SECONDS, queue);
    }

    /** Jetty's pool is a plain Executor; this gives it the JDK's {@code submit}. */
    private static final class Jetty extends AbstractExecutorService {
        private final QueuedThreadPool pool;

        Jetty(int threads, int capacity) {
            pool = new QueuedThreadPool(threads, threads, 60_000, 0, new BlockingArrayQueue<>(capacity), null);
            LifeCycle.start(pool);
        }

        @Override
        public void execute(Runnable task) {
            pool.execute(task);
        }

        @Override
        public void shutdown() {
            LifeCycle.stop(pool);
        }

        @Override
        public List<Runnable> shutdownNow() {
            shutdown();
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return !pool.isRunning();
        }

        @Override
        public boolean isTerminated() {
            return pool.isStopped();
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return isTerminated();
        }
    }
}
