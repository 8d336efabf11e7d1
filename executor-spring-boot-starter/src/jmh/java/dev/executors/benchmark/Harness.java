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
    private final int rounds;
    private final long workTokens = calibrate();

    /** The pools take turns, a new JVM each time, so that a slow minute of the machine does not fall on one alone. */
    Harness(int rounds) {
        this.rounds = rounds;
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

    ChainedOptionsBuilder options(Class<?> benchmark, String method) {
        return new OptionsBuilder()
                .include(benchmark.getName() + "." + method + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(10)
                .warmupTime(TimeValue.milliseconds(300))
                .measurementIterations(4)
                .measurementTime(TimeValue.milliseconds(150))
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
        for (int round = 0; round < rounds; round++) {
            results.addAll(new Runner(options.build()).run());
        }
        return results;
    }

    /** Runs all peers in the bursts, and otherwise only the JDK's. */
    List<RunResult> compare(ChainedOptionsBuilder options, boolean bursts) throws RunnerException {
        List<Peer> peers = bursts ? List.of(Peer.values()) : List.of(Peer.OURS, Peer.JDK_LINKED, Peer.JDK_ARRAY);
        return run(options.param("peer", peers.stream().map(Peer::name).toArray(String[]::new)));
    }
}
