package dev.executors.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** What a service would use without us: the JDK's and Spring's executors, bare or under Micrometer. */
final class PeerSide implements Way.Pools, AutoCloseable {
    private final int workers;
    private final int capacity;
    private final MeterRegistry registry;
    private final TaskDecorator decorator;
    private final List<Runnable> closers = new ArrayList<>();
    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    private final Map<Way, ExecutorService> services = new ConcurrentHashMap<>();
    private final Executor prioritized;
    private final Executor[] stripes;

    // Only the one submitting thread uses these.
    private int priority;
    private long sequence;

    /** Tasks of one priority start in the order of arrival, as ours do. */
    private record Ranked(int priority, long sequence, Runnable task) implements Runnable, Comparable<Ranked> {
        @Override
        public void run() {
            task.run();
        }

        @Override
        public int compareTo(Ranked other) {
            return priority != other.priority
                    ? Integer.compare(other.priority, priority)
                    : Long.compare(sequence, other.sequence);
        }
    }

    /** The registry and the decorator may be null. */
    PeerSide(int workers, int capacity, MeterRegistry registry, TaskDecorator decorator) {
        this.workers = workers;
        this.capacity = capacity;
        this.registry = registry;
        this.decorator = decorator;
        Executor ranked = jdk(workers, new PriorityBlockingQueue<>(), null);
        prioritized = monitored(
                task -> ranked.execute(
                        new Ranked(priority, sequence++, decorator == null ? task : decorator.decorate(task))),
                Way.PRIORITIES);
        stripes = IntStream.range(0, workers)
                .mapToObj(stripe -> monitored(jdk(1, new LinkedBlockingQueue<>(capacity), decorator), Way.KEYS))
                .toArray(Executor[]::new);
        for (Way way : List.of(Way.ASYNC_VOID, Way.ASYNC_FUTURE)) {
            context.registerBean(Benchmarks.name(way), Executor.class, () -> monitored(taskExecutor(), way));
        }
        context.register(AsyncMethods.class);
        context.refresh();
    }

    private ThreadPoolExecutor jdk(int threads, BlockingQueue<Runnable> queue, TaskDecorator decorator) {
        ThreadPoolExecutor pool = decorator == null
                ? new ThreadPoolExecutor(threads, threads, 60, SECONDS, queue)
                : new ThreadPoolExecutor(threads, threads, 60, SECONDS, queue) {
                    @Override
                    public void execute(Runnable task) {
                        super.execute(decorator.decorate(task));
                    }
                };
        closers.add(pool::shutdown);
        return pool;
    }

    private Executor taskExecutor() {
        ThreadPoolTaskExecutor pool = new ThreadPoolTaskExecutor();
        pool.setCorePoolSize(workers);
        pool.setMaxPoolSize(workers);
        pool.setQueueCapacity(capacity);
        pool.setTaskDecorator(decorator);
        pool.initialize();
        closers.add(pool.getThreadPoolExecutor()::shutdown);
        return pool;
    }

    private Executor monitored(Executor pool, Way way) {
        return registry == null ? pool : ExecutorServiceMetrics.monitor(registry, pool, way.name() + closers.size());
    }

    @Override
    public Executor executor(Way way) {
        if (way != Way.VIRTUAL) {
            return service(way);
        }
        SimpleAsyncTaskExecutor threadPerTask = new SimpleAsyncTaskExecutor();
        threadPerTask.setVirtualThreads(true);
        threadPerTask.setConcurrencyLimit(workers);
        threadPerTask.setTaskDecorator(decorator);
        return monitored(threadPerTask, way);
    }

    @Override
    public ExecutorService service(Way way) {
        return services.computeIfAbsent(way, absent ->
                (ExecutorService) monitored(jdk(workers, new LinkedBlockingQueue<>(capacity), decorator), way));
    }

    @Override
    public AsyncMethods asyncMethods() {
        return context.getBean(AsyncMethods.class);
    }

    @Override
    public void withPriority(int priority, Runnable task) {
        this.priority = priority;
        prioritized.execute(task);
    }

    @Override
    public void forKey(Integer key, Runnable task) {
        stripes[key % stripes.length].execute(task);
    }

    @Override
    public void close() {
        context.close();
        closers.forEach(Runnable::run);
    }
}
