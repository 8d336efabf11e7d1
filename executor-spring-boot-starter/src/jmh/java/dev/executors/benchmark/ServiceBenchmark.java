package dev.executors.benchmark;

import dev.executors.benchmark.Way.Sender;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.openjdk.jmh.util.ListStatistics;
import org.slf4j.MDC;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;

/**
 * Compares each {@link Way} with its peer, all in one JVM, so that the JIT sees every kind of task as it does in a service.
 * JMH cannot do this, since it measures only what has just been warmed up, and these pools are measured after a rest.
 */
final class ServiceBenchmark implements AutoCloseable {
    private static final Duration WARM_UP_SPELL = Duration.ofMillis(150);
    private static final int WARM_UP_ROUNDS = 4;

    /** Longer than anything that a pool remembers of its load. */
    private static final Duration REST = Duration.ofMillis(2100);

    private static final int PACED_BATCHES = 30;

    /** The workers of each pool, the tasks in a batch, and the pause between paced batches. */
    record Shape(int workers, int tasks, int pauseMillis) {}

    private final Shape shape;
    private final List<Way> ways;
    private final DeclaredSide ours;
    private final PeerSide bare;
    private final PeerSide monitored;
    private final Map<Way.Pools, Map<Way, Sender>> senders = new LinkedHashMap<>();
    private final List<AutoCloseable> contexts = new ArrayList<>();

    /** With context, the calling thread has an observation and an MDC, and both sides carry them to each task. */
    ServiceBenchmark(Shape shape, List<Way> ways, boolean withContext) {
        this.shape = shape;
        this.ways = ways;
        int capacity = Math.max(1000, shape.tasks);
        TaskDecorator decorator = withContext ? carryingContext() : null;
        ours = new DeclaredSide(shape.workers, capacity);
        bare = new PeerSide(shape.workers, capacity, null, decorator);
        monitored =
                new PeerSide(shape.workers, capacity, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT), decorator);
        for (Way.Pools side : List.of(ours, bare, monitored)) {
            senders.put(side, new EnumMap<>(Way.class));
            ways.forEach(way -> senders.get(side).put(way, way.sender(side, shape.tasks)));
        }
        if (withContext) {
            ObservationRegistry observations = ObservationRegistry.create();
            observations.observationConfig().observationHandler(context -> true);
            contexts.add(Observation.start("request", observations).openScope());
            contexts.add(MDC.putCloseable("request", "1"));
        }
    }

    private static TaskDecorator carryingContext() {
        ContextRegistry registry = new ContextRegistry()
                .registerThreadLocalAccessor(ObservationThreadLocalAccessor.getInstance())
                .registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
        return new ContextPropagatingTaskDecorator(
                ContextSnapshotFactory.builder().contextRegistry(registry).build());
    }

    void warmUp() throws Exception {
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            for (Way way : ways) {
                for (Map<Way, Sender> side : senders.values()) {
                    for (int i = 0; i < PACED_BATCHES; i++) {
                        Thread.sleep(1);
                        side.get(way).send();
                    }
                    spell(side.get(way), WARM_UP_SPELL);
                }
            }
        }
        ways.forEach(ours::checkTimed);
    }

    /** Batch after batch for a time, from the first moment after a rest. */
    Column spells(Duration length, int rounds) throws Exception {
        Column column = new Column("spells of " + length.toMillis() / 1000.0 + " s");
        long restedAt = System.nanoTime() + REST.toNanos();
        for (int round = 0; round < rounds; round++) {
            Thread.sleep(Math.max(0, (restedAt - System.nanoTime()) / 1_000_000));
            for (Way way : ways) {
                double ourNanos = spell(senders.get(ours).get(way), length);
                restedAt = way == ways.get(0) ? System.nanoTime() + REST.toNanos() : restedAt;
                column.add(way, ourNanos, spell(senders.get(bare).get(way), length));
            }
        }
        return column;
    }

    /** Each pool gets one batch in each period: ours, the bare peer and the peer under Micrometer, a third of it apart. */
    List<Column> paced(int rounds) throws Exception {
        Column againstBare = new Column("a batch each " + shape.pauseMillis + " ms");
        Column againstMonitored = new Column("the same, peer under Micrometer");
        Thread.sleep(REST.toMillis());
        for (int round = 0; round < rounds; round++) {
            for (Way way : ways) {
                for (int i = 0; i < PACED_BATCHES; i++) {
                    double ourNanos = afterPause(ours, way);
                    againstBare.add(way, ourNanos, afterPause(bare, way));
                    againstMonitored.add(way, ourNanos, afterPause(monitored, way));
                }
            }
        }
        return List.of(againstBare, againstMonitored);
    }

    private double afterPause(Way.Pools side, Way way) throws Exception {
        LockSupport.parkNanos(shape.pauseMillis * 1_000_000L / senders.size());
        return spell(senders.get(side).get(way), Duration.ZERO);
    }

    private double spell(Sender sender, Duration length) throws Exception {
        long nanos = length.toNanos();
        long batches = 0;
        long elapsed;
        long start = System.nanoTime();
        do {
            sender.send();
            batches++;
            elapsed = System.nanoTime() - start;
        } while (elapsed < nanos);
        return (double) elapsed / (batches * shape.tasks);
    }

    /** One regime's figures. They come in pairs, so that a slow moment of the machine falls on both sides. */
    static final class Column {
        private final String title;
        private final Map<Way, ListStatistics> ours = new EnumMap<>(Way.class);
        private final Map<Way, ListStatistics> speedUps = new EnumMap<>(Way.class);

        private Column(String title) {
            this.title = title;
        }

        private void add(Way way, double ourNanos, double peersNanos) {
            ours.computeIfAbsent(way, absent -> new ListStatistics()).addValue(ourNanos);
            speedUps.computeIfAbsent(way, absent -> new ListStatistics()).addValue(peersNanos / ourNanos);
        }

        private String cell(Way way) {
            return String.format(Locale.ROOT, "%.2f (%,.0f)", median(speedUps.get(way)), median(ours.get(way)));
        }

        private String geometricMean() {
            double meanLog = speedUps.values().stream()
                    .mapToDouble(figures -> Math.log(median(figures)))
                    .average()
                    .orElseThrow();
            return String.format(Locale.ROOT, "**%.2f**", Math.exp(meanLog));
        }

        private static double median(ListStatistics figures) {
            return figures.getPercentile(50);
        }
    }

    /** Each cell is the median of our speed-ups, and in brackets that of our ns a task. */
    String markdown(List<Column> columns) {
        return Table.line("way", columns.stream().map(column -> column.title))
                + Table.line("---", columns.stream().map(column -> "---:"))
                + ways.stream()
                        .map(way -> Table.line(way.label, columns.stream().map(column -> column.cell(way))))
                        .collect(Collectors.joining())
                + Table.line("geometric mean", columns.stream().map(Column::geometricMean));
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable context : contexts) {
            context.close();
        }
        ours.close();
        bare.close();
        monitored.close();
    }
}
