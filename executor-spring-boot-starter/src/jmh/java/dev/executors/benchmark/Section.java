package dev.executors.benchmark;

import java.util.List;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;

/** The parts of the benchmark that JMH runs, on a pool that is warm. Each gives one table, in which every figure is a cost: lower is better. */
enum Section {
    BURSTS_EXECUTE("Bursts of empty tasks through `execute`, ns a task"),
    BURSTS_SUBMIT("Bursts of empty tasks through `submit`, ns a task"),
    SMALL("Small batches and round trips of empty tasks, ns a task"),
    WORK("Bursts of 10 µs tasks through `execute`, ns a task"),
    DELAY("Half load: delay from submission to start, and CPU time, ns"),
    COST("Bytes and CPU time"),
    SCHEDULE("Cancelling one task and scheduling another, ns");

    private record Shape(int producers, int workers, int tasks) {
        @Override
        public String toString() {
            return producers + "/" + workers + "/" + tasks;
        }
    }

    private static final List<Shape> BURSTS =
            List.of(new Shape(1, 2, 1000), new Shape(1, 8, 1000), new Shape(4, 8, 1000), new Shape(4, 64, 1000));
    private static final List<Shape> SMALL_SHAPES = List.of(new Shape(8, 8, 10), new Shape(1, 8, 1));

    /** At 50,000 tasks a second the JIT is busy for seconds, and while it holds a core every pool's tail is long. */
    private static final int DELAY_WARM_UP_ROUNDS = 12;

    /** The advice goes on sampling for a moment after the last task. */
    private static final int IDLE_WARM_UP_ROUNDS = 10;

    final String title;

    Section(String title) {
        this.title = title;
    }

    boolean isBursts() {
        return this == BURSTS_EXECUTE || this == BURSTS_SUBMIT;
    }

    Table measure(Harness harness) throws RunnerException {
        Table table = new Table(this);
        switch (this) {
            case BURSTS_EXECUTE -> batches(harness, table, "execute", BURSTS, 0);
            case BURSTS_SUBMIT -> batches(harness, table, "submit", BURSTS, 0);
            case SMALL -> {
                batches(harness, table, "execute", SMALL_SHAPES, 0);
                batches(harness, table, "submit", SMALL_SHAPES, 0);
            }
            case WORK -> batches(harness, table, "execute", List.of(BURSTS.get(1)), harness.workTokens());
            case DELAY -> delays(harness, table);
            case COST -> costs(harness, table);
            case SCHEDULE -> {
                var options = harness.options(ScheduleBenchmark.class, "cancelAndSchedule")
                        .param("size", "1000", "100000");
                for (RunResult run : harness.run(options)) {
                    table.add(param(run, "size") + " pending", param(run, "peer"), run.getPrimaryResult(), 1);
                }
            }
        }
        return table;
    }

    private void batches(Harness harness, Table table, String call, List<Shape> shapes, long tokens)
            throws RunnerException {
        for (Shape shape : shapes) {
            for (RunResult run : harness.compare(batch(harness, call, shape, tokens), isBursts())) {
                String row = SMALL_SHAPES.contains(shape) ? shape + " " + call : shape.toString();
                table.add(row, param(run, "peer"), run.getPrimaryResult(), shape.producers * shape.tasks);
            }
        }
    }

    private static ChainedOptionsBuilder batch(Harness harness, String call, Shape shape, long tokens) {
        return harness.options(BatchBenchmark.class, call)
                .threads(shape.producers)
                .param("workers", Integer.toString(shape.workers))
                .param("tasks", Integer.toString(shape.tasks))
                .param("tokens", Long.toString(tokens));
    }

    private static ChainedOptionsBuilder paced(Harness harness, String method, long tokens) {
        return harness.options(PacedBenchmark.class, method).param("tokens", Long.toString(tokens));
    }

    private static void delays(Harness harness, Table table) throws RunnerException {
        var options = paced(harness, "halfLoad", harness.workTokens())
                .warmupIterations(DELAY_WARM_UP_ROUNDS)
                .addProfiler(CpuProfiler.class);
        for (RunResult run : harness.compare(options, false)) {
            table.add("median", param(run, "peer"), secondary(run, "median"), 1);
            table.add("99th percentile", param(run, "peer"), secondary(run, "p99"), 1);
            table.add(
                    "CPU a task, less the producer's",
                    param(run, "peer"),
                    secondary(run, CpuProfiler.POOL),
                    PacedBenchmark.ARRIVALS);
        }
    }

    private static void costs(Harness harness, Table table) throws RunnerException {
        Shape shape = BURSTS.get(1);
        for (String call : List.of("execute", "submit")) {
            var options =
                    batch(harness, call, shape, 0).addProfiler(GCProfiler.class).addProfiler(CpuProfiler.class);
            for (RunResult run : harness.compare(options, false)) {
                String peer = param(run, "peer");
                table.add(
                        "bytes a task, " + shape + " " + call, peer, secondary(run, "gc.alloc.rate.norm"), shape.tasks);
                table.add("CPU ns a task, " + shape + " " + call, peer, secondary(run, CpuProfiler.ALL), shape.tasks);
            }
        }
        String row = "CPU ns a task, 1,000 empty tasks a second";
        for (RunResult run : harness.compare(paced(harness, "lowLoad", 0).addProfiler(CpuProfiler.class), false)) {
            table.add(row, param(run, "peer"), secondary(run, CpuProfiler.ALL), 1);
            table.add(row + ", less the producer's", param(run, "peer"), secondary(run, CpuProfiler.POOL), 1);
        }
        var idle = harness.options(PacedBenchmark.class, "idle")
                .param("peer", "OURS")
                .warmupIterations(IDLE_WARM_UP_ROUNDS)
                .addProfiler(CpuProfiler.class);
        for (RunResult run : harness.run(idle)) {
            table.add("CPU ns in 100 ms, idle", param(run, "peer"), secondary(run, CpuProfiler.POOL), 1);
        }
    }

    private static String param(RunResult run, String name) {
        return run.getParams().getParam(name);
    }

    private static Result<?> secondary(RunResult run, String name) {
        return run.getSecondaryResults().get(name);
    }
}
