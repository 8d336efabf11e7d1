package dev.executors.boot.internal.registry;

import dev.executors.PoolCondition;
import dev.executors.PoolRecorder.Load;
import dev.executors.PoolRecorder.Point;
import dev.executors.PoolRecorder.TaskLoad;
import dev.executors.PoolSettings;
import dev.executors.PoolStats;
import dev.executors.Setting;
import dev.executors.TaskStats;
import dev.executors.boot.PoolChange;
import dev.executors.internal.record.HeldBack;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;

/**
 * A real registry, whose pools run tasks and keep their records in simulated time. Times are in seconds. The registry's own
 * timers read the records too, so all state is guarded by this.
 */
public final class SimulatedService implements AutoCloseable {
    public static final double STEP = 0.05;

    /** What tasks call. It serves so many at once, in their order. */
    public static final class Dependency {
        private final PriorityQueue<Double> freeAt = new PriorityQueue<>();
        private final int servers;

        public Dependency(int servers) {
            this.servers = servers;
        }

        /** Gives the end of a call for its start. */
        public DoubleUnaryOperator call(double seconds) {
            return now -> {
                double end = seconds + (freeAt.size() < servers ? now : Math.max(now, freeAt.remove()));
                freeAt.add(end);
                return end;
            };
        }
    }

    private record Task(String name, double arrived, DoubleUnaryOperator call, double started, double end) {}

    /** The sums of one name over some time. */
    private record Sums(double ended, double time, double busy) {
        Sums plus(Sums other) {
            return new Sums(ended + other.ended, time + other.time, busy + other.busy);
        }
    }

    private record Second(double length, double arrivals, Map<String, Sums> tasks) {
        static final Second NONE = new Second(0, 0, Map.of());

        Second plus(Second other) {
            Map<String, Sums> both = new HashMap<>(tasks);
            other.tasks.forEach((name, sums) -> both.merge(name, sums, Sums::plus));
            return new Second(length + other.length, arrivals + other.arrivals, both);
        }

        Sums all() {
            return tasks.values().stream().reduce(new Sums(0, 0, 0), Sums::plus);
        }

        Load toLoad() {
            Map<String, TaskLoad> loads = new HashMap<>();
            tasks.forEach((name, sums) ->
                    loads.put(name, new TaskLoad(sums.ended / length, 0, mean(sums), sums.busy / length, 0)));
            return new Load(length, arrivals / length, all().ended / length, 0, 0, 0, mean(all()), loads);
        }

        static Duration mean(Sums sums) {
            return sums.ended == 0 ? null : duration(sums.time / sums.ended);
        }
    }

    private final Map<String, Pool> pools = new TreeMap<>();
    private final AtomicLong steps = new AtomicLong();

    public volatile Consumer<PoolChange> listener = change -> {};
    public final DefaultPoolRegistry registry = new DefaultPoolRegistry(
            new RegistryClock(Clock.systemUTC(), this::nanoTime),
            change -> listener.accept(change),
            (name, adapter) -> pools.get(name).new Records(name),
            Duration.ofMinutes(1));

    public long nanoTime() {
        return Math.round(now() * 1e9);
    }

    public double now() {
        return steps.get() * STEP;
    }

