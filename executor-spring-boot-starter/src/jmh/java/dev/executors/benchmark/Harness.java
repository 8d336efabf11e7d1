package dev.executors.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** How long JMH runs, and against whom. Every pool gets the same JVM, warm-up and iterations. */
final class Harness {
    private final boolean quick;
    private final long workTokens = calibrate();

    Harness(boolean quick) {
        this.quick = quick;
    }

    /** The {@link Blackhole#consumeCPU} tokens that take 10 µs here. Unlike a timed loop, they pause when preempted. */
    long workTokens() {
        return workTokens;
    }

    private static long calibrate() {
        long tokens = 1_000_000;
        long fastest = Long.MAX_VALUE;
        for (int i = 0; i < 100; i++) {
            long start = System.nanoTime();
            Blackhole.consumeCPU(tokens);
            fastest = Math.min(fastest, System.nanoTime() - start);
        }
        return tokens * PacedBenchmark.WORK_NANOS / fastest;
    }

    /** All of the cases in the full mode, and the first in the quick one. */
    <T> List<T> firstIfQuick(List<T> cases) {
        return quick ? cases.subList(0, 1) : cases;
    }

    /** Each is ten times the one before. */
    String[] sizes() {
        return quick ? new String[] {"1000", "10000"} : new String[] {"1000", "10000", "100000"};
    }

    ChainedOptionsBuilder options(Class<?> benchmark, String method) {
        return new OptionsBuilder()
                .include(benchmark.getName() + "." + method + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(quick ? 5 : 7)
                .warmupTime(TimeValue.milliseconds(quick ? 270 : 300))
                .measurementIterations(4)
                .measurementTime(TimeValue.milliseconds(quick ? 75 : 200))
                .jvmArgs("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC")
                .jvmArgsAppend(
                        "-Djava.util.logging.config.file=none",
                        "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
                        "-Dslf4j.internal.verbosity=ERROR")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
    }

    /** Runs a benchmark that names its own cases. */
    List<RunResult> run(ChainedOptionsBuilder options) throws RunnerException {
        List<RunResult> results = new ArrayList<>();
        for (int round = 0; round < rounds(); round++) {
            results.addAll(new Runner(options.build()).run());
        }
        return results;
    }

    /** Runs the peers that a target names in every round, and in the full mode the others once. */
    List<RunResult> compare(ChainedOptionsBuilder options, boolean bursts) throws RunnerException {
        List<RunResult> results = new ArrayList<>();
        for (int round = 0; round < rounds(); round++) {
            List<Peer> peers = bursts ? List.of(Peer.values()) : peersOutsideBursts(round);
            String[] names = peers.stream().map(Peer::name).toArray(String[]::new);
            results.addAll(new Runner(new OptionsBuilder()
                            .parent(options.build())
                            .param("peer", names)
                            .build())
                    .run());
        }
        return results;
    }

    private List<Peer> peersOutsideBursts(int round) {
        if (quick) {
            return List.of(Peer.OURS, Peer.JDK_LINKED);
        }
        return round == 0 ? List.of(Peer.values()) : List.of(Peer.OURS, Peer.JDK_LINKED, Peer.JDK_ARRAY);
    }

    /** The pools take turns, a new JVM each time, so that a slow minute of the machine does not fall on one alone. */
    private int rounds() {
        return quick ? 1 : 3;
    }
}