    private static Duration duration(double seconds) {
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    /** A pool that says why it may refuse a change, as a message listener does. */
    public Pool addListener(String name, int consumers) {
        class Listener extends Pool implements GuardedAdapter {
            Listener() {
                super("kafka-listener", consumers);
            }

            @Override
            public Optional<String> whyFixed() {
                return Optional.empty();
            }
        }
        return register(name, new Listener());
    }

    /** A limit on a name refuses the excess, as a web server does. */
    public Pool add(String name, String kind, int threads) {
        return register(name, new Pool(kind, threads));
    }

    private Pool register(String name, Pool pool) {
        pools.put(name, pool);
        pool.registered = registry.register(name, pool);
        return pool;
    }

    public void reloadMaxSize(String pool, int size) {
        var value = new ConfiguredKeys.Value("max-size", size, "" + size, "a test");
        var keys = new ConfiguredKeys.PoolKeys(Map.of(SettingKey.of(Setting.MAX_SIZE), value), Map.of());
        registry.reload("a test", Map.of(), new ConfiguredKeys(Map.of(), Map.of(pool, keys)), List.of());
    }

    /** Moves on by one step, and says whether that ends a second. */
    public boolean step() {
        boolean whole = steps.incrementAndGet() % Math.round(1 / STEP) == 0;
        synchronized (this) {
            pools.values().forEach(pool -> pool.step(whole));
        }
        if (whole) {
            pools.values().forEach(pool -> {
                pool.registered.trials().check();
                pool.registered.reverts().check();
            });
        }
        return whole;
    }

    @Override
    public void close() {
        registry.close();
    }

    public class Pool extends RegistryFixture.Foreign {
        public DefaultRegisteredPool registered;
        public volatile Runnable onCheck = () -> {};

        /** The tasks that ended within two seconds of their arrival, by name. */
        public final Map<String, Long> inTime = new HashMap<>();

        private final String kind;
        private final Deque<Task> queue = new ArrayDeque<>();
        private final PriorityQueue<Task> running = new PriorityQueue<>(Comparator.comparingDouble(Task::end));
        private final Map<String, Integer> open = new HashMap<>();
        private final Map<String, Long> refused = new HashMap<>();
        private final List<Second> seconds = new ArrayList<>();
        private final List<Point> points = new ArrayList<>();
        private Map<String, Sums> tasks = new HashMap<>();
        private Second usual = Second.NONE;
        private int arrivals;
        private double troubledAt = -100;

        private Pool(String kind, int threads) {
            this.kind = kind;
            settings = RegistryFixture.sizes(threads, threads);
        }

        public void submit(String name, DoubleUnaryOperator call) {
            synchronized (SimulatedService.this) {
                arrivals++;
                queue.add(new Task(name, now(), call, 0, 0));
            }
        }

        public long refused() {
            return refused.values().stream().mapToLong(count -> count).sum();
        }

        /** The name of the task that has run for longest. */
        public String slowest() {
            return running.stream()
                    .min(Comparator.comparingDouble(Task::started))
                    .map(Task::name)
                    .orElse("none");
        }

        private void step(boolean endsSecond) {
            open.forEach((name, count) -> tasks.merge(name, new Sums(0, 0, count * STEP), Sums::plus));
            startTasks(now() - STEP);
            while (!running.isEmpty() && running.peek().end <= now()) {
                Task task = running.remove();
                open.merge(task.name, -1, Integer::sum);
                tasks.merge(task.name, new Sums(1, task.end - task.started, 0), Sums::plus);
                inTime.merge(task.name, task.end - task.arrived <= 2 ? 1L : 0, Long::sum);
                startTasks(task.end);
            }
            if (endsSecond) {
                record();
            }
        }

        private void startTasks(double time) {
            while (!queue.isEmpty() && running.size() < settings.maxSize()) {
                Task task = queue.remove();
                if (open.getOrDefault(task.name, 0) >= HeldBack.limitOf(settings, task.name)) {
                    refused.merge(task.name, 1L, Long::sum);
                } else {
                    open.merge(task.name, 1, Integer::sum);
                    running.add(new Task(task.name, task.arrived, task.call, time, task.call.applyAsDouble(time)));
                }
            }
        }

        private double oldestWait() {
            return queue.isEmpty() ? 0 : now() - queue.getFirst().arrived;
        }

        /** It sees trouble sooner than the real recorder does. */
        private void record() {
            Second second = new Second(1, arrivals, tasks);
            seconds.add(second);
            int limit = settings.maxSize();
            points.add(new Point(
                    Instant.EPOCH.plusNanos(nanoTime()),
                    1,
                    limit,
                    limit,
                    running.size(),
                    queue.size(),
                    arrivals,
                    (long) second.all().ended,
                    0,
                    0,
                    duration(oldestWait()),
                    Second.mean(second.all()),
                    null,
                    null,
                    PoolCondition.OK,
                    Set.of()));
            if (oldestWait() > 0.3
                    || (kind.equals("tomcat") && running.stream().anyMatch(task -> now() - task.started > 0.3))) {
                troubledAt = now();
            } else if (now() - troubledAt > 5 && second.all().ended > 0) {
                usual = usual.plus(second);
            }
            tasks = new HashMap<>();
            arrivals = 0;
        }

        @Override
        public String kind() {
            return kind;
        }

        @Override
        public PoolStats stats() {
            return PoolStats.builder().completedTaskCount(0).failedTaskCount(0).build();
        }

        @Override
        public void check(PoolSettings next) {
            onCheck.run();
        }

        @Override
        public Set<Setting> changeablePerTask() {
            return Set.of(Setting.MAX_RUNNING);
        }

        private final class Records extends Recording {
            Records(String name) {
                super(name, Pool.this);
                close();
            }

            @Override
            public Optional<List<TaskStats>> taskStats() {
                synchronized (SimulatedService.this) {
                    return Optional.of(open.keySet().stream()
                            .map(name -> new TaskStats(name, 0, open.get(name), 1, 0, refused.getOrDefault(name, 0L)))
                            .toList());
                }
            }

            @Override
            PoolStats lastStats() {
                synchronized (SimulatedService.this) {
                    return PoolStats.builder()
                            .activeCount(running.size())
                            .oldestWait(duration(oldestWait()))
                            .build();
                }
            }

            @Override
            public boolean isInTrouble() {
                return now() - troubledAt <= 5;
            }

            @Override
            List<Point> timeline() {
                return last(120, points);
            }

            @Override
            Load recent(Duration span) {
                return last((int) span.toSeconds(), seconds).stream()
                        .reduce(Second.NONE, Second::plus)
                        .toLoad();
            }

            @Override
            public Optional<Load> usual() {
                synchronized (SimulatedService.this) {
                    return Optional.of(usual).filter(calm -> calm.length > 3).map(Second::toLoad);
                }
            }

            private <T> List<T> last(int count, List<T> all) {
                synchronized (SimulatedService.this) {
                    return List.copyOf(all.subList(Math.max(0, all.size() - count), all.size()));
                }
            }
        }
    }
}
